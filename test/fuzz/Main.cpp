#include "Fuzz.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace cuda2ir {

using Parser = void (*)(std::string_view);

static std::map<std::string, Parser> &parsers() {
  static std::map<std::string, Parser> All;
  return All;
}

FuzzTarget::FuzzTarget(const char *Name, Parser Run) { parsers()[Name] = Run; }

void require(bool Holds, const char *Claim) {
  if (Holds)
    return;
  std::fprintf(stderr, "it is not true that %s\n", Claim);
  std::abort();
}

static Parser Chosen;

/// Without `--parser`, it lists them.
extern "C" int LLVMFuzzerInitialize(int *Argc, char ***Argv) {
  for (int I = 1; I < *Argc; ++I)
    for (const auto &[Name, Run] : parsers())
      if ((*Argv)[I] == "--parser=" + Name)
        Chosen = Run;
  if (Chosen)
    return 0;
  for (const auto &[Name, Run] : parsers())
    std::puts(Name.c_str());
  std::exit(*Argc == 1 ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  Chosen({reinterpret_cast<const char *>(Bytes), Size});
  return 0;
}

} // namespace cuda2ir
