// What a module says about its kernels and symbols, in an older form. Before
// release 20 a kernel is marked in `!nvvm.annotations`, and its limits stand
// there until release 21.

#include "Backend/Export/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

struct Limit {
  const char *Attribute;
  const char *Annotation; ///< With an axis after it, if HasAxes.
  bool HasAxes;
  unsigned Since; ///< libNVVM has them all.
};

constexpr Limit Limits[] = {
    {"nvvm.maxntid", "maxntid", true, 14},
    {"nvvm.reqntid", "reqntid", true, 14},
    {"nvvm.minctasm", "minctasm", false, 14},
    {"nvvm.maxnreg", "maxnreg", false, 14},
    {"nvvm.maxclusterrank", "maxclusterrank", false, 18},
    {"nvvm.cluster_dim", "cluster_dim_", true, 20}};

Metadata *number(LLVMContext &Context, unsigned Value) {
  return ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(Context), Value));
}

void annotate(Function &F, const Twine &Key, Metadata *Value) {
  LLVMContext &Context = F.getContext();
  F.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(
          MDNode::get(Context, {ConstantAsMetadata::get(&F),
                                MDString::get(Context, Key.str()), Value}));
}

Status annotateLimits(Function &F, const IrDialect &To) {
  for (const Limit &Each : Limits) {
    if (!F.hasFnAttribute(Each.Attribute))
      continue;
    if (To.Release < Each.Since && !To.isNvvm())
      return inexpressible(To, "'" + Twine(Each.Attribute) + "'", F);
    StringRef Name = Each.Annotation;
    if (To.isNvvm() && Name == "maxclusterrank")
      Name = "cluster_max_blocks";
    char Axis = 'x';
    for (StringRef Part :
         split(F.getFnAttribute(Each.Attribute).getValueAsString(), ','))
      if (unsigned Value = 0; to_integer(Part, Value))
        annotate(F, Name + std::string(Each.HasAxes, Axis++),
                 number(F.getContext(), Value));
    F.removeFnAttr(Each.Attribute);
  }
  return success();
}

Status annotateGridConstants(Function &F, const IrDialect &To) {
  static constexpr StringLiteral Name = "nvvm.grid_constant";
  SmallVector<Metadata *> Numbers;
  for (Argument &Parameter : F.args()) {
    if (!F.getAttributes().hasParamAttr(Parameter.getArgNo(), Name))
      continue;
    F.removeParamAttr(Parameter.getArgNo(), Name);
    if (To.Release >= 19 || To.isNvvm())
      Numbers.push_back(number(F.getContext(), Parameter.getArgNo() + 1));
    else if (PointerMayBeCaptured(&Parameter, /*ReturnCaptures=*/true,
                                  /*MaxUsesToExplore=*/UINT_MAX))
      return inexpressible(To, "the address of a __grid_constant__", F);
  }
  if (!Numbers.empty())
    annotate(F, "grid_constant", MDNode::get(F.getContext(), Numbers));
  return success();
}

Status adaptFunction(Function &F, const IrDialect &To) {
  for (StringRef Name : {"nvvm.blocksareclusters", "cuda2ir.local_maxnreg"})
    if (F.hasFnAttribute(Name))
      return inexpressible(To, "'" + Name + "'", F);
  for (Instruction &I : instructions(F)) {
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && !Slot->isStaticAlloca() && To.Release < 19 && !To.isNvvm())
      return inexpressible(To, "alloca of a size that varies", F);
    // Its llc crashes on these.
    if (auto *Call = dyn_cast<CallBase>(&I); Call && To.Release == 15 &&
                                             Call->isIndirectCall() &&
                                             Call->hasByValArgument())
      return inexpressible(To, "an indirect call with a struct by value", F);
    if (isa<VAArgInst, InvokeInst, CallBrInst, IndirectBrInst>(I))
      return inexpressible(To, "'" + Twine(I.getOpcodeName()) + "'", F);
  }
  if (To.Release < 20 && F.getCallingConv() == CallingConv::PTX_Kernel) {
    F.setCallingConv(CallingConv::C);
    annotate(F, "kernel", number(F.getContext(), 1));
  }
  if (To.Release < 21)
    CUDA2IR_TRY(annotateLimits(F, To));
  return annotateGridConstants(F, To);
}

/// The flags that stay are those whose way of merging the consumer knows.
void keepKnownFlags(Module &M, const IrDialect &To) {
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  if (Flags.empty() || To.Release >= 15)
    return;
  M.eraseNamedMetadata(M.getModuleFlagsMetadata());
  for (const Module::ModuleFlagEntry &Each : Flags)
    if (Each.Behavior != Module::Min)
      M.addModuleFlag(Each.Behavior, Each.Key->getString(), Each.Val);
}

} // namespace

Status adaptSymbols(Module &M, const IrDialect &To) {
  for (Function &F : make_early_inc_range(M))
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
    else
      CUDA2IR_TRY(adaptFunction(F, To));
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    if (!Alias.isDiscardableIfUnused())
      return inexpressible(To, "an alias", Alias);
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  // Older back ends can write an address with an offset only inside an
  // aggregate.
  for (GlobalVariable &Global : M.globals())
    if (Global.hasInitializer() && isa<ConstantExpr>(Global.getInitializer()))
      Global.replaceInitializer(ConstantArray::get(
          ArrayType::get(Global.getValueType(), 1), Global.getInitializer()));
  unsigned Renamed = 0;
  for (GlobalValue &Global : M.global_values())
    if (Global.hasLocalLinkage()) {
      // NVVM IR allows only the names that PTX does.
      std::string Name = Global.getName().str();
      std::ranges::replace_if(
          Name, [](char C) { return !isAlnum(C) && C != '$'; }, '_');
      if (Name == Global.getName() && Global.hasName())
        continue;
      do
        Name += "_" + std::to_string(Renamed++);
      while (M.getNamedValue(Name));
      Global.setName(Name);
    }
  keepKnownFlags(M, To);
  if (NamedMDNode *Versions = M.getNamedMetadata("nvvmir.version"))
    M.eraseNamedMetadata(Versions);
  if (LLVMContext &Context = M.getContext(); To.isNvvm())
    M.getOrInsertNamedMetadata("nvvmir.version")
        ->addOperand(
            MDNode::get(Context, {number(Context, 2), number(Context, 0),
                                  number(Context, 3), number(Context, 1)}));
  return success();
}

} // namespace cuda2ir::exporting
