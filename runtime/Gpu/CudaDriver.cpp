#include "Gpu/CudaDriver.h"

#include <dlfcn.h>

#define CUDA2IR_QUOTE(Name) #Name

namespace cuda2ir {

Result<CudaDriver> CudaDriver::load(void *Library, bool ForProgram) {
  CudaDriver Driver;
  const char *Missing = nullptr;
  bool Needed = true;
  auto Find = [&]<class Function>(Function *&Slot, const char *Name) {
    Slot = reinterpret_cast<Function *>(::dlsym(Library, Name));
    if (!Slot && Needed && !Missing)
      Missing = Name;
  };
#define CUDA2IR_FIND(Name) Find(Driver.Name, CUDA2IR_QUOTE(Name));
  CUDA2IR_DRIVER_FUNCTIONS(CUDA2IR_FIND)
  Find(Driver.SynchronizeContext, "cuCtxSynchronize");
  Find(Driver.ElapsedTime, "cuEventElapsedTime");
  Needed = ForProgram;
  Find(Driver.GetParameterInfo, "cuFuncGetParamInfo");
  CUDA2IR_PROGRAM_FUNCTIONS(CUDA2IR_FIND)
  Needed = false;
  CUDA2IR_TEXTURE_FUNCTIONS(CUDA2IR_FIND)
#undef CUDA2IR_FIND
  if (!Missing)
    return Driver;
  return unavailable(
      std::string(ForProgram ? "--program needs the driver of CUDA 12.4 or "
                               "later, and this one lacks "
                             : "the NVIDIA driver is too old: it has no ") +
      Missing);
}

Result<CudaDriver> CudaDriver::attach() {
  void *Library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (!Library)
    return unavailable("the program has not loaded libcuda.so.1");
  return load(Library, /*ForProgram=*/true);
}

Result<CudaDriver> CudaDriver::open() {
  // Never closed: the driver starts threads, and lives as long as the worker.
  void *Library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return unavailable(
        std::string("no GPU to run on: the NVIDIA driver is not installed (") +
        ::dlerror() + ")");

  CUDA2IR_TRY_VALUE(Driver, load(Library, /*ForProgram=*/false));
  Status Opened = CUDA2IR_CALL(Driver, cuInit, 0);
  if (Opened)
    Opened = CUDA2IR_CALL(Driver, cuDeviceGet, &Driver.Device, 0);
  if (!Opened)
    return unavailable("no GPU to run on: " + Opened.failure().Message);
  return Driver;
}

Result<std::string> CudaDriver::uuidOf(CUdevice Which) const {
  CUuuid Uuid = {};
  CUDA2IR_TRY_CALL(*this, cuDeviceGetUuid, &Uuid, Which);
  return std::string(Uuid.bytes, sizeof Uuid.bytes);
}

Result<std::string> CudaDriver::currentUuid() const {
  CUdevice Current = 0;
  CUDA2IR_TRY_CALL(*this, cuCtxGetDevice, &Current);
  return uuidOf(Current);
}

Status CudaDriver::chooseDevice(const std::string &Uuid) {
  int Count = 0;
  CUDA2IR_TRY_CALL(*this, cuDeviceGetCount, &Count);
  for (int Index = 0; Index < Count; ++Index) {
    CUDA2IR_TRY_CALL(*this, cuDeviceGet, &Device, Index);
    CUDA2IR_TRY_VALUE(Found, uuidOf(Device));
    if (Found == Uuid)
      return success();
  }
  return unavailable("the program's GPU is not visible to us");
}

Status CudaDriver::startContext() {
  if (!Context)
    CUDA2IR_TRY(
        CUDA2IR_CALL(*this, cuDevicePrimaryCtxRetain, &Context, Device));
  return CUDA2IR_CALL(*this, cuCtxSetCurrent, Context);
}

Result<GpuInfo> CudaDriver::info() const {
  char Name[256] = {};
  int Version = 0;
  CUDA2IR_TRY(
      CUDA2IR_CALL(*this, cuDeviceGetName, Name, sizeof Name - 1, Device));
  CUDA2IR_TRY(CUDA2IR_CALL(*this, cuDriverGetVersion, &Version));
  CUDA2IR_TRY_VALUE(Major,
                    attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  CUDA2IR_TRY_VALUE(Minor,
                    attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  return GpuInfo{Name, "sm_" + std::to_string(Major * 10 + Minor), Version};
}

Result<int> CudaDriver::attribute(CUdevice_attribute Which) const {
  int Value = 0;
  CUDA2IR_TRY(CUDA2IR_CALL(*this, cuDeviceGetAttribute, &Value, Which, Device));
  return Value;
}

Result<int> CudaDriver::attribute(CUfunction Kernel,
                                  CUfunction_attribute Which) const {
  int Value = 0;
  CUDA2IR_TRY(CUDA2IR_CALL(*this, cuFuncGetAttribute, &Value, Which, Kernel));
  return Value;
}

std::string CudaDriver::describe(CUresult Code) const {
  const char *Name = nullptr, *Sentence = nullptr;
  if (cuGetErrorName(Code, &Name) != CUDA_SUCCESS ||
      cuGetErrorString(Code, &Sentence) != CUDA_SUCCESS)
    return "CUDA error " + std::to_string(Code);
  return std::string(Name) + " (" + Sentence + ")";
}

Status CudaDriver::check(CUresult Code, const char *Call) const {
  if (Code == CUDA_SUCCESS)
    return success();
  return unavailable(std::string(Call) + " gave " + describe(Code));
}

} // namespace cuda2ir
