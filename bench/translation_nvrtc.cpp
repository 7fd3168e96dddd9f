// The least that a process can do to get PTX from NVRTC: ARCH FILE -o OUTPUT.

#include <cstdio>
#include <fstream>
#include <nvrtc.h>
#include <string>

int main(int Argc, char **Argv) {
  if (Argc != 5)
    return 2;
  std::string Source, Arch = std::string("-arch=") + Argv[1];
  std::ifstream Input(Argv[2]);
  std::getline(Input, Source, '\0');
  const char *Flags[] = {Arch.c_str(), "-std=c++17"};
  nvrtcProgram Program;
  size_t Size = 0;
  if (nvrtcCreateProgram(&Program, Source.c_str(), Argv[2], 0, nullptr,
                         nullptr) ||
      nvrtcCompileProgram(Program, 2, Flags) ||
      nvrtcGetPTXSize(Program, &Size)) {
    std::fputs("error: NVRTC refuses the file\n", stderr);
    return 1;
  }
  std::string Ptx(Size, '\0');
  return nvrtcGetPTX(Program, Ptx.data()) ||
         !(std::ofstream(Argv[4]) << Ptx.c_str());
}
