// A libcuda.so.1 whose modules are host libraries, as mock-compiler makes them.
// It refuses what a driver would: no context, or a copy past an allocation.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { Success, Invalid, NoContext = 201, NotFound = 500 };
static void *Current, *Loaded;

static int fits(char *Buffer, size_t Size) {
  return Size <= ((size_t *)Buffer)[-1];
}

int cuInit(unsigned Flags) { return Flags ? Invalid : Success; }

int cuDeviceGet(int *Device, int Ordinal) {
  *Device = Ordinal;
  return Success;
}

int cuDevicePrimaryCtxRetain(void **Context, int Device) {
  *Context = &Current;
  return Device ? Invalid : Success;
}

int cuCtxSetCurrent(void *Context) {
  Current = Context;
  return Success;
}

int cuCtxSynchronize(void) { return Current == &Current ? Success : NoContext; }

int cuCtxSetLimit(int Limit, size_t Value) {
  return Limit || !Value ? Invalid : Success;
}

int cuMemAlloc_v2(char **Buffer, size_t Size) {
  *Buffer = (char *)malloc(Size + 16) + 16;
  ((size_t *)*Buffer)[-1] = Size;
  return cuCtxSynchronize();
}

int cuMemcpyHtoD_v2(char *To, const char *From, size_t Size) {
  return fits(To, Size) && memcpy(To, From, Size) ? Success : Invalid;
}

int cuMemcpyDtoH_v2(char *To, char *From, size_t Size) {
  return fits(From, Size) && memcpy(To, From, Size) ? Success : Invalid;
}

int cuModuleLoad(void **Module, const char *Path) {
  *Module = Loaded = dlopen(Path, RTLD_NOW);
  return *Module ? Success : NotFound;
}

int cuModuleUnload(void *Module) { return dlclose(Module) ? Invalid : Success; }

int cuModuleGetFunction(void **Function, void *Module, const char *Name) {
  *Function = dlsym(Module, Name);
  return *Function ? Success : NotFound;
}

int cuLaunchKernel(void *Function, unsigned GridX, unsigned GridY,
                   unsigned GridZ, unsigned BlockX, unsigned BlockY,
                   unsigned BlockZ, unsigned SharedBytes, void *Stream,
                   void **Arguments, void **Extra) {
  if (GridX != 2 || BlockX != 64 || GridY * GridZ * BlockY * BlockZ != 1 ||
      SharedBytes != 512 || Stream || Extra)
    return Invalid;
  ((void (*)(void *, void **))dlsym(Loaded, "launch"))(Function, Arguments);
  return Success;
}
