// Follows one thread through the kernel with exact integers, for as long as its
// branches are certain. Each loop is entered once.

#include "Kernel/IndexOverflow.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace cuda2ir {
namespace {

class ThreadWalk {
public:
  ThreadWalk(const Function &Kernel, const LaunchSite &Site, Sides Block,
             Sides Thread)
      : Kernel(Kernel), Site(Site), Block(Block), Thread(Thread) {}

  std::optional<IndexOverflow> run() {
    for (auto [Parameter, Given] : zip(Kernel.args(), Site.Arguments))
      if (int64_t Number; Parameter.getType()->isIntegerTy() &&
                          !StringRef(Given.Value).getAsInteger(10, Number))
        set(Parameter, Number);
    SmallPtrSet<const BasicBlock *, 16> Seen;
    const BasicBlock *From = nullptr, *At = &Kernel.getEntryBlock();
    while (At && Seen.insert(At).second) {
      for (const Instruction &I : *At) {
        if (const Value *Address = isa<AtomicRMWInst>(I)
                                       ? I.getOperand(0)
                                       : getLoadStorePointerOperand(&I);
            Overflows.contains(Address))
          return Overflows.lookup(Address);
        step(I, From);
      }
      From = std::exchange(At, successorOf(*At));
    }
    return std::nullopt;
  }

private:
  void set(const Value &V, uint64_t Number) {
    Values[&V] = ConstantInt::get(
        V.getType(),
        APInt(64, Number).zextOrTrunc(V.getType()->getIntegerBitWidth()));
  }
  ConstantInt *valueOf(Value *V) const {
    return dyn_cast_or_null<ConstantInt>(isa<Constant>(V) ? V
                                                          : Values.lookup(V));
  }

  const BasicBlock *successorOf(const BasicBlock &From) const {
    const auto *Branch = dyn_cast<BranchInst>(From.getTerminator());
    if (!Branch || Branch->isUnconditional())
      return Branch ? Branch->getSuccessor(0) : nullptr;
    const ConstantInt *Taken = valueOf(Branch->getCondition());
    return Taken ? Branch->getSuccessor(Taken->isZero()) : nullptr;
  }

  void readRegister(const Instruction &I, StringRef Name) {
    auto [Register, Letter] = Name.split('.');
    size_t Axis = Letter.size() == 1 ? StringRef("xyz").find(Letter) : 3;
    if (Axis > 2)
      return;
    if (Register == "tid" || Register == "ntid")
      set(I, Register == "tid" ? Thread[Axis] : Block[Axis]);
    else if (auto Side = Site.Grid.Known[Axis];
             Side && (Register == "ctaid" || Register == "nctaid"))
      set(I, *Side - (Register == "ctaid"));
  }

  /// Notes a sum or a product of positive numbers that leaves 32 bits.
  void checkArithmetic(const Instruction &I, const APInt &A, const APInt &B) {
    unsigned Opcode = I.getOpcode();
    if (!I.getType()->isIntegerTy(32) || A.isNegative() || B.isNegative() ||
        !is_contained({Instruction::Add, Instruction::Mul, Instruction::Shl},
                      Opcode))
      return;
    uint64_t Left = A.getZExtValue(), Right = B.getZExtValue();
    uint64_t Exact = Opcode == Instruction::Add   ? Left + Right
                     : Opcode == Instruction::Mul ? Left * Right
                                                  : Left << (Right & 31);
    if (Exact > INT32_MAX)
      Large[&I] = Exact;
  }

  /// A number that wrapped does harm once it is widened into an address. After
  /// a mask or a remainder, as in a hash, it was meant to wrap.
  void propagate(const Instruction &I) {
    bool Passes = isa<GetElementPtrInst, CastInst, PHINode>(I) ||
                  is_contained({Instruction::Add, Instruction::Mul,
                                Instruction::Shl, Instruction::Or},
                               I.getOpcode());
    if (!Passes || isa<TruncInst>(I))
      return;
    for (const Value *Operand : I.operands()) {
      if (Overflows.contains(Operand))
        Overflows[&I] = Overflows.lookup(Operand);
      uint64_t Exact = Large.lookup(Operand);
      // LLVM marks a zero extension `nneg` if the source had a signed one.
      bool IsSigned = !isa<ZExtInst>(I) || I.hasNonNeg();
      if (Exact && I.getType()->isIntegerTy(32))
        Large[&I] = std::max(Large.lookup(&I), Exact);
      else if (Exact && (IsSigned || Exact > UINT32_MAX))
        Overflows[&I] = {Exact, IsSigned};
    }
  }

  void step(const Instruction &I, const BasicBlock *From) {
    propagate(I);
    if (const auto *Phi = dyn_cast<PHINode>(&I)) {
      Values[&I] = valueOf(Phi->getIncomingValueForBlock(From));
      return;
    }
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (StringRef Name = Call->getCalledFunction()->getName();
          Name.consume_front("llvm.nvvm.read.ptx.sreg."))
        return readRegister(I, Name);
    if (!I.getType()->isIntegerTy() || I.mayReadOrWriteMemory())
      return;
    SmallVector<Constant *> Operands;
    for (Value *Operand : I.operands())
      Operands.push_back(isa<Function>(Operand)
                             ? cast<Function>(Operand)
                             : cast_or_null<Constant>(valueOf(Operand)));
    if (is_contained(Operands, nullptr))
      return;
    if (isa<BinaryOperator>(I))
      checkArithmetic(I, Operands[0]->getUniqueInteger(),
                      Operands[1]->getUniqueInteger());
    Values[&I] = ConstantFoldInstOperands(&I, Operands, Kernel.getDataLayout());
  }

  const Function &Kernel;
  const LaunchSite &Site;
  Sides Block, Thread;
  DenseMap<const Value *, Value *> Values;
  DenseMap<const Value *, uint64_t> Large;
  DenseMap<const Value *, IndexOverflow> Overflows;
};

} // namespace

std::optional<IndexOverflow> findIndexOverflow(const Function &Kernel,
                                               const LaunchSite &Site) {
  std::optional<Sides> Block = Site.Block.sides();
  if (!Block || !productOf(*Block))
    return std::nullopt;
  // A guard may stop the last thread, where the first of its block goes on.
  for (Sides Thread :
       {Sides{(*Block)[0] - 1, (*Block)[1] - 1, (*Block)[2] - 1}, Sides{}})
    if (auto Found = ThreadWalk(Kernel, Site, *Block, Thread).run())
      return Found;
  return std::nullopt;
}

} // namespace cuda2ir
