#include "Support/Selector.h"

#include <algorithm>
#include <string>

namespace cuda2ir {

static std::string withoutSpaces(std::string_view Text) {
  std::string Packed(Text);
  std::erase(Packed, ' ');
  return Packed;
}

/// `ns::k<a<b>>` becomes `ns::k`.
static std::string_view withoutArguments(std::string_view Name) {
  if (!Name.ends_with('>'))
    return Name;
  int Depth = 0;
  for (size_t I = Name.size(); I-- > 0;) {
    Depth += (Name[I] == '>') - (Name[I] == '<');
    if (Depth == 0)
      return Name.substr(0, I);
  }
  return Name;
}

bool selects(std::string_view Selector, std::string_view Kernel,
             std::string_view Symbol) {
  if (Selector == Symbol)
    return true;
  std::string Wanted = withoutSpaces(Selector);
  if (!Wanted.starts_with("::"))
    Wanted.insert(0, "::");
  std::string Name = "::" + withoutSpaces(Kernel);
  for (std::string_view Form : {std::string_view(Name), withoutArguments(Name)})
    if (Selector.starts_with("::") ? Form == Wanted : Form.ends_with(Wanted))
      return true;
  return false;
}

} // namespace cuda2ir
