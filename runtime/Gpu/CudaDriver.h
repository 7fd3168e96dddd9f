// The CUDA driver, opened at run time so that our programs start on machines
// that have none. Only a worker process may open it (see Runner.h), and the
// library that is injected into a program attaches to the program's.

#pragma once

#include "Gpu/Runner.h"
#include "Support/Result.h"

#include <cuda.h>

// cuda.h renames some of these to their current version with macros, and the
// members and the symbols that we look up follow it.
#define CUDA2IR_DRIVER_FUNCTIONS(X)                                            \
  X(cuCtxSetCurrent)                                                           \
  X(cuDeviceGet)                                                               \
  X(cuDeviceGetAttribute)                                                      \
  X(cuDeviceGetName)                                                           \
  X(cuDevicePrimaryCtxRetain)                                                  \
  X(cuDriverGetVersion)                                                        \
  X(cuEventCreate)                                                             \
  X(cuEventDestroy)                                                            \
  X(cuEventRecord)                                                             \
  X(cuFuncGetAttribute)                                                        \
  X(cuFuncSetAttribute)                                                        \
  X(cuGetErrorName)                                                            \
  X(cuGetErrorString)                                                          \
  X(cuInit)                                                                    \
  X(cuLaunchHostFunc)                                                          \
  X(cuLaunchKernel)                                                            \
  X(cuMemAlloc)                                                                \
  X(cuMemFree)                                                                 \
  X(cuMemcpyDtoDAsync)                                                         \
  X(cuMemcpyDtoH)                                                              \
  X(cuMemcpyHtoD)                                                              \
  X(cuModuleGetFunction)                                                       \
  X(cuModuleGetGlobal)                                                         \
  X(cuModuleLoadDataEx)                                                        \
  X(cuModuleUnload)

// Only `--program` needs these, so an older driver may lack them.
#define CUDA2IR_PROGRAM_FUNCTIONS(X)                                           \
  X(cuCtxGetDevice)                                                            \
  X(cuCtxGetLimit)                                                             \
  X(cuCtxSetLimit)                                                             \
  X(cuDeviceGetCount)                                                          \
  X(cuDeviceGetUuid)                                                           \
  X(cuFuncGetModule)                                                           \
  X(cuIpcCloseMemHandle)                                                       \
  X(cuIpcGetMemHandle)                                                         \
  X(cuIpcOpenMemHandle)                                                        \
  X(cuKernelGetFunction)                                                       \
  X(cuLaunchKernelEx)                                                          \
  X(cuMemAddressFree)                                                          \
  X(cuMemAddressReserve)                                                       \
  X(cuMemCreate)                                                               \
  X(cuMemGetAllocationGranularity)                                             \
  X(cuMemMap)                                                                  \
  X(cuMemRelease)                                                              \
  X(cuMemSetAccess)                                                            \
  X(cuMemUnmap)                                                                \
  X(cuMemcpyDtoD)                                                              \
  X(cuMemsetD8)                                                                \
  X(cuModuleLoadData)                                                          \
  X(cuPointerGetAttribute)                                                     \
  X(cuStreamQuery)

// Only a kernel that takes a texture needs these.
#define CUDA2IR_TEXTURE_FUNCTIONS(X)                                           \
  X(cuArray3DCreate)                                                           \
  X(cuArrayDestroy)                                                            \
  X(cuMemcpy3D)                                                                \
  X(cuTexObjectCreate)                                                         \
  X(cuTexObjectDestroy)

namespace cuda2ir {

class CudaDriver {
public:
  /// Opens the first visible GPU. Every failure is Inconclusive.
  static Result<CudaDriver> open();

  /// The driver that this process has loaded already, with all its functions.
  /// Nothing is started, and no GPU is chosen.
  static Result<CudaDriver> attach();

  /// Names the GPU of the current context in a way that all processes share.
  Result<std::string> currentUuid() const;
  /// Takes that GPU in place of the first. Comes before startContext.
  Status chooseDevice(const std::string &Uuid);
  CUdevice device() const { return Device; }

  /// Slow, and needless for asking about the device, so it is a separate step.
  Status startContext();

  Result<GpuInfo> info() const;
  Result<int> attribute(CUdevice_attribute Which) const;
  Result<int> attribute(CUfunction Kernel, CUfunction_attribute Which) const;

  /// `CUDA_ERROR_NAME (the driver's sentence)`
  std::string describe(CUresult Code) const;
  Status check(CUresult Code, const char *Call) const;

#define CUDA2IR_MEMBER(Name) decltype(&::Name) Name = nullptr;
  CUDA2IR_DRIVER_FUNCTIONS(CUDA2IR_MEMBER)
  CUDA2IR_PROGRAM_FUNCTIONS(CUDA2IR_MEMBER)
  CUDA2IR_TEXTURE_FUNCTIONS(CUDA2IR_MEMBER)
#undef CUDA2IR_MEMBER
  /// Waits for all work. Spelled out, as CUDA 13 has a second signature.
  CUresult (*SynchronizeContext)() = nullptr;
  /// Spelled out, as drivers before CUDA 12.8 lack the version that cuda.h
  /// names.
  CUresult (*ElapsedTime)(float *Milliseconds, CUevent, CUevent) = nullptr;
  /// Null in drivers before CUDA 12.4.
  CUresult (*GetParameterInfo)(CUfunction, size_t Index, size_t *Offset,
                               size_t *Size) = nullptr;

private:
  CudaDriver() = default;
  static Result<CudaDriver> load(void *Library, bool ForProgram);
  Result<std::string> uuidOf(CUdevice Which) const;

  CUdevice Device = 0;
  CUcontext Context = nullptr;
};

} // namespace cuda2ir

/// Makes a driver call and gives a Status that names it.
#define CUDA2IR_CALL(Driver, Name, ...)                                        \
  (Driver).check((Driver).Name(__VA_ARGS__), #Name)

/// Makes a driver call, and returns its failure from the enclosing function.
#define CUDA2IR_TRY_CALL(Driver, Name, ...)                                    \
  CUDA2IR_TRY((Driver).check((Driver).Name(__VA_ARGS__), #Name))
