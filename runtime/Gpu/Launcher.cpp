#include "Gpu/Launcher.h"

#include "Bundle/Inputs.h"
#include "Gpu/CudaDriver.h"
#include "Gpu/Scrubber.h"
#include "Gpu/Stopwatch.h"
#include "Gpu/Textures.h"

#include <algorithm>
#include <climits>

namespace cuda2ir {

/// Every zone has its own bytes, or copying from one buffer's zone to another's
/// would change nothing. Read as any float they are modest numbers, so that a
/// stray `+= 1` or `*= 2` shows too.
static std::string guardPattern(size_t Buffer, bool IsAfter) {
  std::string Bytes(GuardBytes, '\0');
  uint64_t Zone = (Buffer * 2 + IsAfter) * GuardBytes;
  for (uint64_t At = 0; At < GuardBytes; At += 8)
    storeBits(&Bytes[At], 8,
              (mixBits(Zone + At) & 0x00ff00ff00ff00ff) | 0x3f003f003f003f00);
  return Bytes;
}

namespace {
/// A Failure from any step is the machine's trouble. A step that finds fault
/// with the kernel says so through stop(), and returns false.
class Launch {
public:
  Launch(CudaDriver &Driver, Scrubber &Shared, const KernelRun &Run,
         bool IsPerturbed)
      : Driver(Driver), Shared(Shared), Run(Run), IsPerturbed(IsPerturbed) {}

  Status run(const std::string &Ptx, const std::string &Symbol,
             const std::function<void(bool)> &OnKernel);
  Status time(const std::function<void(bool)> &OnKernel);
  Status release();

  Execution Seen;

private:
  Result<bool> load(const std::string &Ptx, const std::string &Symbol);
  Result<bool> checkParameters();
  Status upload();
  Status bindParameters();
  CUresult enqueue();
  Result<bool> start();
  Result<bool> refuse(CUresult Code);
  Status download();

  bool stop(Execution::OutcomeType Outcome, std::string Detail) {
    Seen.Outcome = Outcome;
    Seen.Detail = std::move(Detail);
    return false;
  }
  CUdeviceptr addressOf(size_t Buffer) const { return Addresses[Buffer]; }
  CUdeviceptr guardOf(size_t Buffer, bool IsAfter) const {
    return IsAfter ? addressOf(Buffer) + Run.Buffers[Buffer].bytes()
                   : addressOf(Buffer) - GuardBytes;
  }

  CudaDriver &Driver;
  Scrubber &Shared;
  const KernelRun &Run;
  bool IsPerturbed;
  CUmodule Module = nullptr;
  CUfunction Kernel = nullptr;
  std::vector<CUdeviceptr> Allocations;
  std::vector<CUdeviceptr> Addresses; ///< Of the buffers.
  std::string ParameterBytes;
  std::vector<void *> Parameters;
  Textures Images{Driver};
};
} // namespace

// Loaded anew for each launch, so that `__device__` variables start afresh.
Result<bool> Launch::load(const std::string &Ptx, const std::string &Symbol) {
  char Log[8192] = {};
  std::vector<CUjit_option> Options = {CU_JIT_ERROR_LOG_BUFFER};
  std::vector<void *> Values = {Log};
  auto Add = [&](CUjit_option Option, std::optional<uintptr_t> Value) {
    if (!Value)
      return;
    Options.push_back(Option);
    Values.push_back(reinterpret_cast<void *>(*Value));
  };
  const AssemblerOptions &Asked = Run.Assembler;
  Add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, sizeof Log - 1);
  Add(CU_JIT_OPTIMIZATION_LEVEL, IsPerturbed ? 0 : Asked.OptLevel);
  Add(CU_JIT_MAX_REGISTERS, Asked.MaxRegisters);
  Add(CU_JIT_MAX_THREADS_PER_BLOCK, Asked.MaxThreads);
  Add(CU_JIT_MIN_CTA_PER_SM, Asked.MinBlocks);
  if (Asked.CachesInL1)
    Add(CU_JIT_CACHE_MODE,
        *Asked.CachesInL1 ? CU_JIT_CACHE_OPTION_CA : CU_JIT_CACHE_OPTION_CG);
  CUmodule Loaded = nullptr;
  CUresult Code = Driver.cuModuleLoadDataEx(
      &Loaded, Ptx.c_str(), Options.size(), Options.data(), Values.data());
  if (Code == CUDA_SUCCESS) {
    Module = Loaded;
    Code = Driver.cuModuleGetFunction(&Kernel, Module, Symbol.c_str());
    if (Code == CUDA_ERROR_NOT_FOUND)
      return stop(Execution::NotLoaded,
                  "did not load: the PTX has no entry '" + Symbol + "'");
  }
  if (Code == CUDA_SUCCESS)
    return true;

  std::string Detail = "did not load: " + Driver.describe(Code);
  if (*Log)
    Detail += std::string("\nJIT log:\n") + Log;
  Detail.erase(Detail.find_last_not_of("\n ") + 1);
  if (Code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    Detail += "\nthe driver is older than the PTX: update it, or use an older "
              "toolkit or --ptx-version";
  bool IsMachines = Code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
                    Code == CUDA_ERROR_OUT_OF_MEMORY ||
                    Code == CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
  return stop(IsMachines ? Execution::Unavailable : Execution::NotLoaded,
              Detail);
}

// The driver places each parameter itself, so number and sizes are what must
// agree.
Result<bool> Launch::checkParameters() {
  if (!Driver.GetParameterInfo)
    return true;
  std::string Taken, Given;
  auto Add = [](std::string &List, size_t Size) {
    List += (List.empty() ? "" : ", ") + std::to_string(Size);
  };
  for (const RunParameter &Parameter : Run.Parameters)
    Add(Given, Parameter.Bytes.size());
  for (size_t Index = 0; Index <= MaxParameterBytes; ++Index) {
    size_t Offset = 0, Size = 0;
    CUresult Code = Driver.GetParameterInfo(Kernel, Index, &Offset, &Size);
    if (Code == CUDA_ERROR_INVALID_VALUE) // Past the last one.
      break;
    if (Code == CUDA_ERROR_NOT_SUPPORTED)
      return true;
    CUDA2IR_TRY(Driver.check(Code, "cuFuncGetParamInfo"));
    Add(Taken, Size);
  }
  return Taken == Given ||
         stop(Execution::NotLoaded, "takes parameters of (" + Taken +
                                        ") bytes, but its signature says (" +
                                        Given + ")");
}

Status Launch::upload() {
  auto Copy = [&](CUdeviceptr To, const std::string &Bytes) {
    return CUDA2IR_CALL(Driver, cuMemcpyHtoD, To, Bytes.data(), Bytes.size());
  };
  for (size_t I = 0; I < Run.Buffers.size(); ++I) {
    const BufferSpec &Buffer = Run.Buffers[I];
    if (!Buffer.Symbol.empty()) {
      size_t Size = 0;
      CUDA2IR_TRY(CUDA2IR_CALL(Driver, cuModuleGetGlobal,
                               &Addresses.emplace_back(), &Size, Module,
                               Buffer.Symbol.c_str()));
      if (Size != Buffer.bytes())
        return unavailable("'" + Buffer.Name + "' has " + std::to_string(Size) +
                           " bytes, not " + std::to_string(Buffer.bytes()));
      CUDA2IR_TRY(Copy(addressOf(I), makeInput(Buffer, Run.Seed)));
      continue;
    }
    CUdeviceptr Allocation = 0;
    CUDA2IR_TRY(CUDA2IR_CALL(Driver, cuMemAlloc, &Allocation,
                             Buffer.bytes() + 2 * GuardBytes));
    Allocations.push_back(Allocation);
    Addresses.push_back(Allocation + GuardBytes);
    CUDA2IR_TRY(Copy(addressOf(I), makeInput(Buffer, Run.Seed)));
    for (bool IsAfter : {false, true})
      CUDA2IR_TRY(Copy(guardOf(I, IsAfter), guardPattern(I, IsAfter)));
  }
  return success();
}

/// The driver only says "invalid argument", so find the number that it means.
Result<bool> Launch::refuse(CUresult Code) {
  std::string Detail =
      "could not be launched with grid " + formatDim3(Run.Grid) + ", block " +
      formatDim3(Run.Block) + " and " + std::to_string(Run.SharedBytes) +
      " bytes of dynamic shared memory: " + Driver.describe(Code);
  auto Compare = [&](const std::string &What, uint64_t Asked, int Limit) {
    if (Asked > uint64_t(Limit))
      Detail += "\n" + What + " is " + std::to_string(Asked) +
                ", and the limit is " + std::to_string(Limit);
  };
  const struct {
    const char *What;
    uint32_t Asked;
    CUdevice_attribute Limit;
  } Sides[] = {{"grid x", Run.Grid.X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
               {"grid y", Run.Grid.Y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
               {"grid z", Run.Grid.Z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
               {"block x", Run.Block.X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
               {"block y", Run.Block.Y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
               {"block z", Run.Block.Z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z}};
  for (const auto &Side : Sides) {
    CUDA2IR_TRY_VALUE(Limit, Driver.attribute(Side.Limit));
    Compare(Side.What, Side.Asked, Limit);
  }
  CUDA2IR_TRY_VALUE(
      Threads,
      Driver.attribute(Kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  CUDA2IR_TRY_VALUE(
      Static, Driver.attribute(Kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  CUDA2IR_TRY_VALUE(
      MostShared,
      Driver.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  Compare("the number of threads in a block of this kernel",
          uint64_t(Run.Block.X) * Run.Block.Y * Run.Block.Z, Threads);
  Compare("shared memory in bytes, static and dynamic,",
          uint64_t(Static) + Run.SharedBytes, MostShared);
  return stop(Execution::Refused, Detail);
}

Status Launch::bindParameters() {
  // With room to spare, in case an old driver let wrong sizes past our check.
  ParameterBytes.assign(2 * MaxParameterBytes, '\0');
  char *Next = ParameterBytes.data();
  for (const RunParameter &Parameter : Run.Parameters) {
    Parameters.push_back(Next);
    std::ranges::copy(Parameter.Bytes, Next);
    for (const PointerPatch &Patch : Parameter.Pointers) {
      uint64_t Value = addressOf(Patch.Buffer) + Patch.Start;
      if (!Patch.Texture.empty()) {
        CUDA2IR_TRY_VALUE(Object,
                          Images.create(*parseTexture(Patch.Texture), Value));
        Value = Object;
      }
      storeBits(Next + Patch.Offset, 8, Value);
    }
    Next += Parameter.Bytes.size();
  }
  return success();
}

CUresult Launch::enqueue() {
  std::vector<CUlaunchAttribute> Attributes;
  if (Run.IsCooperative) {
    Attributes.push_back({CU_LAUNCH_ATTRIBUTE_COOPERATIVE});
    Attributes.back().value.cooperative = 1;
  }
  if (Run.Cluster) {
    Attributes.push_back({CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION});
    Attributes.back().value.clusterDim = {Run.Cluster->X, Run.Cluster->Y,
                                          Run.Cluster->Z};
  }
  if (!Attributes.empty()) {
    CUlaunchConfig Config = {Run.Grid.X,        Run.Grid.Y,
                             Run.Grid.Z,        Run.Block.X,
                             Run.Block.Y,       Run.Block.Z,
                             Run.SharedBytes,   nullptr,
                             Attributes.data(), unsigned(Attributes.size())};
    return Driver.cuLaunchKernelEx
               ? Driver.cuLaunchKernelEx(&Config, Kernel, Parameters.data(),
                                         nullptr)
               : CUDA_ERROR_NOT_SUPPORTED;
  }
  return Driver.cuLaunchKernel(
      Kernel, Run.Grid.X, Run.Grid.Y, Run.Grid.Z, Run.Block.X, Run.Block.Y,
      Run.Block.Z, Run.SharedBytes, nullptr, Parameters.data(), nullptr);
}

Result<bool> Launch::start() {
  // Beyond 48 KiB a kernel must opt in, and below it that does no harm.
  if (Run.SharedBytes)
    if (CUresult Code = Driver.cuFuncSetAttribute(
            Kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            std::min<uint32_t>(Run.SharedBytes, INT_MAX)))
      return refuse(Code);
  // So must one with clusters of over 8 blocks. A GPU with no clusters refuses
  // this, which does no harm.
  Driver.cuFuncSetAttribute(
      Kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);

  CUDA2IR_TRY(bindParameters());
  CUDA2IR_TRY(Shared.fill(unsetByte(IsPerturbed)));
  CUresult Code = enqueue();
  if (Code == CUDA_ERROR_OUT_OF_MEMORY ||
      Code == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
    CUDA2IR_TRY(Driver.check(Code, "cuLaunchKernel"));
  // After a fault every later call fails too; after a refused launch, none
  // does.
  if (CUresult Ended = Driver.SynchronizeContext())
    return stop(Ended == CUDA_ERROR_LAUNCH_TIMEOUT ? Execution::TimedOut
                                                   : Execution::Faulted,
                "stopped with " + Driver.describe(Ended));
  return Code == CUDA_SUCCESS ? true : refuse(Code);
}

Status Launch::download() {
  auto Copy = [&](std::string &Bytes, CUdeviceptr From) {
    return CUDA2IR_CALL(Driver, cuMemcpyDtoH, Bytes.data(), From, Bytes.size());
  };
  std::string Zone(GuardBytes, '\0');
  for (size_t I = 0; I < Run.Buffers.size(); ++I) {
    const BufferSpec &Buffer = Run.Buffers[I];
    CUDA2IR_TRY(
        Copy(Seen.Buffers.emplace_back(Buffer.bytes(), '\0'), addressOf(I)));
    if (!Buffer.Symbol.empty()) // A variable has no guard zones.
      continue;
    for (bool IsAfter : {false, true}) {
      CUDA2IR_TRY(Copy(Zone, guardOf(I, IsAfter)));
      std::string Pattern = guardPattern(I, IsAfter);
      uint64_t At = std::ranges::mismatch(Zone, Pattern).in1 - Zone.begin();
      if (At != GuardBytes)
        Seen.StrayWrites.push_back(
            {Buffer.Name, int64_t(guardOf(I, IsAfter) + At - addressOf(I))});
    }
  }
  Seen.Outcome = Execution::Completed;
  return success();
}

Status Launch::run(const std::string &Ptx, const std::string &Symbol,
                   const std::function<void(bool)> &OnKernel) {
  CUDA2IR_TRY(Driver.startContext());
  CUDA2IR_TRY_VALUE(Loaded, load(Ptx, Symbol));
  if (!Loaded)
    return success();
  CUDA2IR_TRY_VALUE(Fits, checkParameters());
  if (!Fits)
    return success();
  CUDA2IR_TRY(upload());
  CUDA2IR_TRY(Shared.load());
  OnKernel(true);
  CUDA2IR_TRY_VALUE(Ended, start());
  OnKernel(false);
  return Ended ? download() : success();
}

Status Launch::time(const std::function<void(bool)> &OnKernel) {
  // Each buffer that the kernel changed, and where a copy of its input is.
  std::vector<std::pair<size_t, CUdeviceptr>> Inputs;
  for (size_t I = 0; I < Run.Buffers.size(); ++I) {
    std::string Input = makeInput(Run.Buffers[I], Run.Seed);
    if (Input == Seen.Buffers[I])
      continue;
    CUdeviceptr Copy = 0;
    CUDA2IR_TRY(CUDA2IR_CALL(Driver, cuMemAlloc, &Copy, Input.size()));
    Allocations.push_back(Copy);
    CUDA2IR_TRY(
        CUDA2IR_CALL(Driver, cuMemcpyHtoD, Copy, Input.data(), Input.size()));
    Inputs.emplace_back(I, Copy);
  }
  auto Restore = [&]() -> Status {
    for (auto [Buffer, Copy] : Inputs)
      CUDA2IR_TRY(CUDA2IR_CALL(Driver, cuMemcpyDtoDAsync, addressOf(Buffer),
                               Copy, Run.Buffers[Buffer].bytes(), nullptr));
    return success();
  };
  auto Times = timeKernel(
      Driver,
      {Restore, [&] { return Driver.check(enqueue(), "cuLaunchKernel"); },
       [&] { OnKernel(true); }});
  if (CUresult Ended = Driver.SynchronizeContext()) {
    stop(Execution::Faulted,
         "stopped with " + Driver.describe(Ended) + " when repeated");
    return success();
  }
  OnKernel(false);
  CUDA2IR_TRY(Times);
  Seen.Microseconds = std::move(*Times);
  return success();
}

Status Launch::release() {
  CUDA2IR_TRY(Images.release());
  for (CUdeviceptr Allocation : Allocations)
    CUDA2IR_TRY(CUDA2IR_CALL(Driver, cuMemFree, Allocation));
  return Module ? CUDA2IR_CALL(Driver, cuModuleUnload, Module) : success();
}

bool poisonsProcess(const Execution &Seen) {
  return Seen.Outcome == Execution::Faulted ||
         Seen.Outcome == Execution::TimedOut ||
         Seen.Outcome == Execution::Unavailable;
}

Execution launchOnGpu(CudaDriver &Driver, Scrubber &Shared,
                      const std::string &Ptx, const std::string &Symbol,
                      const KernelRun &Run, bool IsTimed,
                      const std::function<void(bool)> &OnKernel,
                      bool IsPerturbed) {
  Launch One(Driver, Shared, Run, IsPerturbed);
  Status Done = One.run(Ptx, Symbol, OnKernel);
  if (Done && IsTimed && ranCleanly(One.Seen))
    Done = One.time(OnKernel);
  if (Done && !poisonsProcess(One.Seen))
    Done = One.release();
  if (!Done)
    return {Execution::Unavailable, "could not run: " + Done.failure().Message};
  return std::move(One.Seen);
}

} // namespace cuda2ir
