// Stands in for the CUDA runtime, so that a program's host side runs with no
// GPU. It aborts when a symbol is registered that the device code lacks, or
// when one is used that is not registered. Device memory reads as 21.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

struct Symbol {
  std::string Name;
  void *Code;
};

std::map<const void *, Symbol> &symbols() {
  static auto *All = new std::map<const void *, Symbol>;
  return *All;
}

void add(void *Code, const void *Host, const char *Name) {
  if (static_cast<std::string *>(Code)->find(Name) == std::string::npos)
    std::abort();
  symbols()[Host] = {Name, Code};
}

} // namespace

extern "C" {
void *__cudaRegisterFatBinary(const char **Wrapper) {
  uint64_t Size = 0;
  std::memcpy(&Size, Wrapper[1] + 8, sizeof Size);
  return new std::string(Wrapper[1], Size);
}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary(void *Code) {
  std::erase_if(symbols(),
                [&](auto &Each) { return Each.second.Code == Code; });
}
void __cudaRegisterFunction(void *Code, void *Host, char *, char *Name) {
  add(Code, Host, Name);
}
void __cudaRegisterVar(void *Code, void *Host, char *, char *Name) {
  add(Code, Host, Name);
}
char __cudaInitModule() { return 1; }
int __cudaPushCallConfiguration() { return 0; }
int __cudaPopCallConfiguration() { return 0; }
int __cudaGetKernel(void **Kernel, void *Host) {
  *Kernel = Host;
  return 0;
}
int cudaLaunchKernel(void *Kernel) {
  std::printf("launch %s\n", symbols().at(Kernel).Name.c_str());
  return 0;
}
int __cudaLaunchKernel(void *Kernel) { return cudaLaunchKernel(Kernel); }
int cudaMemcpyFromSymbol(uint64_t *To, void *Host) {
  *To = symbols().at(Host).Code ? 21 : 0;
  return 0;
}
int cudaMalloc() { return 0; }
int cudaMemset() { return 0; }
int cudaMemcpy() { return 0; }
int cudaFree() { return 0; }
int cudaDeviceSynchronize() { return 0; }
const char *cudaGetErrorString() { return "error"; }
}
