// nvcc puts an identifier of the source file into the symbols of static things
// and of anonymous namespaces, and Clang does not:
//
//   _Z1kIXadL_ZN20_INTERNAL_12ab_a_cu1fEiEEEvv      _Z1kIXadL_ZL1fiEEEvv
//
// The extra namespace also renumbers the back-references in the rest of the
// symbol. So two symbols are compared as demangled text.

#pragma once

#include <string>

namespace cuda2ir {

/// Returns its argument if that is no C++ symbol.
using Demangler = std::string (*)(const std::string &Symbol);

/// The C++ library's demangler, which gives up beyond 1,024 characters.
std::string demangleWithRuntime(const std::string &Symbol);

/// The same text for a symbol of ours and for nvcc's symbol of the same thing.
std::string comparableName(const std::string &Symbol,
                           Demangler Demangle = demangleWithRuntime);

} // namespace cuda2ir
