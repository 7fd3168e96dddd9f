#include "Command.h"

#include <filesystem>
#include <iostream>

int main(int Argc, char **Argv) {
  cuda2ir::reportCrashes(Argc, Argv);
  std::vector<std::string> Words(Argv + 1, Argv + Argc);
  std::filesystem::path Name = std::filesystem::path(Argv[0]).filename();
  if (Name == "cuda2ir-nvcc")
    return cuda2ir::runAsNvcc(Words, std::cout, std::cerr);
  if (Name == "cicc")
    return cuda2ir::runAsCicc(Words, std::cerr);
  return int(cuda2ir::runTool(Words, std::cout, std::cerr));
}
