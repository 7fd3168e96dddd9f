// Copies a kernel for each of its versions, and tells each copy what it may
// assume and how it is to be optimised.

#include "Passes/Variants/Variants.h"

#include "Kernel/DriverFunctions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir {
namespace {

struct Version {
  SmallVector<Function *> Functions; ///< The kernel comes first.
  /// Whether it can run no code but these functions and the driver's.
  bool IsClosed = true;
};

Version copyWithCallees(Function &Kernel, const std::string &Name) {
  Version Made;
  DenseMap<Function *, Function *> Copies;
  auto Copy = [&](Function &F) {
    ValueToValueMapTy Map;
    Function *New = Made.Functions.emplace_back(CloneFunction(&F, Map));
    New->addFnAttr(VersionAttribute);
    New->setComdat(nullptr);
    New->setVisibility(GlobalValue::DefaultVisibility);
    New->setLinkage(GlobalValue::InternalLinkage);
    return New;
  };
  Copy(Kernel)->setName(Name);
  Made.Functions[0]->setLinkage(GlobalValue::ExternalLinkage);
  for (size_t Next = 0; Next < Made.Functions.size(); ++Next)
    for (Instruction &I : instructions(*Made.Functions[Next])) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || Call->isInlineAsm())
        continue;
      Function *Callee = Call->getCalledFunction();
      if (!Callee || Callee->isInterposable()) {
        Made.IsClosed = false;
      } else if (Callee->isDeclaration()) {
        Made.IsClosed &= Callee->isIntrinsic() ||
                         driver_functions::isLibrary(Callee->getName());
      } else {
        if (!Copies.contains(Callee))
          Copies[Callee] = Copy(*Callee);
        Call->setCalledFunction(Copies[Callee]);
      }
    }
  return Made;
}

/// A block runs one version of one kernel, so the versions share these copies.
void copySharedVariables(Module &M, ArrayRef<Version> Versions) {
  ValueToValueMapTy Map;
  SmallVector<GlobalVariable *> Copies;
  for (GlobalVariable *Old :
       SmallVector<GlobalVariable *>(make_pointer_range(M.globals()))) {
    if (Old->getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED ||
        Old->isDeclaration())
      continue;
    auto *New = new GlobalVariable(
        M, Old->getValueType(), Old->isConstant(), GlobalValue::InternalLinkage,
        Old->getInitializer(), Old->getName() + "_variant", nullptr,
        GlobalValue::NotThreadLocal, Old->getAddressSpace(),
        Old->isExternallyInitialized());
    New->setAlignment(Old->getAlign());
    New->setUnnamedAddr(Old->getUnnamedAddr());
    Map[Old] = Copies.emplace_back(New);
  }
  ValueMapper Mapper(Map, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
  for (const Version &Each : Versions)
    for (Function *F : Each.Functions)
      for (Instruction &I : instructions(*F))
        for (Use &Operand : I.operands())
          if (auto *Old = dyn_cast<Constant>(Operand))
            Operand.set(Mapper.mapConstant(*Old));
  // Otherwise the next kernel would copy these too.
  for (GlobalVariable *Copy : Copies)
    if (Copy->use_empty())
      Copy->eraseFromParent();
}

void applySettings(const Version &To, const Variant &How) {
  for (Function *F : To.Functions) {
    if (How.Unroll)
      F->addFnAttr(UnrollAttribute, std::to_string(How.Unroll));
    if (!How.LoopPasses)
      F->addFnAttr(NoLoopPassesAttribute);
    if (How.InlineAll && F != To.Functions[0] && !F->hasOptNone()) {
      F->removeFnAttr(Attribute::NoInline);
      F->addFnAttr(Attribute::AlwaysInline);
    }
  }
}

void assumeCase(Function &F, const LaunchCase &Case,
                const KernelVariant &Kernel) {
  IRBuilder<> B(F.getContext());
  B.SetInsertPointPastAllocas(&F);
  for (const auto &[Name, Number] : Case.Arguments) {
    const ArgumentPart &Part = Kernel.part(Name);
    Argument *Parameter = F.getArg(Part.Parameter);
    Value *Bits = B.getIntN(8 * Part.Size, Part.bitsOf(Number));
    if (!Parameter->hasByValAttr()) {
      Parameter->replaceAllUsesWith(
          B.CreateTruncOrBitCast(Bits, Parameter->getType()));
      continue;
    }
    // The optimiser forwards the store to the member's loads, and drops it.
    B.CreateAlignedStore(
        Bits, B.CreateInBoundsPtrAdd(Parameter, B.getInt64(Part.Offset)),
        commonAlignment(Parameter->getParamAlign().valueOrOne(), Part.Offset));
  }
  for (const std::string &Name : Case.Aligned)
    F.addParamAttr(Kernel.part(Name).Parameter,
                   Attribute::getWithAlignment(F.getContext(),
                                               Align(LaunchCase::Alignment)));
  for (auto [Name, Shape] :
       {std::pair("nvvm.reqntid", Case.Block), {"cuda2ir.grid", Case.Grid}})
    if (Shape)
      F.addFnAttr(
          Name,
          formatv("{0},{1},{2}", (*Shape)[0], (*Shape)[1], (*Shape)[2]).str());
  foldGeometryOf(F);
}

} // namespace

const ArgumentPart &KernelVariant::part(const std::string &Name) const {
  auto Found = std::ranges::find(Parts, Name, &ArgumentPart::Name);
  assert(Found != Parts.end() && "a case names only known arguments");
  return *Found;
}

void addVersions(Module &M, const KernelVariant &Kernel) {
  const std::vector<LaunchCase> &Cases = Kernel.How.Cases;
  SmallVector<Version> Versions;
  for (size_t I = 0; I <= Cases.size(); ++I)
    Versions.push_back(
        copyWithCallees(*M.getFunction(Kernel.Symbol), Kernel.versionName(I)));
  if (Versions[0].IsClosed)
    copySharedVariables(M, Versions);
  if (Cases.empty()) {
    applySettings(Versions[0], Kernel.How);
    Versions[0].Functions[0]->addFnAttr(VersionAttribute, Kernel.Symbol);
  }
  for (auto [Each, Case] : zip(Versions, Cases)) {
    applySettings(Each, Kernel.How);
    assumeCase(*Each.Functions[0], Case, Kernel);
  }
}

} // namespace cuda2ir
