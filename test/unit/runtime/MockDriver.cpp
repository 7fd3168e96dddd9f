// A stand-in for libcuda.so.1, so that machines without a GPU can test all that
// surrounds a launch. Device memory is host memory. The only kernel is
// `twice(const float *in, float *out, int n)`, and its "PTX" is one word that
// says how it behaves. Like the real driver, it stays broken after a fault.
// Its clock advances only by launches, the least for blocks of 128 threads.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

struct CUmod_st {
  std::string Behaviour;
};

struct CUevent_st {
  double Milliseconds;
};

static double Clock;
static CUresult Sticky = CUDA_SUCCESS;
static int SharedLimit;
static float Staged; // Shared memory, which outlasts a launch.
static constexpr int MostShared = 227 << 10;

static const std::string &behaviourOf(CUfunction Kernel) {
  return reinterpret_cast<CUmodule>(Kernel)->Behaviour;
}

extern "C" {

CUresult cuInit(unsigned) {
  return std::getenv("MOCK_NO_DEVICE") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult Code, const char **Name) {
  switch (Code) {
#define NAME(Error)                                                            \
  case Error:                                                                  \
    *Name = #Error;                                                            \
    return CUDA_SUCCESS;
    NAME(CUDA_ERROR_ILLEGAL_ADDRESS)
    NAME(CUDA_ERROR_INVALID_PTX)
    NAME(CUDA_ERROR_NO_DEVICE)
    NAME(CUDA_ERROR_OUT_OF_MEMORY)
  default:
    return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult, const char **Text) {
  *Text = "from the mock";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *Version) {
  *Version = 13000;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *Device, int) {
  *Device = 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *Name, int Size, CUdevice) {
  std::snprintf(Name, Size, "Mock GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, CUdevice) {
  *Value = Which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? 9
           : Which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0
           : Which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
               ? MostShared
               : 1024;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *Context, CUdevice) {
  if (std::getenv("MOCK_TRACE"))
    std::fputs("context started\n", stderr);
  *Context = reinterpret_cast<CUcontext>(&Sticky);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext) { return Sticky; }
CUresult cuCtxSynchronize() { return Sticky; }

CUresult cuModuleLoadDataEx(CUmodule *Module, const void *Image, unsigned Count,
                            CUjit_option *Options, void **Values) {
  std::string Behaviour = static_cast<const char *>(Image);
  if (Behaviour == "too-new")
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  if (Behaviour == "invalid") {
    for (unsigned I = 0; I < Count; ++I)
      if (Options[I] == CU_JIT_ERROR_LOG_BUFFER)
        std::strcpy(static_cast<char *>(Values[I]), "line 7: no such opcode\n");
    return CUDA_ERROR_INVALID_PTX;
  }
  for (unsigned I = 0; I < Count; ++I)
    if (Behaviour == "needs-32-registers" &&
        Options[I] == CU_JIT_MAX_REGISTERS &&
        reinterpret_cast<uintptr_t>(Values[I]) == 32)
      Behaviour = "good";
  if (Behaviour.find(".entry scrub") != std::string::npos)
    Behaviour = "scrub";
  *Module = new CUmod_st{Behaviour};
  if (Behaviour != "scrub")
    SharedLimit = 48 << 10;
  return Sticky;
}

CUresult cuModuleUnload(CUmodule Module) {
  delete Module;
  return Sticky;
}

CUresult cuModuleGetFunction(CUfunction *Kernel, CUmodule Module,
                             const char *Name) {
  *Kernel = reinterpret_cast<CUfunction>(Module);
  std::string Entry = Module->Behaviour == "renamed" ? "other"
                      : Module->Behaviour == "scrub" ? "scrub"
                                                     : "twice";
  return Name == Entry ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *, size_t *, CUmodule, const char *) {
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetParamInfo(CUfunction Kernel, size_t Index, size_t *Offset,
                            size_t *Size) {
  *Offset = 8 * Index;
  *Size = Index < 2 || behaviourOf(Kernel) == "wide-n" ? 8 : 4;
  return Index < 3 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncGetAttribute(int *Value, CUfunction_attribute Which,
                            CUfunction) {
  *Value = Which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute Which, int Value) {
  if (Which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return CUDA_SUCCESS;
  if (Value > MostShared)
    return CUDA_ERROR_INVALID_VALUE;
  SharedLimit = Value;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *Address, size_t Size) {
  if (Size > 1 << 20)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *Address = reinterpret_cast<CUdeviceptr>(std::malloc(Size));
  return Sticky;
}

CUresult cuMemFree(CUdeviceptr Address) {
  std::free(reinterpret_cast<void *>(Address));
  return Sticky;
}

CUresult cuMemcpyHtoD(CUdeviceptr To, const void *From, size_t Size) {
  std::memcpy(reinterpret_cast<void *>(To), From, Size);
  return Sticky;
}

CUresult cuMemcpyDtoH(void *To, CUdeviceptr From, size_t Size) {
  std::memcpy(To, reinterpret_cast<void *>(From), Size);
  return Sticky;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr To, CUdeviceptr From, size_t Size,
                           CUstream) {
  return cuMemcpyHtoD(To, reinterpret_cast<void *>(From), Size);
}

CUresult cuEventCreate(CUevent *Event, unsigned) {
  *Event = new CUevent_st{};
  return Sticky;
}

CUresult cuEventDestroy(CUevent Event) {
  delete Event;
  return Sticky;
}

CUresult cuEventRecord(CUevent Event, CUstream) {
  Event->Milliseconds = Clock;
  return Sticky;
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *Milliseconds, CUevent Start, CUevent End) {
  *Milliseconds = float(End->Milliseconds - Start->Milliseconds);
  return Sticky;
}

CUresult cuLaunchHostFunc(CUstream, CUhostFn, void *) { return Sticky; }

CUresult cuLaunchKernel(CUfunction Kernel, unsigned, unsigned, unsigned,
                        unsigned X, unsigned Y, unsigned Z, unsigned Shared,
                        CUstream, void **Parameters, void **) {
  std::string Behaviour = behaviourOf(Kernel);
  if (Behaviour == "scrub") {
    std::memcpy(&Staged, Parameters[0], sizeof Staged);
    return CUDA_SUCCESS;
  }
  if (Behaviour == "needs-32-registers" || Behaviour == "needs-cooperation" ||
      Behaviour == "needs-pairs")
    return CUDA_ERROR_INVALID_VALUE;
  if (X * Y * Z > 1024 || Shared > unsigned(SharedLimit))
    return CUDA_ERROR_INVALID_VALUE;
  // `wrong@128` misbehaves only in blocks of that size.
  if (std::string Suffix = "@" + std::to_string(X); Behaviour.ends_with(Suffix))
    Behaviour.resize(Behaviour.size() - Suffix.size());
  const float *In = *static_cast<float **>(Parameters[0]);
  float *Out = *static_cast<float **>(Parameters[1]);
  int N = Behaviour == "idle" ? 0 : *static_cast<int *>(Parameters[2]);
  Clock += (X == 128  ? 10
            : X == 64 ? 20
                      : 40) *
           (Behaviour == "slow" ? 1 : 1e-3);
  if (Behaviour == "needs-zeros" && Out[1] != 0)
    Sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  for (int I = 0; I < N; ++I)
    Out[I] = 2 * In[I];

  if (Behaviour == "loses-store")
    Out[1] = Staged;
  else if (N > 1)
    Staged = Out[1];
  if (Behaviour == "erratic")
    Out[0] = float(Clock);
  if (Behaviour == "wrong")
    Out[3] = Out[5] = -1;
  if (Behaviour == "overrun")
    Out[N] = In[N];
  if (Behaviour == "underrun")
    Out[-2] += 1;
  if (Behaviour == "illegal")
    Sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (Behaviour == "needs-21" && In[0] != 21)
    Sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (Behaviour == "crash")
    std::raise(SIGKILL);
  if (Behaviour == "chatty") {
    std::puts("hello from the device");
    std::fflush(stdout);
  }
  while (Behaviour == "hang")
    ::pause();
  return CUDA_SUCCESS;
}

// The rest is for trials. A memory handle holds a plain address, which is good
// in a forked process.

CUresult cuDeviceGetCount(int *Count) {
  *Count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *Uuid, CUdevice) {
  std::memset(Uuid->bytes, 'u', sizeof Uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit, size_t) { return Sticky; }

CUresult cuModuleLoadData(CUmodule *Module, const void *Image) {
  return cuModuleLoadDataEx(Module, Image, 0, nullptr, nullptr);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *C, CUfunction Kernel,
                          void **Parameters, void **Extra) {
  for (unsigned I = 0; I < C->numAttrs; ++I) {
    const CUlaunchAttribute &Given = C->attrs[I];
    std::string &Behaviour = reinterpret_cast<CUmodule>(Kernel)->Behaviour;
    if (Given.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE
            ? Given.value.cooperative && Behaviour == "needs-cooperation"
            : Given.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
                  Given.value.clusterDim.x == 2 && Behaviour == "needs-pairs")
      Behaviour = "good";
  }
  return cuLaunchKernel(Kernel, C->gridDimX, C->gridDimY, C->gridDimZ,
                        C->blockDimX, C->blockDimY, C->blockDimZ,
                        C->sharedMemBytes, C->hStream, Parameters, Extra);
}

CUresult cuMemcpyDtoD(CUdeviceptr To, CUdeviceptr From, size_t Size) {
  return cuMemcpyDtoDAsync(To, From, Size, nullptr);
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *Address, CUipcMemHandle Handle,
                            unsigned) {
  std::memcpy(Address, &Handle, sizeof *Address);
  return Sticky;
}

CUresult cuIpcCloseMemHandle(CUdeviceptr) { return Sticky; }

CUresult cuMemGetAllocationGranularity(size_t *Size,
                                       const CUmemAllocationProp *,
                                       CUmemAllocationGranularity_flags) {
  *Size = ::getpagesize();
  return Sticky;
}

CUresult cuMemAddressReserve(CUdeviceptr *Address, size_t Size, size_t,
                             CUdeviceptr Hint, unsigned long long) {
  *Address = reinterpret_cast<CUdeviceptr>(
      ::mmap(reinterpret_cast<void *>(Hint), Size, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return Sticky;
}

CUresult cuMemAddressFree(CUdeviceptr Address, size_t Size) {
  ::munmap(reinterpret_cast<void *>(Address), Size);
  return Sticky;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *, size_t Size,
                     const CUmemAllocationProp *, unsigned long long) {
  return Size > 1 << 20 ? CUDA_ERROR_OUT_OF_MEMORY : Sticky;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle) { return Sticky; }

CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,
                  unsigned long long) {
  return Sticky;
}

CUresult cuMemUnmap(CUdeviceptr, size_t) { return Sticky; }

CUresult cuMemSetAccess(CUdeviceptr Address, size_t Size,
                        const CUmemAccessDesc *, size_t) {
  ::mprotect(reinterpret_cast<void *>(Address), Size, PROT_READ | PROT_WRITE);
  return Sticky;
}

} // extern "C"
