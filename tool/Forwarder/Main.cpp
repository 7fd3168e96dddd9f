// cuda2ir-nvcc. Its work is done by the cuda2ir beside it, which goes by the
// name that it is started under. A link would do as much, but ccache and others
// follow links to learn which compiler they have, and they look for "nvcc" in
// the name.

#include "Support/Process.h"

#include <cstdio>
#include <unistd.h>

int main(int, char **Argv) {
  static char Name[] = "cuda2ir-nvcc";
  Argv[0] = Name;
  std::filesystem::path Tool = cuda2ir::executableFolder() / "cuda2ir";
  ::execv(Tool.c_str(), Argv);
  std::perror(("cuda2ir-nvcc: error: cannot run " + Tool.string()).c_str());
  return int(cuda2ir::ExitStatus::Inconclusive);
}
