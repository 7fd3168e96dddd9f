// NVPTX knows that a kernel's parameters point to global memory, but not that a
// pointer read from memory does. The host can only store global addresses, even
// of a `__constant__` variable. So if no other kind of address can reach memory
// anywhere in the program, every pointer that does not visibly come from one is
// global.

#include "Kernel/DriverFunctions.h"
#include "Kernel/Metadata.h"
#include "Passes/Analysis/AddressSpaces.h"
#include "Passes/Passes.h"
#include "Ptx/Effects.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include "Support/Assert.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {
namespace {

bool isGenericPointer(const Value &V) {
  return V.getType()->isPtrOrPtrVectorTy() &&
         V.getType()->getPointerAddressSpace() == ADDRESS_SPACE_GENERIC;
}

/// The driver's functions keep no address, and return only global ones.
bool isHarmless(const Function &F) {
  return F.isDeclaration() && driver_functions::isLibrary(F.getName());
}

/// Whether PTX may make a generic address of its own.
bool makesAddress(StringRef Ptx, ptx::Syntax Form) {
  return any_of(ptx::parse(Ptx, Form), [](const ptx::Statement &S) {
    // The cache hint makes no address. Dropping it here would change output.
    return effectsOf(S) & (ptx::MakesAddress | ptx::Calls) ||
           S.has("L1::no_allocate");
  });
}

/// Whether the only mentions of an argument are as `[$N]` or `[$N + offset]`.
bool isOnlyAddressed(const CallBase &Call, unsigned Argument) {
  const auto *Asm = cast<InlineAsm>(Call.getCalledOperand());
  unsigned Number = Argument;
  for (const InlineAsm::ConstraintInfo &Operand : Asm->ParseConstraints()) {
    if (Operand.isIndirect || Operand.hasMatchingInput())
      return false;
    Number += Operand.Type == InlineAsm::isOutput;
  }
  for (const ptx::Statement &S :
       ptx::parse(Asm->getAsmString(), ptx::Syntax::Template)) {
    assert(S.Kind != ptx::Statement::Unknown && "makesAddress refuses that");
    for (const ptx::Operand &Operand : S.Operands)
      for (const ptx::Term &Term :
           drop_begin(Operand.Terms,
                      Operand.Text.starts_with('[') && !Operand.Terms.empty()))
        if (Term.templateOperand() == Number)
          return false;
  }
  return true;
}

/// Follows every generic address of shared, local, constant or parameter memory
/// through pointers, integers and calls.
class OtherAddresses {
public:
  /// False if one may reach memory, or code that we cannot see.
  bool follow(Module &M) {
    if (makesAddress(M.getModuleInlineAsm(), ptx::Syntax::Module))
      return false;
    for (GlobalVariable &Global : M.globals())
      if (Global.getAddressSpace() > ADDRESS_SPACE_GLOBAL)
        Found.insert(&Global);
    for (Function &F : M) {
      for (Argument &Parameter : F.args())
        if (Parameter.hasByValAttr())
          Found.insert(&Parameter);
      for (Instruction &I : instructions(F))
        if (!collect(I))
          return false;
    }
    for (size_t Next = 0; Next < Found.size(); ++Next)
      for (Use &U : Found[Next]->uses())
        if (!followUse(U))
          return false;
    return true;
  }

  bool contains(Value *V) const { return Found.contains(V); }

private:
  SetVector<Value *> Found;

  static bool castsToGeneric(const Value &V) {
    const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&V);
    return Cast && Cast->getSrcAddressSpace() > ADDRESS_SPACE_GLOBAL;
  }

  /// An offset may be made an address without naming any variable.
  void collectConstant(Value *V) {
    if (!isa<ConstantExpr, ConstantAggregate>(V))
      return;
    if (castsToGeneric(*V))
      Found.insert(V);
    for (Value *Operand : cast<User>(V)->operands())
      collectConstant(Operand);
  }

  bool collect(Instruction &I) {
    for (Value *Operand : I.operands())
      collectConstant(Operand);
    if (isa<AllocaInst>(I) || castsToGeneric(I))
      Found.insert(&I);
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return true;
    if (auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      return !makesAddress(Asm->getAsmString(), ptx::Syntax::Template);
    Function *Callee = Call->getCalledFunction();
    if (!Callee)
      return false;
    if (Callee->isIntrinsic() && isGenericPointer(I))
      Found.insert(&I);
    return !Callee->isDeclaration() || Callee->isIntrinsic() ||
           isHarmless(*Callee);
  }

  bool followArgument(CallBase &Call, unsigned Index) {
    if (Call.isInlineAsm())
      return isOnlyAddressed(Call, Index);
    Function &Callee = *Call.getCalledFunction();
    if (Call.isByValArgument(Index) || isHarmless(Callee))
      return true;
    if (!Callee.isIntrinsic()) {
      if (Index >= Callee.arg_size())
        return false;
      Found.insert(Callee.getArg(Index));
      return true;
    }
    if (Call.getArgOperand(Index)->getType()->isPointerTy() &&
        Call.doesNotCapture(Index))
      return true;
    Found.insert(&Call);
    return Call.onlyReadsMemory();
  }

  bool followUse(Use &U) {
    User *By = U.getUser();
    // An offset into another space is no generic address until it is cast.
    if (U->getType()->isPointerTy() && !isGenericPointer(*U.get()) &&
        isa<Instruction>(By))
      return true;
    if (auto *Global = dyn_cast<GlobalValue>(By))
      return Global->getName().starts_with("llvm.");
    if (isa<LoadInst, ICmpInst, SwitchInst, BranchInst>(By))
      return true;
    if (isa<StoreInst>(By))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex();
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(By))
      return U.getOperandNo() == 0;
    if (auto *Call = dyn_cast<CallBase>(By))
      return Call->isArgOperand(&U) &&
             followArgument(*Call, Call->getArgOperandNo(&U));
    if (auto *Return = dyn_cast<ReturnInst>(By)) {
      for (User *Caller : Return->getFunction()->users())
        if (isa<CallBase>(Caller))
          Found.insert(Caller);
      return true;
    }
    // An index could carry a global pointer over into another space.
    if (isa<GEPOperator>(By) && U.getOperandNo() > 0 && isGenericPointer(*By))
      return false;
    Found.insert(By);
    return true;
  }
};

/// Code that is linked to this module later may call these with any address.
SetVector<Function *> reachableFromOutside(Module &M) {
  SetVector<Function *> Reached;
  for (Function &F : M)
    if (!isKernel(F) && (!F.hasLocalLinkage() || F.hasAddressTaken()))
      Reached.insert(&F);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (Instruction &I : instructions(*Reached[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Reached.insert(Call->getCalledFunction());
  return Reached;
}

bool isAccessed(Value *Pointer) {
  SmallSetVector<Value *, 16> Derived;
  Derived.insert(Pointer);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (User *U : Derived[Next]->users()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U))
        Derived.insert(U);
      else if (getLoadStorePointerOperand(U) == Derived[Next] ||
               isa<AtomicRMWInst, AtomicCmpXchgInst>(U))
        return true;
    }
  return false;
}

} // namespace

bool inferGlobalPointers(Module &M) {
  OtherAddresses Others;
  if (M.getModuleFlag(RelocatableFlag) || M.getNamedMetadata(PartMark) ||
      !Others.follow(M))
    return false;
  SetVector<Function *> Open = reachableFromOutside(M);
  SmallVector<Value *> Roots;
  auto Consider = [&](Value &V) {
    if (V.getType()->isPointerTy() && isGenericPointer(V) &&
        !Others.contains(&V) && isAccessed(&V))
      Roots.push_back(&V);
  };
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasOptNone() || Open.contains(&F))
      continue;
    if (!isKernel(F))
      for (Argument &Parameter : F.args())
        Consider(Parameter);
    for (Instruction &I : instructions(F))
      if (isa<LoadInst, IntToPtrInst, ExtractValueInst, ExtractElementInst,
              CallInst>(I))
        Consider(I);
  }
  for (Value *Pointer : Roots)
    markSpace(*Pointer, ADDRESS_SPACE_GLOBAL);
  return !Roots.empty();
}

} // namespace cuda2ir
