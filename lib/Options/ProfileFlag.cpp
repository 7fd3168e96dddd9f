#include "Options/ProfileFlag.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda2ir {

static bool isCompilerInput(StringRef Word) {
  return is_contained<StringRef>(
      {".cu",    ".cuh",    ".c",  ".cc",  ".cpp", ".cxx", ".h",
       ".hpp",   ".i",      ".ii", ".cup", ".ll",  ".bc",  ".ptx",
       ".cubin", ".fatbin", ".o",  ".obj", ".a",   ".lib", ".so"},
      sys::path::extension(Word));
}

std::vector<std::string> joinProfileFlag(std::vector<std::string> Words) {
  for (size_t I = 0; I + 1 < Words.size() && Words[I] != "--"; ++I)
    if (Words[I] == "--profile" && !Words[I + 1].starts_with('-') &&
        !isCompilerInput(Words[I + 1])) {
      Words[I] += "=" + Words[I + 1];
      Words.erase(Words.begin() + I + 1);
    }
  return Words;
}

} // namespace cuda2ir
