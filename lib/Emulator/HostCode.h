// Compiles one kernel to an object file for the host.

#pragma once

#include "Emulator/Execution/Launch.h"

#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

struct TracedBlock;

struct CompileSettings {
  bool Fuses = true;       ///< Whether to fuse multiply-adds, as a GPU does.
  bool IsObserved = false; ///< Whether observers must see every access.
  std::vector<std::string> LibraryFolders;
  /// Whether passes may have changed the accesses that the source makes.
  bool IsOptimized = false;
  /// For a kernel of a whole program, whose variables outlast a launch: the
  /// index of each in CodeLinks::Variables, by its symbol.
  const std::map<std::string, unsigned> *ProgramVariables = nullptr;
  /// Whether the code may run on another machine than this one.
  bool IsPortable = false;
  std::string EntrySymbol = "cuda2ir.entry"; ///< Names the KernelEntry.
  /// If set, observers hear of each basic block, by its index here.
  std::vector<TracedBlock> *Traced = nullptr;
};

struct HostCode {
  KernelCode Code;
  std::string ObjectFile;
};

/// A failure's message is a phrase, like Execution::Detail.
Result<HostCode> compileForHost(const llvm::Module &Whole,
                                const std::string &Symbol,
                                const CompileSettings &Settings);

} // namespace cuda2ir::emulator
