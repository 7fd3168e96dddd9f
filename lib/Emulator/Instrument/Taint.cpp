// Taint analysis of a kernel's inputs. A synthetic input can cause a false
// finding only if it reaches an address or a branch. One that the kernel merely
// computes with cannot.

#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Lowering/Lowering.h"
#include "Kernel/DriverFunctions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// The pointers from which an integer is computed. Inline PTX takes its shared
/// addresses as such integers.
SmallVector<const Value *> pointersBehind(const Value *Integer) {
  SmallVector<const Value *> Pointers;
  SmallSetVector<const Value *, 16> Parts;
  Parts.insert(Integer);
  for (size_t Next = 0; Next < Parts.size() && Next < 64; ++Next) {
    const auto *Part = dyn_cast<Operator>(Parts[Next]);
    if (!Part || !Part->getType()->isIntegerTy())
      continue;
    using I = Instruction;
    if (isa<PtrToIntOperator>(Part))
      Pointers.push_back(Part->getOperand(0));
    else if (is_contained<unsigned>(
                 {I::Trunc, I::ZExt, I::SExt, I::Add, I::Or, I::Xor, I::PHI},
                 Part->getOpcode()))
      Parts.insert_range(Part->operand_values());
  }
  return Pointers;
}

bool isAddress(const Value *V) {
  return V->getType()->isPointerTy() || !pointersBehind(V).empty();
}

/// Follows values forward. A pointer in the set points to tainted memory.
class Taint {
public:
  SetVector<const Value *> Tainted;

  /// Taints what U flows into. False if that may be an address or a branch.
  bool follow(const Use &U);

private:
  bool store(const Value *Pointer) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Pointer, Objects, nullptr, 0);
    SmallPtrSet<const Value *, 4> Seen;
    for (size_t Next = 0; Next < Objects.size(); ++Next) {
      const Value *Cast = Objects[Next];
      if (Operator::getOpcode(Cast) != Instruction::IntToPtr ||
          !Seen.insert(Cast).second)
        continue;
      for (const Value *Each : pointersBehind(cast<User>(Cast)->getOperand(0)))
        getUnderlyingObjects(Each, Objects, nullptr, 0);
    }
    Tainted.insert_range(Objects);
    return all_of(Objects, [](const Value *V) {
      if (Operator::getOpcode(V) == Instruction::IntToPtr)
        return isAddress(cast<User>(V)->getOperand(0));
      return isa<GlobalVariable, AllocaInst>(V) ||
             (isa<Argument>(V) && cast<Argument>(V)->getParent()->use_empty());
    });
  }
};

bool Taint::follow(const Use &U) {
  const User *To = U.getUser();
  bool IsPointer = isAddress(U);
  if (const auto *Store = dyn_cast<StoreInst>(To))
    return U.getOperandNo() == 1 ||
           (!IsPointer && store(Store->getPointerOperand()));
  if (const auto *Bulk = dyn_cast<MemIntrinsic>(To))
    return U.getOperandNo() == 0 ||
           (U.getOperandNo() == 1 && store(Bulk->getRawDest()));
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(To) && !store(To->getOperand(0)))
    return false;
  if (const auto *Call = dyn_cast<CallBase>(To)) {
    const Function *Callee = Call->getCalledFunction();
    if (Callee && !Callee->isIntrinsic() &&
        !Callee->getName().starts_with("__nv_") &&
        !Callee->getName().starts_with(RoutinePrefix))
      return Callee->getName() == driver_functions::Printf;
    for (const Value *Argument : Call->args())
      if (Argument->getType()->isPointerTy() && !store(Argument))
        return false;
  } else if (const auto *I = dyn_cast<Instruction>(To);
             I && I->isTerminator()) {
    return false;
  }
  if (!IsPointer && isAddress(To))
    return false;
  // Comparing two pointers does not depend on the tainted memory behind them.
  if (!IsPointer || !isa<ICmpInst>(To))
    Tainted.insert(To);
  return true;
}

} // namespace

bool reachesAddressOrBranch(const Function &Kernel,
                            const std::set<unsigned> &Parameters,
                            const std::set<std::string> &Variables) {
  Taint Flow;
  for (unsigned Index : Parameters)
    if (Index < Kernel.arg_size())
      Flow.Tainted.insert(Kernel.getArg(Index));
  for (const std::string &Symbol : Variables)
    if (const Value *Variable = Kernel.getParent()->getNamedValue(Symbol))
      Flow.Tainted.insert(Variable);
  for (size_t Next = 0; Next < Flow.Tainted.size(); ++Next)
    if (const Value *From = Flow.Tainted[Next];
        !all_of(From->uses(), [&](const Use &U) { return Flow.follow(U); }))
      return true;
  return false;
}

std::vector<const Instruction *>
stridedAccesses(const Function &Kernel, const std::set<unsigned> &Parameters) {
  // Each value that depends on a parameter, and whether through a product.
  SetVector<std::pair<const Value *, unsigned>> Reached;
  for (const Argument &Each : Kernel.args())
    if (Parameters.contains(Each.getArgNo()) && Each.getType()->isIntegerTy())
      Reached.insert({&Each, false});
  std::vector<const Instruction *> Found;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto [From, IsProduct] = Reached[Next];
    for (const User *U : From->users())
      if (const auto *I = cast<Instruction>(U); !I->mayReadOrWriteMemory())
        Reached.insert({I, IsProduct || I->getOpcode() == Instruction::Mul});
      else if (IsProduct && From->getType()->isPointerTy())
        Found.push_back(I);
  }
  return Found;
}

std::vector<const Instruction *>
scatteredWrites(const Function &Kernel, const std::set<unsigned> &Parameters) {
  SetVector<const Value *> Reached;
  for (const Instruction &I : instructions(Kernel))
    if (isa<LoadInst>(I) && I.getType()->isIntegerTy())
      if (const auto *Buffer =
              dyn_cast<Argument>(getUnderlyingObject(I.getOperand(0)));
          Buffer && Parameters.contains(Buffer->getArgNo()))
        Reached.insert(&I);
  std::vector<std::pair<const Instruction *, const Value *>> Writes;
  SmallPtrSet<const Value *, 4> Read;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Value *From = Reached[Next];
    for (const User *U : From->users())
      if (const auto *I = cast<Instruction>(U); !I->mayReadOrWriteMemory())
        Reached.insert(I);
      else if (isa<LoadInst>(I))
        Read.insert(getUnderlyingObject(From));
      else if (From->getType()->isPointerTy())
        Writes.emplace_back(I, getUnderlyingObject(From));
  }
  std::vector<const Instruction *> Found;
  for (auto [Write, Buffer] : Writes)
    if (!Read.contains(Buffer))
      Found.push_back(Write);
  return Found;
}

} // namespace cuda2ir::emulator
