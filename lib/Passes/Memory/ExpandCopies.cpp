// NVPTX turns all but the shortest memcpy, memmove and memset into a loop over
// bytes. Here they become the widest accesses that their alignment allows:
// straight code if they are short, and otherwise loops of falling width, which
// test the alignment at run time where it is not known.

#include "Passes/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr uint64_t WordBytes = 4, VectorBytes = 16;
/// The most words in straight code, and the most held in registers at once.
constexpr uint64_t MaxStraightWords = 128, BatchWords = 32;

/// One side of a copy. The source of a memset has no pointer.
struct Address {
  Value *Pointer = nullptr;
  Align Alignment;

  Address at(IRBuilder<> &B, uint64_t Offset) const {
    if (!Pointer || !Offset)
      return *this;
    return {B.CreateInBoundsPtrAdd(Pointer, B.getInt64(Offset)),
            commonAlignment(Alignment, Offset)};
  }

  /// A parameter's address is not tested, since NVPTX would then copy all of
  /// the parameter a byte at a time, to give it one.
  bool mayHave(Align Wanted) const {
    const auto *Parameter =
        Pointer ? dyn_cast<Argument>(getUnderlyingObject(Pointer)) : nullptr;
    return Alignment >= Wanted || !Parameter || !Parameter->hasByValAttr();
  }

  /// How many of Left words one access takes. SROA can only take single words
  /// out of a variable, and NVPTX joins again those that stay.
  unsigned lanes(uint64_t Offset, uint64_t Word, uint64_t Left) const {
    if (Word < WordBytes || isa<AllocaInst>(getUnderlyingObject(Pointer)))
      return 1;
    return std::min({commonAlignment(Alignment, Offset).value() / Word,
                     VectorBytes / Word, bit_floor(Left)});
  }
};

/// A loop over the bytes from Begin to End.
struct Stage {
  Value *Begin, *End;
  uint64_t Step;
  Align Alignment;
};

class Expansion {
public:
  explicit Expansion(MemIntrinsic &Call) : Call(Call), B(&Call) {
    Dest = addressOf(Call.getRawDest(), Call.getDestAlign());
    if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
      Source = addressOf(Copy->getRawSource(), Copy->getSourceAlign());
  }

  void run() {
    auto *Length = dyn_cast<ConstantInt>(Call.getLength());
    // A memmove must read everything before it writes, so it has to fit one
    // batch.
    uint64_t Limit = isa<MemMoveInst>(Call) ? BatchWords : MaxStraightWords;
    if (Length && Length->getZExtValue() <= Limit * wordSize(Dest, Source))
      emitStraight(Dest, Source, Length->getZExtValue());
    else
      emitLoops();
    Call.eraseFromParent();
  }

private:
  MemIntrinsic &Call;
  IRBuilder<> B;
  Address Dest, Source;

  Address addressOf(Value *Pointer, MaybeAlign Promised) {
    const DataLayout &Layout = Call.getDataLayout();
    auto *Length = dyn_cast<ConstantInt>(Call.getLength());
    if (auto *Slot = dyn_cast<AllocaInst>(Pointer);
        Slot && (!Length || Length->getZExtValue() >= VectorBytes))
      Slot->setAlignment(std::max(Slot->getAlign(), Align(VectorBytes)));
    Align Known = getKnownAlignment(Pointer, Layout);
    return {Pointer, std::max(Known, Promised.valueOrOne())};
  }

  static uint64_t wordSize(const Address &To, const Address &From) {
    return std::min({To.Alignment.value(), WordBytes,
                     From.Pointer ? From.Alignment.value() : WordBytes});
  }

  void tag(Instruction *Access) {
    Access->copyMetadata(
        Call, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  }

  /// Appends words of the source to Words, until it has Count.
  void read(const Address &From, uint64_t Word, uint64_t Count,
            SmallVectorImpl<Value *> &Words) {
    IntegerType *T = B.getIntNTy(Word * 8);
    if (auto *Set = dyn_cast<MemSetInst>(&Call)) {
      APInt Ones = APInt::getSplat(Word * 8, APInt(8, 1));
      Words.assign(
          Count, B.CreateMul(B.CreateZExt(Set->getValue(), T), B.getInt(Ones)));
    }
    while (Words.size() < Count) {
      uint64_t Offset = Words.size() * Word;
      unsigned Lanes = From.lanes(Offset, Word, Count - Words.size());
      Address Here = From.at(B, Offset);
      LoadInst *Load = B.CreateAlignedLoad(
          Lanes > 1 ? FixedVectorType::get(T, Lanes) : cast<Type>(T),
          Here.Pointer, Here.Alignment);
      tag(Load);
      for (unsigned I = 0; I < Lanes; ++I)
        Words.push_back(Lanes > 1 ? B.CreateExtractElement(Load, I) : Load);
    }
  }

  void write(const Address &To, uint64_t Word, ArrayRef<Value *> Words) {
    for (uint64_t Done = 0; Done < Words.size();) {
      unsigned Lanes = To.lanes(Done * Word, Word, Words.size() - Done);
      Value *V = Words[Done];
      if (Lanes > 1) {
        V = PoisonValue::get(FixedVectorType::get(V->getType(), Lanes));
        for (unsigned I = 0; I < Lanes; ++I)
          V = B.CreateInsertElement(V, Words[Done + I], I);
      }
      Address Here = To.at(B, Done * Word);
      tag(B.CreateAlignedStore(V, Here.Pointer, Here.Alignment));
      Done += Lanes;
    }
  }

  void emitStraight(const Address &To, const Address &From, uint64_t Size) {
    uint64_t Word = wordSize(To, From);
    for (uint64_t Done = 0; Done < Size;) {
      uint64_t Batch = std::min(Size - Done, BatchWords * Word);
      uint64_t Whole = Batch - Batch % Word;
      SmallVector<Value *, BatchWords> Words, Bytes;
      read(From.at(B, Done), Word, Whole / Word, Words);
      if (Whole < Batch) {
        read(From.at(B, Done + Whole), 1, Batch - Whole, Bytes);
        write(To.at(B, Done + Whole), 1, Bytes);
      }
      write(To.at(B, Done), Word, Words);
      Done += Batch;
    }
  }

  Value *areAligned(Align Wanted) {
    Value *LowBits = nullptr;
    for (const Address &Each : {Dest, Source})
      if (Each.Pointer && Each.Alignment < Wanted) {
        Value *Bits = B.CreatePtrToInt(Each.Pointer, B.getInt64Ty());
        LowBits = LowBits ? B.CreateOr(LowBits, Bits) : Bits;
      }
    return LowBits ? B.CreateIsNull(B.CreateAnd(LowBits, Wanted.value() - 1))
                   : nullptr;
  }

  SmallVector<Stage> planStages() {
    static constexpr std::pair<uint64_t, uint64_t> StepsAndAlignments[] = {
        {64, 16}, {16, 4}, {4, 4}, {4, 1}, {1, 1}};
    Value *Length = B.CreateZExt(Call.getLength(), B.getInt64Ty());
    Value *Begin = B.getInt64(0);
    SmallVector<Stage> Stages;
    for (auto [Step, Alignment] : StepsAndAlignments) {
      Value *End = Step > 1 ? B.CreateAnd(Length, ~(Step - 1)) : Length;
      if (End == Begin || !Dest.mayHave(Align(Alignment)) ||
          !Source.mayHave(Align(Alignment)))
        continue;
      if (Value *Aligned = areAligned(Align(Alignment)))
        End = B.CreateSelect(Aligned, End, Begin);
      Stages.push_back({Begin, End, Step, Align(Alignment)});
      Begin = End;
    }
    return Stages;
  }

  void emitLoop(const Stage &S, Instruction *Before, bool Backwards) {
    B.SetInsertPoint(Before);
    Instruction *Entry = SplitBlockAndInsertIfThen(
        B.CreateICmpNE(S.Begin, S.End), Before, /*Unreachable=*/false);
    BasicBlock *Guard = Entry->getParent();
    BasicBlock *Body = Guard->splitBasicBlock(Entry, "copy");
    B.SetInsertPoint(Entry);
    PHINode *Position = B.CreatePHI(B.getInt64Ty(), 2, "copied");
    Value *Next = Backwards ? B.CreateSub(Position, B.getInt64(S.Step))
                            : B.CreateAdd(Position, B.getInt64(S.Step));
    Position->addIncoming(Backwards ? S.End : S.Begin, Guard);
    Position->addIncoming(Next, Body);
    auto Advance = [&](const Address &Each) -> Address {
      if (!Each.Pointer)
        return Each;
      return {B.CreateInBoundsPtrAdd(Each.Pointer, Backwards ? Next : Position),
              S.Alignment};
    };
    Address To = Advance(Dest), From = Advance(Source);
    emitStraight(To, From, S.Step);
    Instruction *Latch =
        B.CreateCondBr(B.CreateICmpEQ(Next, Backwards ? S.Begin : S.End),
                       Entry->getSuccessor(0), Body);
    Entry->eraseFromParent();

    // The loop already has the width that we want, so forbid unrolling.
    LLVMContext &Context = Call.getContext();
    MDNode *Loop = MDNode::getDistinct(
        Context,
        {nullptr,
         MDNode::get(Context,
                     MDString::get(Context, "llvm.loop.unroll.disable"))});
    Loop->replaceOperandWith(0, Loop);
    Latch->setMetadata(LLVMContext::MD_loop, Loop);
  }

  void emitLoops() {
    SmallVector<Stage> Stages = planStages();
    Instruction *Forwards = &Call, *Backwards = nullptr;
    if (isa<MemMoveInst>(Call)) {
      Value *IsAbove =
          B.CreateICmpUGT(B.CreateAddrSpaceCast(Dest.Pointer, B.getPtrTy()),
                          B.CreateAddrSpaceCast(Source.Pointer, B.getPtrTy()));
      SplitBlockAndInsertIfThenElse(IsAbove, &Call, &Backwards, &Forwards);
      for (const Stage &S : reverse(Stages))
        emitLoop(S, Backwards, true);
    }
    for (const Stage &S : Stages)
      emitLoop(S, Forwards, false);
  }
};

} // namespace

bool expandCopies(Function &F, FunctionAnalysisManager &) {
  SmallVector<MemIntrinsic *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<MemIntrinsic>(&I);
        Call && isa<MemTransferInst, MemSetInst>(Call) && !Call->isVolatile() &&
        !isUnsetFill(I))
      Calls.push_back(Call);
  for (MemIntrinsic *Call : Calls)
    Expansion(*Call).run();
  return !Calls.empty();
}

} // namespace cuda2ir
