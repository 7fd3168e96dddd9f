#include "Backend/Backend.h"

#include "Backend/Optimizer.h"
#include "Backend/Parts/Parts.h"
#include "Backend/Stages.h"
#include "Backend/Steps.h"
#include "Kernel/DriverFunctions.h"
#include "Kernel/Metadata.h"
#include "Passes/Passes.h"
#include "Passes/Pipeline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cuda2ir {
namespace {

void removeUnused(Module &M) {
  ModuleAnalysisManager None;
  GlobalDCEPass().run(M, None);
}

/// LLVM numbers types that share a name as it meets them, unused ones too, and
/// which of those it meets depends on what was precompiled.
void renumberTypes(Module &M) {
  std::vector<std::pair<StructType *, std::string>> Named;
  for (StructType *T : M.getIdentifiedStructTypes())
    if (T->hasName()) {
      auto [Base, Suffix] = T->getName().rsplit('.');
      Named.emplace_back(
          T, !Suffix.empty() && all_of(Suffix, isDigit) ? Base : T->getName());
      T->setName("");
    }
  StringMap<unsigned> Counts;
  for (auto [T, Name] : Named) {
    if (unsigned Count = Counts[Name]++)
      Name += "." + std::to_string(Count);
    if (StructType *Unused = StructType::getTypeByName(M.getContext(), Name))
      Unused->setName("unused." + Name);
    T->setName(Name);
  }
}

/// In a library, other external functions can be selected too.
Status keepSelected(Module &M, ArrayRef<std::string> Selectors,
                    bool IsLibrary) {
  std::vector<KernelSignature> Kernels;
  for (const Function &F : M)
    if (isKernel(F) ||
        (IsLibrary && !F.isDeclaration() && !F.hasLocalLinkage()))
      Kernels.push_back(readSignature(F));
  StringSet<> Kept;
  for (const std::string &Selector : Selectors) {
    bool Found = false;
    for (const KernelSignature &Kernel : Kernels)
      if (selects(Selector, Kernel)) {
        Kept.insert(Kernel.Symbol);
        Found = true;
      }
    if (Found)
      continue;
    std::string Known;
    for (const KernelSignature &Kernel : Kernels)
      Known += "\n  " + Kernel.Name;
    return usageError((IsLibrary ? "no function '" : "no kernel '") + Selector +
                      "' in '" + M.getSourceFileName() + "', which has" +
                      (Known.empty() ? " none" : ":" + Known));
  }

  // What the kernels reach keeps its linkage, since the host may look it up.
  removeFromUsedLists(M, [](Constant *) { return true; });
  std::vector<std::pair<WeakVH, GlobalValue::LinkageTypes>> Hidden;
  for (GlobalValue &Global : M.global_values())
    if (!Global.isDeclaration() && !Global.hasAppendingLinkage() &&
        !Kept.contains(Global.getName())) {
      Hidden.emplace_back(&Global, Global.getLinkage());
      Global.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  for (const KernelSignature &Kernel : Kernels)
    if (Function *F = M.getFunction(Kernel.Symbol);
        Kept.contains(Kernel.Symbol) && F->isDiscardableIfUnused())
      appendToCompilerUsed(M, F);
  removeUnused(M);
  for (auto &[Global, Linkage] : Hidden)
    if (auto *F = dyn_cast_or_null<Function>(Global);
        F && IsLibrary && !isKernel(*F)) {
      F->setLinkage(GlobalValue::InternalLinkage);
      F->setComdat(nullptr);
    } else if (Global) {
      cast<GlobalValue>(Global)->setLinkage(Linkage);
    }
  return success();
}

void restrictKernelPointers(Module &M) {
  for (Function &F : M)
    for (Argument &Parameter : F.args())
      if (isKernel(F) && Parameter.getType()->isPointerTy() &&
          !Parameter.hasByValAttr())
        Parameter.addAttr(Attribute::NoAlias);
}

void retarget(Module &M, const Target &For) {
  for (Function &F : M)
    if (!F.isDeclaration()) {
      F.addFnAttr("target-cpu", For.Arch.name());
      F.addFnAttr("target-features",
                  "+ptx" + std::to_string(For.Ptx) + ",+" + For.Arch.name());
    }
}

std::string pipelineFor(Origin From, const CompileOptions &Options) {
  std::string Level = "default<O" + std::to_string(Options.optLevel()) + ">";
  // As in opt, --passes is the whole pipeline. A level beside it runs first.
  if (!Options.Passes.empty())
    return Options.OptLevel > 0u ? Level + "," + Options.Passes
                                 : Options.Passes;
  return From == Origin::Ir && Options.optLevel() == 0 &&
                 Options.PassPlugins.empty()
             ? "no-op-module"
             : Level;
}

/// Leaves the versions, and an empty kernel for them to be joined in.
void keepOnlyVersions(Module &M, ArrayRef<KernelVariant> Variants) {
  StringSet<> Versions, Kernels;
  for (const KernelVariant &Kernel : Variants) {
    Kernels.insert(Kernel.Symbol);
    for (size_t I = 0; I <= Kernel.How.Cases.size(); ++I)
      Versions.insert(Kernel.versionName(I));
  }
  removeFromUsedLists(M, [](Constant *Used) { return isa<Function>(Used); });
  for (Function &F : M) {
    if (F.isDeclaration() || Versions.contains(F.getName()))
      continue;
    F.setComdat(nullptr);
    if (!Kernels.contains(F.getName())) {
      F.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    F.deleteBody();
    ReturnInst::Create(M.getContext(),
                       BasicBlock::Create(M.getContext(), "", &F));
  }
  removeUnused(M);
}

} // namespace

Status finishModule(Module &M, Origin From, const CompileOptions &Options,
                    const Target &For, Diagnostics &Messages) {
  CUDA2IR_TRY(prepareModule(M, From, Options, For, Messages));
  return optimizeModule(M, From, Options, For, Messages);
}

Status prepareModule(Module &M, Origin From, const CompileOptions &Options,
                     const Target &For, Diagnostics &Messages) {
  MessageScope Scope(M.getContext(), Messages, Options.Remarks);
  MathOptions Math =
      From == Origin::Cuda ? Options.Math : floatModesOf(M, Options.Math);
  std::unique_ptr<TargetMachine> Machine =
      createTargetMachine(For, Options.optLevel(), Math.contracts());
  M.setTargetTriple(Machine->getTargetTriple());
  M.setDataLayout(Machine->createDataLayout());
  recordFloatModes(M, Math);
  if (Options.Relocatable)
    M.setModuleFlag(Module::Max, RelocatableFlag, 1);

  if (!Options.Kernels.empty())
    CUDA2IR_TRY(keepSelected(M, Options.Kernels, Options.Library));
  if (From == Origin::Cuda) {
    removeUnused(M);
    renumberTypes(M);
    lowerCuda(M);
  }
  CUDA2IR_TRY(specialize(M, Options, Messages));
  if (Options.Restrict)
    restrictKernelPointers(M);
  CUDA2IR_TRY(resolveMath(M, Math, For, Options.LinkLibdevice,
                          Options.Passes.empty() && Options.optLevel() > 1));
  for (Function &F : M) {
    // A user's IR has its flags already, where its passes left them.
    if (From == Origin::Cuda || Options.Math.Fast || Options.Math.Ftz ||
        Options.Math.PreciseDivision)
      applyFloatModes(F, Math);
    // Unoptimised IR reads better with libdevice out of line.
    if (Options.optLevel() == 0 && F.getName().starts_with("__nv_"))
      F.removeFnAttr(Attribute::AlwaysInline);
  }
  retarget(M, For);
  if (From == Origin::Cuda) {
    if (!Options.Passes.empty())
      CUDA2IR_TRY(runPipeline(M, *Machine, "always-inline", {}, Messages));
    removeUnused(M);
  }
  return success();
}

Status optimizeModule(Module &M, Origin From, const CompileOptions &Options,
                      const Target &For, Diagnostics &Messages,
                      ArrayRef<KernelVariant> Variants, bool OnlyVariants) {
  auto Optimize = [&](Module &Part, Diagnostics &Said) -> Status {
    MessageScope Scope(Part.getContext(), Said, Options.Remarks);
    std::unique_ptr<TargetMachine> Machine = createTargetMachine(
        For, Options.optLevel(), floatModesOf(Part, {}).contracts());
    std::vector<KernelVariant> Own;
    copy_if(Variants, std::back_inserter(Own), [&](const KernelVariant &Each) {
      return Part.getFunction(Each.Symbol);
    });
    for (const KernelVariant &Kernel : Own)
      addVersions(Part, Kernel);
    if (OnlyVariants)
      keepOnlyVersions(Part, Own);
    CUDA2IR_TRY(
        runPipeline(Part, *Machine, pipelineFor(From, Options), Options, Said));
    for (const KernelVariant &Kernel : Own)
      joinVersions(Part, Kernel);
    if (!Own.empty())
      removeUnused(Part);
    return success();
  };
  // A user's pass may want to see the whole module.
  Result<bool> IsDivided = false;
  if (!OnlyVariants && Options.optLevel() > 1 && Options.Passes.empty() &&
      Options.PassPlugins.empty() && !Options.DeviceDebug)
    IsDivided = optimizeInParts(M, Messages, Optimize);
  CUDA2IR_TRY(IsDivided);
  if (*IsDivided) {
    CUDA2IR_TRY(runPipeline(M, PipelineAfterParts));
    renumberTypes(M);
  } else {
    CUDA2IR_TRY(Optimize(M, Messages));
  }
  if (hasErrors(Messages))
    return diagnosedError();
  std::string Broken;
  raw_string_ostream Out(Broken);
  if (!verifyModule(M, &Out))
    return success();
  return Options.PassPlugins.empty()
             ? internalError("the IR does not verify: " + Broken)
             : inputError("the IR does not verify after the passes: " + Broken);
}

std::vector<const GlobalValue *> unresolvedSymbols(const Module &M) {
  std::vector<const GlobalValue *> Unresolved;
  for (const GlobalValue &Global : M.global_values()) {
    StringRef Name = Global.getName();
    const auto *F = dyn_cast<Function>(&Global);
    bool FromDriver = F && !F->hasFnAttribute(UserExternalAttribute) &&
                      (driver_functions::isDeviceRuntime(Name) ||
                       driver_functions::isLibrary(Name));
    bool DynamicShared = !F && Global.getAddressSpace() == 3;
    if (Global.isDeclaration() && Global.hasNUsesOrMore(1) && !FromDriver &&
        !DynamicShared && !Name.starts_with("llvm.") &&
        (F || Global.isConstantUsed() ||
         any_of(Global.users(), [](auto *U) { return !isa<Constant>(U); })))
      Unresolved.push_back(&Global);
  }
  return Unresolved;
}

} // namespace cuda2ir
