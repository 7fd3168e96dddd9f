// Tests the accesses of a whole row of threads before it runs. That takes
// addresses which advance by a constant from one thread to the next: all are in
// bounds if the first and the last are. If no thread touches what another one
// writes, their order cannot matter either, and the row may run in vectors. A
// row that fails any test runs in the ordinary loop.

#include "Emulator/Instrument/ThreadLoop.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir::emulator {
namespace {

/// Beyond this many pairs of accesses, comparing them costs more than it saves.
constexpr size_t MaxPairs = 100;

/// A value of the row's first thread, and what each thread adds to it. The sum
/// wraps as the value's type does.
struct Linear {
  Value *First = nullptr;
  int64_t Step = 0;
};

/// An access of all threads of the row, by the host's addresses.
struct Stream {
  Linear At;
  Value *Low, *High;
  uint64_t Size;
  bool Writes;
};

class RowTester {
public:
  explicit RowTester(const RowLoop &Row)
      : Row(Row), F(*Row.Before->getParent()), B(Row.Before->getTerminator()) {}
  bool run();

private:
  bool order(BasicBlock *Block);
  Linear linear(Value *V);
  std::optional<int64_t> stepOf(Instruction &I, ArrayRef<Linear> Operands,
                                Value *First);
  Value *lastOf(Linear Of);
  bool testAccess(Instruction &I);
  bool testIndependence();
  void addCopy();

  const RowLoop &Row;
  Function &F;
  IRBuilder<> B;
  /// The blocks that run if every access is in bounds, the last one first.
  SmallVector<BasicBlock *> Blocks;
  DenseMap<BasicBlock *, bool> IsOrdered;
  DenseMap<Value *, Linear> Known;
  MapVector<Instruction *, Stream> Streams;
  SmallVector<Value *> Tests;
};

/// False if there is a loop.
bool RowTester::order(BasicBlock *Block) {
  if (auto [Found, IsNew] = IsOrdered.try_emplace(Block, false); !IsNew)
    return Found->second;
  Instruction *End = Block->getTerminator();
  if (Block != Row.Latch &&
      !all_of(drop_begin(successors(End), End->hasMetadata(BoundsMetadata)),
              [&](BasicBlock *Next) { return order(Next); }))
    return false;
  Blocks.push_back(Block);
  return IsOrdered[Block] = true;
}

Value *RowTester::lastOf(Linear Of) {
  Type *T = Of.First->getType();
  Value *Others = B.CreateZExtOrTrunc(B.CreateSub(Row.Count, B.getInt32(1)), T);
  return B.CreateAdd(
      Of.First, B.CreateMul(Others, ConstantInt::get(T, Of.Step, true, true)));
}

std::optional<int64_t>
RowTester::stepOf(Instruction &I, ArrayRef<Linear> Operands, Value *First) {
  int64_t Left = Operands.front().Step, Right = Operands.back().Step;
  auto *Fixed = dyn_cast<ConstantInt>(Operands.back().First);
  bool IsSmall = Fixed && Fixed->getValue().isSignedIntN(24);
  switch (I.getOpcode()) {
  case Instruction::Add:
    return Left + Right;
  case Instruction::Sub:
    return Left - Right;
  case Instruction::Mul:
    if (auto *Factor = dyn_cast<ConstantInt>(Operands.front().First);
        Factor && !Left && Factor->getValue().isSignedIntN(24))
      return Right * Factor->getSExtValue();
    return IsSmall && !Right ? std::optional(Left * Fixed->getSExtValue())
                             : std::nullopt;
  case Instruction::Shl:
    return Fixed && !Right && Fixed->getValue().ult(24)
               ? std::optional(Left * (1 << Fixed->getZExtValue()))
               : std::nullopt;
  case Instruction::Or:
    // The steps must leave the constant's bits alone.
    return IsSmall && !Right && !Fixed->isNegative() &&
                   Left % int64_t(NextPowerOf2(Fixed->getZExtValue())) == 0
               ? std::optional(Left)
               : std::nullopt;
  case Instruction::SExt:
  case Instruction::ZExt:
    // If the last value has not wrapped, none has.
    if (!First->getType()->isIntegerTy(64) ||
        !I.getOperand(0)->getType()->isIntegerTy(32))
      return std::nullopt;
    Tests.push_back(
        B.CreateICmpEQ(lastOf({First, Left}),
                       B.CreateCast(cast<CastInst>(I).getOpcode(),
                                    lastOf(Operands.front()), I.getType())));
    return Left;
  case Instruction::GetElementPtr: {
    SmallMapVector<Value *, APInt, 4> Scales;
    APInt Offset(64, 0);
    if (!cast<GetElementPtrInst>(I).collectOffset(F.getDataLayout(), 64, Scales,
                                                  Offset))
      return std::nullopt;
    for (auto &[Index, Scale] : Scales)
      if (int64_t Step = linear(Index).Step) {
        if (!Index->getType()->isIntegerTy(64) || !Scale.isSignedIntN(24))
          return std::nullopt;
        Left += Step * Scale.getSExtValue();
      }
    return Left;
  }
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
    if (F.getDataLayout().getTypeSizeInBits(I.getOperand(0)->getType()) != 64)
      return std::nullopt;
    return Left;
  case Instruction::Trunc:
  case Instruction::Freeze:
    return Left;
  default:
    return std::nullopt;
  }
}

/// First is null if V is not linear.
Linear RowTester::linear(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !IsOrdered.contains(I->getParent()))
    return {V};
  if (I == Row.Index)
    return {B.getInt32(0), 1};
  if (auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  SmallVector<Linear> Operands;
  if (isMovable(*I))
    for (Value *Operand : I->operands())
      Operands.push_back(linear(Operand));
  if (Operands.empty() || !all_of(Operands, std::mem_fn(&Linear::First)))
    return Known[V] = {};
  Instruction *First = B.Insert(I->clone());
  for (auto [Operand, Each] : zip(First->operands(), Operands))
    Operand.set(Each.First);
  std::optional<int64_t> Step = 0;
  if (any_of(Operands, std::mem_fn(&Linear::Step)))
    Step =
        I->getType()->isVectorTy() ? std::nullopt : stepOf(*I, Operands, First);
  return Known[V] = Step && isInt<24>(*Step) ? Linear{First, *Step} : Linear();
}

/// An access through a View has a phi for its address, after the branch.
bool RowTester::testAccess(Instruction &I) {
  auto *Either = dyn_cast<PHINode>(getLoadStorePointerOperand(&I));
  Instruction *Branch =
      Either ? Either->getIncomingBlock(0)->getTerminator() : nullptr;
  Value *Distance = nullptr, *Limit = nullptr;
  uint64_t Bits = 0;
  if (!Branch || !Branch->hasMetadata(BoundsMetadata) ||
      !match(cast<BranchInst>(Branch)->getCondition(),
             m_ICmp(m_FShr(m_Value(Distance), m_Value(), m_ConstantInt(Bits)),
                    m_Value(Limit))))
    return false;
  Linear Offset = linear(Distance), Host = linear(Either->getIncomingValue(0));
  if (!Offset.First || !Host.First || Offset.Step % (1 << Bits))
    return false;
  for (Value *End : {Offset.First, lastOf(Offset)})
    Tests.push_back(
        B.CreateICmpULT(B.CreateIntrinsic(Intrinsic::fshr, End->getType(),
                                          {End, End, B.getInt64(Bits)}),
                        linear(Limit).First));
  uint64_t Size = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  Value *Low = B.CreatePtrToInt(Host.First, B.getInt64Ty()),
        *High = lastOf({Low, Host.Step});
  if (Host.Step < 0)
    std::swap(Low, High);
  Streams[&I] = {Host, Low, B.CreateAdd(High, B.getInt64(Size)), Size,
                 isa<StoreInst>(I)};
  return true;
}

bool RowTester::testIndependence() {
  size_t Pairs = 0;
  for (const auto &[Store, One] : Streams) {
    if (!One.Writes)
      continue;
    if (uint64_t(std::abs(One.At.Step)) < One.Size)
      return false;
    for (const auto &[Access, Other] : Streams) {
      if (Other.Writes && &Other <= &One)
        continue;
      Value *Apart = B.CreateICmpULE(One.High, Other.Low);
      Apart = B.CreateOr(Apart, B.CreateICmpULE(Other.High, One.Low));
      // Or each thread's two accesses lie within one step, which is its own.
      if (int64_t Step = std::abs(One.At.Step);
          One.At.Step == Other.At.Step && Other.Size <= uint64_t(Step))
        Apart = B.CreateOr(
            Apart,
            B.CreateICmpULE(B.CreateAdd(B.CreateSub(Other.Low, One.Low),
                                        B.getInt64(Step - One.Size)),
                            B.getInt64(2 * Step - One.Size - Other.Size)));
      Tests.push_back(Apart);
      ++Pairs;
    }
  }
  return Pairs <= MaxPairs;
}

void RowTester::addCopy() {
  LLVMContext &Context = F.getContext();
  BasicBlock *Head = Row.Index->getParent();
  for (const Stream &Each : make_second_range(Streams))
    if (Each.At.Step && Streams.size() < 16)
      prefetchAfter(B, Each.At.First);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : reverse(Blocks))
    Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, "", &F));
  remapInstructionsInBlocks(Copies, Map);
  Instruction *Old = Row.Before->getTerminator();
  B.CreateCondBr(Tests.empty() ? B.getTrue() : B.CreateAnd(Tests),
                 Copies.front(), Head);
  Old->eraseFromParent();

  auto *Index = cast<PHINode>(Map[Row.Index]);
  B.SetInsertPoint(Copies.front()->getFirstInsertionPt());
  Value *Wide = B.CreateZExt(Index, B.getInt64Ty());
  for (const auto &[I, Each] : Streams)
    cast<Instruction>(Map[I])->setOperand(
        Each.Writes,
        B.CreateInBoundsPtrAdd(Each.At.First,
                               B.CreateNSWMul(Wide, B.getInt64(Each.At.Step))));
  MDNode *Group = MDNode::getDistinct(Context, {});
  for (BasicBlock *Block : Copies) {
    for (PHINode &Phi : Block->phis())
      Phi.removeIncomingValueIf([&](unsigned At) {
        BasicBlock *From = Phi.getIncomingBlock(At);
        return From != Row.Before && !is_contained(Copies, From);
      });
    for (Instruction &I : make_early_inc_range(*Block))
      if (match(&I, m_Intrinsic<Intrinsic::prefetch>()))
        I.eraseFromParent();
      else if (I.mayReadOrWriteMemory())
        I.setMetadata(LLVMContext::MD_access_group, Group);
    if (Instruction *End = Block->getTerminator();
        End->hasMetadata(BoundsMetadata)) {
      B.SetInsertPoint(End);
      B.CreateBr(End->getSuccessor(1));
      End->eraseFromParent();
    }
  }

  // Without calls, nothing ends the sweep early.
  auto *Back =
      cast<BranchInst>(cast<BasicBlock>(Map[Row.Latch])->getTerminator());
  Back->setCondition(cast<Instruction>(Back->getCondition())->getOperand(0));
  auto Hint = [&](StringRef Name, Metadata *Given) {
    return MDNode::get(Context, {MDString::get(Context, Name), Given});
  };
  // Rows are often too short for more than one vector at a time.
  MDNode *Hints = MDNode::getDistinct(
      Context, {nullptr, Hint("llvm.loop.parallel_accesses", Group),
                Hint("llvm.loop.interleave.count",
                     ConstantAsMetadata::get(B.getInt32(1)))});
  Hints->replaceOperandWith(0, Hints);
  Back->setMetadata(LLVMContext::MD_loop, Hints);
}

/// If it fails, the tests that it has built stay unused.
bool RowTester::run() {
  if (!order(Row.Index->getParent()) || !IsOrdered.contains(Row.Latch))
    return false;
  for (BasicBlock *Block : reverse(Blocks))
    for (Instruction &I : *Block) {
      if (Block == Row.Latch || I.hasMetadata(FrameMetadata) ||
          match(&I, m_Intrinsic<Intrinsic::prefetch>()))
        continue;
      if (isa<LoadInst, StoreInst>(I)
              ? !testAccess(I)
              : I.mayReadOrWriteMemory() ||
                    (isa<CallInst>(I) && !isa<IntrinsicInst>(I)))
        return false;
    }
  if (!testIndependence())
    return false;
  addCopy();
  return true;
}

} // namespace

bool addUntestedRow(const RowLoop &Row) { return RowTester(Row).run(); }

} // namespace cuda2ir::emulator
