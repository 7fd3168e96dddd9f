#include "Inject/Library/Replay.h"

#include <algorithm>

namespace cuda2ir {

static Status findOurKernel(const CudaDriver &Driver, ContextState &Context,
                            const ProgramModule &Unit,
                            const ProgramKernel &Kernel, CUfunction Original,
                            ReplayPlan &Plan) {
  if (!Context.Helpers) {
    CUDA2IR_TRY_VALUE(Helpers, HelperKernels::load(Driver));
    Context.Helpers = Helpers;
  }
  if (!Context.Modules.contains(&Unit)) {
    CUmodule Module = nullptr;
    Status Loaded = Driver.check(
        Driver.cuModuleLoadData(&Module, Unit.Ptx.c_str()), "loading our PTX");
    Context.Modules.emplace(&Unit, Loaded ? Result<CUmodule>(Module)
                                          : Result<CUmodule>(Loaded.failure()));
  }
  CUDA2IR_TRY_VALUE(Module, Context.Modules.at(&Unit));
  CUDA2IR_TRY_CALL(Driver, cuModuleGetFunction, &Plan.Ours, Module,
                   Kernel.Symbol.c_str());
  for (CUfunction_attribute Which :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED})
    // If one that matters is refused, the launch will say so.
    if (int Value = 0;
        Driver.cuFuncGetAttribute(&Value, Which, Original) == CUDA_SUCCESS) {
      Driver.cuFuncSetAttribute(Plan.Ours, Which, Value);
      Plan.Trial.Settings.push_back({Which, Value});
    }
  return success();
}

static bool takesParameters(const CudaDriver &Driver, CUfunction Function,
                            const ProgramKernel &Kernel) {
  size_t Index = 0, Offset = 0, Size = 0;
  for (;
       Driver.GetParameterInfo(Function, Index, &Offset, &Size) == CUDA_SUCCESS;
       ++Index)
    if (Index >= Kernel.Parameters.size() ||
        Size != Kernel.Parameters[Index].Size)
      return false;
  return Index == Kernel.Parameters.size();
}

Status checkParameters(const CudaDriver &Driver, const SeenLaunch &Launch,
                       CUfunction Function, const ProgramKernel &Kernel) {
  if (!Launch.Arguments && !Kernel.Parameters.empty())
    return unavailable("its arguments are passed as one packed buffer");
  if (!takesParameters(Driver, Function, Kernel))
    return unavailable("the program's kernel takes other parameters than ours; "
                       "was it built with the same flags?");
  return success();
}

static bool isDriverMemory(const CudaDriver &Driver, CUdeviceptr Address) {
  unsigned Type = 0;
  return Driver.cuPointerGetAttribute(&Type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      Address) == CUDA_SUCCESS;
}

static bool isManaged(const CudaDriver &Driver, CUdeviceptr Address) {
  unsigned Managed = 0;
  Driver.cuPointerGetAttribute(&Managed, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                               Address);
  return Managed;
}

/// All of the module's variables are saved, since the original may write one
/// that our kernel wrongly leaves alone.
static Status addVariables(const CudaDriver &Driver, CUmodule Ours,
                           const ProgramModule &Unit,
                           const ProgramKernel &Kernel, CUfunction Original,
                           ReplayPlan &Plan) {
  CUmodule Theirs = nullptr;
  CUDA2IR_TRY_CALL(Driver, cuFuncGetModule, &Theirs, Original);
  for (const ProgramVariable &Variable : Unit.Variables) {
    std::string Name = comparableName(Variable.Symbol);
    CUdeviceptr Address = 0, OurAddress = 0;
    size_t Size = 0, OurSize = 0;
    auto Find = [&](const std::string &Symbol) {
      return Driver.cuModuleGetGlobal(&Address, &Size, Theirs,
                                      Symbol.c_str()) == CUDA_SUCCESS;
    };
    bool Found =
        (Find(Variable.Symbol) || Find(Name)) && !isManaged(Driver, Address);
    if (Found) {
      Plan.Trial.Variables.push_back(
          {size_t(&Variable - Unit.Variables.data()), Address, Size});
      Plan.Regions[Address] = Size;
      Plan.Types[Address] = {Name, Variable.Element};
    }
    if (!std::ranges::count(Kernel.Variables, Variable.Symbol))
      continue;
    if (!Found ||
        Driver.cuModuleGetGlobal(&OurAddress, &OurSize, Ours,
                                 Variable.Symbol.c_str()) != CUDA_SUCCESS ||
        OurSize != Size)
      return unavailable("the variable '" + Name +
                         "' is managed, or the program has none of that name "
                         "and size");
    Plan.Variables.push_back({Address, OurAddress, Size});
  }
  return success();
}

static Status addArgument(const CudaDriver &Driver,
                          const ProgramParameter &Parameter, const char *Bytes,
                          ReplayPlan &Plan) {
  auto Untracked = [](const std::string &What) {
    return unavailable(What + " points to memory that is not tracked, such as "
                              "host or mapped memory");
  };
  for (const ProgramPointer &Pointer : Parameter.Pointers) {
    CUdeviceptr Address = loadBits(Bytes + Pointer.Offset, 8);
    if (!Address)
      continue;
    auto Region = regionAt(Plan.Regions, Address);
    if (Region == Plan.Regions.end()) {
      // The end of a range is harmless, unless other memory begins there.
      if (regionAt(Plan.Regions, Address - 1) != Plan.Regions.end() &&
          !isDriverMemory(Driver, Address))
        continue;
      return Untracked("'" + Pointer.Name + "'");
    }
    if (std::ranges::count(Plan.Variables, Region->first,
                           &ReplayPlan::Variable::Original))
      return unavailable("'" + Pointer.Name +
                         "' points into a variable that the kernel also names");
    auto [Entry, IsNew] =
        Plan.Types.insert({Address, {Pointer.Name, Pointer.Pointee}});
    if (!IsNew && Entry->second.Element != Pointer.Pointee)
      Entry->second.Element = {};
  }
  // An address may also travel as an integer, or in a union.
  for (uint64_t At = 0; At + 8 <= Parameter.Size; At += 8) {
    CUdeviceptr Word = loadBits(Bytes + At, 8);
    if (Word && regionAt(Plan.Regions, Word) == Plan.Regions.end() &&
        isDriverMemory(Driver, Word))
      return Untracked("an argument");
  }
  return success();
}

Result<ReplayPlan> planReplay(const CudaDriver &Driver, ContextState &Context,
                              const ProgramModule &Unit,
                              const ProgramKernel &Kernel,
                              const SeenLaunch &Launch, uint64_t MaxBytes) {
  CUDA2IR_TRY(checkParameters(Driver, Launch, Launch.Original, Kernel));
  ReplayPlan Plan;
  CUDA2IR_TRY(
      findOurKernel(Driver, Context, Unit, Kernel, Launch.Original, Plan));
  CUDA2IR_TRY(checkParameters(Driver, Launch, Plan.Ours, Kernel));
  Plan.Regions = Context.Allocations;
  CUDA2IR_TRY(addVariables(Driver, *Context.Modules.at(&Unit), Unit, Kernel,
                           Launch.Original, Plan));
  for (size_t I = 0; I < Kernel.Parameters.size(); ++I)
    CUDA2IR_TRY(addArgument(Driver, Kernel.Parameters[I],
                            static_cast<const char *>(Launch.Arguments[I]),
                            Plan));
  uint64_t Bytes = 0;
  for (auto [Address, Size] : Plan.Regions)
    Bytes += Size;
  if (Bytes > MaxBytes)
    return unavailable("the program holds " +
                       std::to_string((Bytes + (1 << 20) - 1) >> 20) +
                       " MiB of device memory, and --memory-limit is " +
                       std::to_string(MaxBytes >> 20));
  Plan.Trial.Config = Launch.Config;
  Plan.Trial.Attributes = Launch.Attributes;
  for (size_t I = 0; I < Kernel.Parameters.size(); ++I)
    Plan.Trial.Arguments.emplace_back(
        static_cast<const char *>(Launch.Arguments[I]),
        Kernel.Parameters[I].Size);
  return Plan;
}

} // namespace cuda2ir
