// Gives each value that may be undefined a second value, its Mark, and reports
// when a marked value is used:
//
//   x = s[i];       x = s[i];    mx = mark of s[i]
//   y = x + z;  ->  y = x + z;   my = max(mx, mz)
//   v[y] = 0;       if (my) report(my);   v[y] = 0;
//
// A value has one mark for all its bits. One that is put together from parts
// counts as defined, which can hide a mistake but does not invent one.

#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Lowering/Lowering.h"
#include "Kernel/DriverFunctions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir::emulator {
namespace {

StringRef calleeName(const Value *V) {
  const auto *Call = dyn_cast<CallBase>(V);
  return Call ? Call->getCalledOperand()->getName() : "";
}

/// Whether the scheduler carries the mark of this call's operand.
bool crossesLanes(const Value *V) {
  return calleeName(V).starts_with("llvm.nvvm.shfl.") ||
         calleeName(V).starts_with("llvm.nvvm.redux.");
}

/// Some instructions of inline PTX, such as `cvt`, call the host by address.
bool isArithmeticCall(const CallBase &Call) {
  return calleeName(&Call).starts_with("__nv_") ||
         ((isa<IntrinsicInst>(Call) || !Call.getCalledFunction()) &&
          Call.doesNotAccessMemory() && !Call.isConvergent());
}

/// The arguments of printf are passed in a local variable.
bool isPrinted(const StoreInst &Store) {
  const Value *Slot = getUnderlyingObject(Store.getPointerOperand());
  return isa<AllocaInst>(Slot) && any_of(Slot->users(), [](const User *U) {
           return calleeName(U) == driver_functions::Printf;
         });
}

bool isMatrixProduct(const Value *V) {
  return calleeName(V).starts_with(RoutinePrefix) &&
         routineOf(*cast<CallBase>(V)) == multiplyMatrices;
}

/// The buffers that `validate` gives a kernel are all set, unlike a program's.
bool isOrigin(const Instruction &I, const Instrumentation &With) {
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    const auto *Parameter =
        dyn_cast<Argument>(getUnderlyingObject(Load->getPointerOperand(), 0));
    return With.ProgramVariables || !Parameter ||
           !Parameter->getParent()->hasExternalLinkage();
  }
  return I.hasMetadata(UnsetMetadata) || crossesLanes(&I);
}

/// The operands whose marks the result of I takes.
SmallVector<Value *, 4> sourcesOf(Instruction &I) {
  if (auto *Part = dyn_cast<ExtractValueInst>(&I)) {
    Value *Whole = Part->getAggregateOperand();
    if (Value *Inserted = FindInsertedValue(Whole, Part->getIndices()))
      return {Inserted};
    // The second result of a shuffle says whether the lane was in range.
    if (crossesLanes(Whole) && Part->getIndices()[0])
      return {};
    return {Whole};
  }
  // Only the accumulator, which comes last, stays in its lane. The factors may
  // hold padding whose results are dropped.
  if (isMatrixProduct(&I))
    return {std::prev(cast<CallBase>(I).arg_end())->get()};
  if (auto *Call = dyn_cast<CallBase>(&I))
    return isArithmeticCall(*Call) ? SmallVector<Value *, 4>(Call->args())
                                   : SmallVector<Value *, 4>();
  // This is how a bit-field, or a member of a struct in a register, is set.
  bool ClearsField = match(&I, m_OneUse(m_And(m_Value(), m_ConstantInt()))) &&
                     match(I.user_back(), m_Or(m_Value(), m_Value()));
  if (ClearsField ||
      (I.getOpcode() == Instruction::Or && !I.hasMetadata(WrittenMetadata)) ||
      !isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           PHINode, FreezeInst, GetElementPtrInst, ExtractElementInst,
           LoadInst>(I))
    return {};
  return SmallVector<Value *, 4>(I.operand_values());
}

/// Whether I does more than to move bits.
bool computes(const Instruction &I) {
  // SROA repeats the byte of a memset by a multiplication.
  Instruction *Byte = nullptr;
  if (match(&I, m_Mul(m_ZExt(m_Instruction(Byte)), m_Constant())) &&
      Byte->hasMetadata(UnsetMetadata))
    return false;
  return !I.isShift() && !I.isBitwiseLogicOp() && !crossesLanes(&I) &&
         !isa<PHINode, SelectInst, FreezeInst, LoadInst, BitCastInst, TruncInst,
              ZExtInst, IntToPtrInst, PtrToIntInst, ExtractValueInst,
              ExtractElementInst>(I);
}

Value *conditionOf(const Instruction &I) {
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  return isa<SwitchInst>(I) ? I.getOperand(0) : nullptr;
}

class MarkCarrier {
public:
  MarkCarrier(Function &F, Instrumentation &With)
      : F(F), With(With), B(F.getContext()), Dominators(F), PostDominators(F) {}
  void run();

private:
  BasicBlock *joinOfChoice(BasicBlock &From) const;
  void findMarked();
  Value *markOf(Value *V) const {
    return Marks.lookup_or(V, ConstantInt::get(B.getInt64Ty(), 0));
  }
  Value *either(Value *One, Value *Other);
  Value *withBits(Value *Marked, Mark Added);
  Value *operandMark(Instruction &I, Value *Operand);
  Value *resultMark(Instruction &I);
  void passOn(Instruction &I);
  void completePhi(PHINode &Phi);

  Function &F;
  Instrumentation &With;
  mutable IRBuilder<> B;
  DominatorTree Dominators;
  PostDominatorTree PostDominators;
  SetVector<Instruction *> Marked;
  DenseSet<Value *> Computed;
  DenseSet<Value *> Unread; ///< Unset variables, before their first use.
  DenseMap<Value *, Value *> Marks;
  /// For each block, the branches that only choose the values of its phis.
  DenseMap<BasicBlock *, SmallSetVector<Instruction *, 2>> Choices;
  DenseSet<Instruction *> Choosing;
  SmallVector<std::pair<Instruction *, Value *>> Uses;
};

/// If the branch that ends From only chooses among values, as in `a > b ? a :
/// b`, the block where its paths join.
BasicBlock *MarkCarrier::joinOfChoice(BasicBlock &From) const {
  DomTreeNode *Node = PostDominators.getNode(&From);
  BasicBlock *Join = Node ? Node->getIDom()->getBlock() : nullptr;
  SmallSetVector<BasicBlock *, 8> Between(from_range, successors(&From));
  for (size_t Next = 0; Join && Next < Between.size(); ++Next) {
    BasicBlock *Each = Between[Next];
    if (Each == Join)
      continue;
    if (Each == &From || Next > 32 || any_of(*Each, [](Instruction &I) {
          auto *Call = dyn_cast<CallBase>(&I);
          return Call ? !isArithmeticCall(*Call)
                      : isa<StoreInst>(I) || I.isAtomic();
        }))
      return nullptr;
    Between.insert_range(successors(Each));
  }
  return Join;
}

void MarkCarrier::findMarked() {
  for (Instruction &I : instructions(F)) {
    // An inserted value reaches this through instructions that have no mark.
    if (isOrigin(I, With) ||
        (isa<ExtractValueInst>(I) && isa<InsertValueInst>(I.getOperand(0))))
      Marked.insert(&I);
  }
  for (size_t Next = 0; Next < Marked.size(); ++Next)
    for (User *U : Marked[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (is_contained(sourcesOf(*I), Marked[Next]))
        Marked.insert(I);
      BasicBlock *Join =
          conditionOf(*I) ? joinOfChoice(*I->getParent()) : nullptr;
      if (!Join)
        continue;
      Choosing.insert(I);
      Choices[Join].insert(I);
      Marked.insert_range(make_pointer_range(Join->phis()));
    }

  auto Spread = [&](DenseSet<Value *> &Set, auto IsSeed, auto Follows) {
    SmallVector<Instruction *> Work(make_filter_range(Marked, IsSeed));
    while (!Work.empty())
      if (Instruction *I = Work.pop_back_val(); Set.insert(I).second)
        for (User *U : I->users())
          if (auto *To = cast<Instruction>(U);
              Marked.contains(To) && Follows(To))
            Work.push_back(To);
  };
  auto Copies = [](Instruction *I) { return !computes(*I); };
  Spread(
      Computed, [](Instruction *I) { return computes(*I); },
      [](Instruction *I) { return isa<CastInst>(I) || I->isBinaryOp(); });
  Spread(
      Unread, [](Instruction *I) { return I->hasMetadata(UnsetMetadata); },
      Copies);
}

Value *MarkCarrier::either(Value *One, Value *Other) {
  if (match(One, m_Zero()) || One == Other)
    return Other;
  return match(Other, m_Zero())
             ? One
             : B.CreateBinaryIntrinsic(Intrinsic::umax, One, Other);
}

Value *MarkCarrier::withBits(Value *Marked, Mark Added) {
  return B.CreateSelect(B.CreateIsNull(Marked), Marked,
                        B.CreateOr(Marked, Added.bits()));
}

/// The mark that I takes from one operand.
Value *MarkCarrier::operandMark(Instruction &I, Value *Operand) {
  Value *Own = markOf(Operand);
  if (match(Own, m_Zero()))
    return Own;
  // The read of a variable is gone, so its first use stands for it.
  if (Unread.contains(Operand) && computes(I) && I.getDebugLoc())
    Own =
        B.CreateSelect(B.CreateIsNull(B.CreateAnd(
                           Own, Mark{.Location = (1 << 22) - 1}.bits())),
                       withBits(Own, {.Location = With.Locations.add(I)}), Own);
  if (!I.getType()->isIntegerTy() || !I.isBinaryOp())
    return Own;
  // `0 * x` and `0 & x` are 0 whatever x is.
  Constant *Absorber =
      ConstantExpr::getBinOpAbsorber(I.getOpcode(), I.getType());
  Value *Other = I.getOperand(I.getOperand(0) == Operand);
  if (!Absorber || isa<Constant>(Other) || Other == Operand)
    return Other == Absorber ? B.getInt64(0) : Own;
  return B.CreateSelect(B.CreateAnd(B.CreateICmpEQ(Other, Absorber),
                                    B.CreateIsNull(markOf(Other))),
                        B.getInt64(0), Own);
}

Value *MarkCarrier::resultMark(Instruction &I) {
  if (MDNode *Name = I.getMetadata(UnsetMetadata))
    return B.getInt64(
        Mark{.Detail = With.Locations.addVariable(
                 cast<MDString>(Name->getOperand(0))->getString().str()),
             .Origin = Mark::Register}
            .bits());
  if (auto *Choice = dyn_cast<SelectInst>(&I);
      Choice && !Choice->getCondition()->getType()->isVectorTy())
    return either(markOf(Choice->getCondition()),
                  B.CreateSelect(Choice->getCondition(),
                                 markOf(Choice->getTrueValue()),
                                 markOf(Choice->getFalseValue())));
  Value *All = B.getInt64(0);
  if (isOrigin(I, With)) {
    All = B.CreateLoad(B.getInt64Ty(),
                       hostAddress(B, &With.Gpu.Threads.Regs.ResultMark));
    cast<LoadInst>(All)->setNoSanitizeMetadata();
  }
  for (Value *Source : sourcesOf(I))
    All = either(All, operandMark(I, Source));
  return All;
}

/// Hands the marks of I's operands to the emulator, or lists them as used.
void MarkCarrier::passOn(Instruction &I) {
  B.SetInsertPoint(&I);
  auto Give = [&](Value *Operand) {
    Value *Own = markOf(Operand);
    if (match(Own, m_Zero()))
      return;
    B.CreateStore(
         Computed.contains(Operand) ? withBits(Own, {.IsComputed = true}) : Own,
         hostAddress(B, &With.Gpu.Threads.Regs.OperandMark))
        ->setNoSanitizeMetadata();
  };
  Value *Used = B.getInt64(0);
  auto *Call = dyn_cast<CallBase>(&I);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Give(Store->getValueOperand());
    Used = markOf(isPrinted(*Store) ? Store->getValueOperand()
                                    : Store->getPointerOperand());
  } else if (crossesLanes(&I)) {
    Give(I.getOperand(calleeName(&I).starts_with("llvm.nvvm.shfl.sync")));
  } else if (Call ? isa<MemIntrinsic>(Call) ||
                        !(isa<IntrinsicInst>(Call) || isArithmeticCall(*Call) ||
                          isMatrixProduct(Call))
                  : isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ||
                        (I.isTerminator() && !Choosing.contains(&I))) {
    for (Value *Operand : I.operands())
      if (!Operand->getType()->isAggregateType())
        Used = either(Used, markOf(Operand));
  }
  if (!match(Used, m_Zero()))
    Uses.emplace_back(&I, Used);
}

void MarkCarrier::completePhi(PHINode &Phi) {
  auto *Own = cast<PHINode>(Marks[&Phi]);
  for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    if (int Known = Own->getBasicBlockIndex(From); Known >= 0) {
      Own->addIncoming(Own->getIncomingValue(Known), From);
      continue;
    }
    B.SetInsertPoint(From->getTerminator());
    Value *All = markOf(Incoming);
    for (Instruction *Branch : Choices[Phi.getParent()])
      if (Dominators.dominates(Branch->getParent(), From))
        All = either(All, markOf(conditionOf(*Branch)));
    Own->addIncoming(All, From);
  }
}

void MarkCarrier::run() {
  findMarked();
  SmallVector<Instruction *> Order;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    append_range(Order, make_pointer_range(*Block));
  for (Instruction *I : Order) {
    if (!isa<PHINode>(I))
      passOn(*I);
    if (!Marked.contains(I))
      continue;
    B.SetInsertPoint(I->getNextNode());
    Value *Own =
        isa<PHINode>(I) ? B.CreatePHI(B.getInt64Ty(), 2) : resultMark(*I);
    Marks[I] = Own;
  }
  for (Instruction *I : Order)
    if (auto *Phi = dyn_cast<PHINode>(I); Phi && Marked.contains(Phi))
      completePhi(*Phi);
  for (auto [I, Used] : Uses) {
    B.SetInsertPoint(I);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNotNull(Used), I, false,
        MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
    With.call(B, callUse, {Used, B.getInt32(With.Locations.add(*I))});
  }
  for (Instruction *I : Order)
    if (I->hasMetadata(UnsetMetadata)) {
      I->replaceAllUsesWith(Constant::getNullValue(I->getType()));
      I->eraseFromParent();
    }
}

} // namespace

void carryMarks(Module &M, Instrumentation &With) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.getName().starts_with("__nv_"))
      MarkCarrier(F, With).run();
}

} // namespace cuda2ir::emulator
