// What a cubin says about each of its instructions.

#pragma once

#include "Report/Listing.h"
#include "Target/Toolkit.h"

#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

/// The code of one function, with that of the callees which ptxas put into it.
struct CubinFunction {
  /// The line from each offset on.
  std::map<uint64_t, uint32_t> Lines;
  /// The offsets of the loads and stores of local memory.
  std::vector<uint64_t> LocalAccesses;

  uint32_t lineAt(uint64_t Offset) const {
    auto After = Lines.upper_bound(Offset);
    return After == Lines.begin() ? 0 : std::prev(After)->second;
  }
};

/// By symbol.
using CubinFunctions = std::map<std::string, CubinFunction>;
CubinFunctions readCubin(llvm::StringRef Cubin, Architecture Arch);

/// By symbol, with each instruction's line for its origin. Empty if there is no
/// nvdisasm.
std::map<std::string, std::vector<ListedLine>>
disassemble(const std::string &Cubin, const CubinFunctions &Functions,
            const Toolkit &Kit);

} // namespace cuda2ir
