// A file's code in each of its forms, with the source that each line came from.

#pragma once

#include "Report/Costs.h"
#include "Support/Diagnostic.h"

namespace cuda2ir {

struct ListedLine {
  std::string Text;
  uint32_t Origin = 0; ///< An index into Listing::Origins.
};

struct ListedFunction {
  std::vector<ListedLine> Ir, Ptx, Sass;
  std::vector<std::string> Callees; ///< By symbol.
};

struct Listing {
  /// Each holds a line of the user's own, and then the calls through which it
  /// was inlined. The first is empty.
  std::vector<std::vector<SourceLine>> Origins;
  std::map<std::string, std::string> Sources;      ///< By path.
  std::map<std::string, ListedFunction> Functions; ///< By symbol.
  std::map<std::string, std::string> Demangled;    ///< By symbol.
  Diagnostics Messages; ///< Findings, warnings and remarks.
};

} // namespace cuda2ir
