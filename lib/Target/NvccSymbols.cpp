#include "Target/NvccSymbols.h"

#include <cstdlib>
#include <cxxabi.h>

namespace cuda2ir {

/// With -rdc, a static symbol is `__nv_static_N_ID_SYMBOL`, where the file's ID
/// has N characters.
static std::string withoutStaticPrefix(const std::string &Symbol) {
  constexpr std::string_view Prefix = "__nv_static_";
  if (!Symbol.starts_with(Prefix))
    return Symbol;
  char *Rest = nullptr;
  size_t Length = std::strtoul(&Symbol[Prefix.size()], &Rest, 10);
  size_t Left = Symbol.data() + Symbol.size() - Rest;
  return Length < Left && Length + 2 < Left ? Rest + Length + 2 : Symbol;
}

std::string demangleWithRuntime(const std::string &Symbol) {
  char *Plain = Symbol.starts_with("_Z")
                    ? abi::__cxa_demangle(Symbol.c_str(), {}, {}, {})
                    : nullptr;
  std::string Name = Plain ? Plain : Symbol;
  std::free(Plain);
  // It writes a function's address as `&ns::f`, but as `&(f(int))` outside any
  // namespace, which nvcc's static functions never are.
  for (size_t At = 0; (At = Name.find("&(", At)) != Name.npos; ++At) {
    size_t Open = Name.find_first_of("()", At + 2), End = At + 2;
    for (int Depth = 1; Depth && End < Name.size(); ++End)
      Depth += (Name[End] == '(') - (Name[End] == ')');
    if (Open < End && Name[Open] == '(')
      Name.erase(Open, End - Open).erase(At + 1, 1);
  }
  return Name;
}

std::string comparableName(const std::string &Symbol, Demangler Demangle) {
  std::string Name = Demangle(withoutStaticPrefix(Symbol));
  for (size_t At = 0; (At = Name.find("_INTERNAL_", At)) != Name.npos;) {
    size_t End = Name.find_first_of(":<>(), ", At);
    bool StartsName =
        !At || std::string_view("<(& ").find(Name[At - 1]) != Name.npos;
    if (StartsName && End != Name.npos && Name[End] == ':')
      Name.erase(At, End + 2 - At);
    else
      ++At;
  }
  return Name;
}

} // namespace cuda2ir
