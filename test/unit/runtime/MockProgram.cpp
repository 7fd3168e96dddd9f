// A stand-in for a whole CUDA program, with its driver and CUPTI, so that the
// injected library can be tested without a GPU. Device memory is host memory.
// The program launches `twice(const float *in, float *out, int n, int step)`,
// with a new `step` each time. A cubin is not run: how it behaves depends on
// the order in which the modules were loaded.

#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <cupti.h>
#include <dlfcn.h>
#include <string>
#include <unistd.h>

struct CUfunc_st {
  enum { Twice, Differs, Pause } Kind;
  double Microseconds = 0;
  bool IsWrong = false, Faults = false;
};

struct CUevent_st {
  double Microseconds;
};

static CUfunc_st Original{CUfunc_st::Twice, 100}, Differs{CUfunc_st::Differs},
    Pause{CUfunc_st::Pause};
static double Clock;
static CUresult Sticky = CUDA_SUCCESS;
static CUpti_CallbackFunc Callback;
static void *Subscriber;

template <class T> static T argument(void **Arguments, int Index) {
  return *static_cast<T *>(Arguments[Index]);
}

/// Makes a call of the program's, which CUPTI reports.
static void reported(const char *Name, const void *Parameters, auto Call) {
  CUresult Code = CUDA_SUCCESS;
  CUpti_CallbackData Data = {};
  Data.functionName = Name;
  Data.functionParams = Parameters;
  Data.functionReturnValue = &Code;
  Data.symbolName = "twice";
  Data.context = reinterpret_cast<CUcontext>(&Sticky);
  Callback(Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, 0, &Data);
  Code = Call();
  Data.callbackSite = CUPTI_API_EXIT;
  Callback(Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, 0, &Data);
}

#define QUOTE(Name) #Name
#define RETURNS(Code, Name)                                                    \
  CUresult Name##Stub() asm(QUOTE(Name));                                      \
  CUresult Name##Stub() { return Code; }
#define UNUSED(Name) RETURNS(CUDA_ERROR_NOT_SUPPORTED, Name)

extern "C" {

// clang-format off
UNUSED(cuCtxGetDevice) UNUSED(cuCtxGetLimit) UNUSED(cuCtxSetCurrent)
UNUSED(cuCtxSetLimit) UNUSED(cuDeviceGet) UNUSED(cuDeviceGetAttribute)
UNUSED(cuDeviceGetCount) UNUSED(cuDeviceGetName) UNUSED(cuDeviceGetUuid)
UNUSED(cuDevicePrimaryCtxRetain) UNUSED(cuDriverGetVersion)
UNUSED(cuFuncGetAttribute) UNUSED(cuFuncSetAttribute) UNUSED(cuGetErrorName)
UNUSED(cuGetErrorString) UNUSED(cuInit) UNUSED(cuIpcCloseMemHandle)
UNUSED(cuIpcGetMemHandle) UNUSED(cuIpcOpenMemHandle) UNUSED(cuKernelGetFunction)
UNUSED(cuLaunchHostFunc) UNUSED(cuMemAddressFree) UNUSED(cuMemAddressReserve)
UNUSED(cuMemCreate) UNUSED(cuMemGetAllocationGranularity) UNUSED(cuMemMap)
UNUSED(cuMemRelease) UNUSED(cuMemSetAccess) UNUSED(cuMemUnmap)
UNUSED(cuMemcpyDtoDAsync) UNUSED(cuMemcpyHtoD) UNUSED(cuModuleGetGlobal)
UNUSED(cuModuleLoadDataEx) UNUSED(cuModuleUnload) UNUSED(cuPointerGetAttribute)
RETURNS(Sticky, cuCtxSynchronize) RETURNS(Sticky, cuEventDestroy)
RETURNS(Sticky, cuFuncGetModule) RETURNS(Sticky, cuStreamQuery)
RETURNS(CUDA_SUCCESS, cuptiEnableCallback) RETURNS(CUDA_SUCCESS, cuptiEnableDomain)

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc To,
                           void *Self) {
  // clang-format on
  Callback = To;
  Subscriber = Self;
  return CUPTI_SUCCESS;
}

/// The plain code comes first, and takes 110 microseconds. $MOCK_VARIANTS has a
/// letter for each module after it: `f`ast, `w`rong and faster still, or `i`f
/// the file `armed` is there, illegal. The others gain next to nothing.
CUresult cuModuleLoadData(CUmodule *Module, const void *Image) {
  static size_t Loaded = 0;
  const char *Text = static_cast<const char *>(Image);
  if (std::strstr(Text, ".entry differs"))
    return CUDA_SUCCESS;
  const char *Given = std::getenv("MOCK_VARIANTS");
  std::string Letters = std::string("p") + (Given ? Given : "");
  char Letter = Loaded < Letters.size() ? Letters[Loaded] : '-';
  ++Loaded;
  *Module = reinterpret_cast<CUmodule>(
      new CUfunc_st{CUfunc_st::Twice,
                    Letter == 'p'   ? 110.
                    : Letter == 'f' ? 55.
                    : Letter == 'w' ? 50.
                                    : 109.,
                    Letter == 'w', Letter == 'i' && ::unlink("armed") == 0});
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *Kernel, CUmodule Module,
                             const char *Name) {
  *Kernel = Module ? reinterpret_cast<CUfunction>(Module)
            : std::string(Name) == "pause" ? &Pause
                                           : &Differs;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction, size_t Index, size_t *, size_t *Size) {
  *Size = Index < 2 ? 8 : 4;
  return Index < 4 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAlloc(CUdeviceptr *Address, size_t Size) {
  *Address = reinterpret_cast<CUdeviceptr>(std::calloc(Size, 1));
  return Sticky;
}

CUresult cuMemFree(CUdeviceptr Address) {
  std::free(reinterpret_cast<void *>(Address));
  return Sticky;
}

CUresult cuMemcpyDtoH(void *To, CUdeviceptr From, size_t Size) {
  std::memcpy(To, reinterpret_cast<void *>(From), Size);
  return Sticky;
}

CUresult cuMemcpyDtoD(CUdeviceptr To, CUdeviceptr From, size_t Size) {
  return cuMemcpyDtoH(reinterpret_cast<void *>(To), From, Size);
}

CUresult cuMemsetD8(CUdeviceptr To, unsigned char Byte, size_t Size) {
  std::memset(reinterpret_cast<void *>(To), Byte, Size);
  return Sticky;
}

CUresult cuEventCreate(CUevent *Event, unsigned) {
  *Event = new CUevent_st{};
  return Sticky;
}

CUresult cuEventRecord(CUevent Event, CUstream) {
  Event->Microseconds = Clock;
  return Sticky;
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *Milliseconds, CUevent Start, CUevent End) {
  *Milliseconds = float(End->Microseconds - Start->Microseconds) / 1000;
  return Sticky;
}

CUresult cuLaunchKernel(CUfunction Kernel, unsigned, unsigned, unsigned,
                        unsigned, unsigned, unsigned, unsigned, CUstream,
                        void **Arguments, void **) {
  Clock += Kernel->Microseconds;
  if (Kernel->Kind == CUfunc_st::Differs &&
      std::memcmp(argument<char *>(Arguments, 0),
                  argument<char *>(Arguments, 1),
                  argument<size_t>(Arguments, 3)))
    *argument<char *>(Arguments, 4) = 1;
  if (Kernel->Kind == CUfunc_st::Twice)
    for (int I = 0; I < argument<int>(Arguments, 2); ++I)
      argument<float *>(Arguments, 1)[I] +=
          2 * argument<float *>(Arguments, 0)[I] + Kernel->IsWrong;
  if (Kernel->Faults)
    Sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *, CUfunction Kernel,
                          void **Arguments, void **) {
  return cuLaunchKernel(Kernel, 0, 0, 0, 0, 0, 0, 0, nullptr, Arguments,
                        nullptr);
}

/// Returns 0 if no replay has changed the program's own result.
int runProgram() {
  void *Injected = ::dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(::dlsym(Injected, "InitializeInjection"))();
  int Count = 1000, Step = 0;
  CUdeviceptr In = 0, Out = 0;
  for (CUdeviceptr *Buffer : {&In, &Out}) {
    cuMemAlloc_v2_params P = {Buffer, Count * sizeof(float)};
    reported("cuMemAlloc_v2", &P,
             [&] { return cuMemAlloc(Buffer, P.bytesize); });
  }
  for (int I = 0; I < Count; ++I)
    reinterpret_cast<float *>(In)[I] = 1;
  void *Arguments[] = {&In, &Out, &Count, &Step};
  cuLaunchKernel_params P = {&Original, 4, 1,       1,         256,    1,
                             1,         0, nullptr, Arguments, nullptr};
  for (; Step < 10; ++Step)
    reported("cuLaunchKernel", &P, [&] {
      return cuLaunchKernelEx(nullptr, &Original, Arguments, nullptr);
    });
  if (std::getenv("MOCK_ENDLESS"))
    ::pause();
  return reinterpret_cast<float *>(Out)[7] != 20;
}

} // extern "C"
