#include "Emulator/Instrument/ThreadLoop.h"

#include "Emulator/Instrument/Prepare.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir::emulator {

std::optional<uint32_t> tagOf(const Instruction &I, const char *Kind) {
  if (MDNode *Node = I.getMetadata(Kind))
    return mdconst::extract<ConstantInt>(Node->getOperand(0))->getZExtValue();
  return std::nullopt;
}

bool isMovable(const Instruction &I) {
  return I.hasMetadata(FixedMetadata) ||
         I.hasMetadata(LLVMContext::MD_invariant_load) ||
         (!I.mayReadOrWriteMemory() && !isa<PHINode>(I) &&
          isSafeToSpeculativelyExecute(&I));
}

CallInst *fixedCall(CallInst *Call) {
  Call->setOnlyReadsMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return tag(Call, FixedMetadata);
}

namespace {

constexpr size_t ThreadAt = offsetof(Registers, Thread),
                 XAt = offsetof(Registers, ThreadIndex.X),
                 YAt = offsetof(Registers, ThreadIndex.Y),
                 ZAt = offsetof(Registers, ThreadIndex.Z);

/// Moves to Top what all threads of the block would compute alike.
void hoistFixed(BasicBlock &Start, BasicBlock &Top) {
  for (BasicBlock *Block : ReversePostOrderTraversal(&Start))
    for (Instruction &I : make_early_inc_range(*Block)) {
      bool IsSlot = isa<AllocaInst>(I) && Block == &Start &&
                    isa<Constant>(I.getOperand(0));
      if (!(IsSlot || isMovable(I)) || any_of(I.operands(), [&](Value *V) {
            auto *Source = dyn_cast<Instruction>(V);
            return Source && Source->getParent() != &Top;
          }))
        continue;
      I.moveBefore(Top, Top.end());
      // Such calls do write, to memory that is read after them.
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && I.hasMetadata(FixedMetadata))
        Call->removeFnAttr(Attribute::Memory);
    }
}

/// Makes the code of a section run for each thread of the sweep.
RowLoop addLoop(Function &F, Instrumentation &With) {
  IRBuilder<> B(F.getContext());
  BasicBlock *Start = &F.getEntryBlock();
  auto AddBlock = [&](BasicBlock *Before) {
    return BasicBlock::Create(F.getContext(), "", &F, Before);
  };
  BasicBlock *Top = AddBlock(Start);
  hoistFixed(*Start, *Top);
  SmallVector<Instruction *> Body(make_pointer_range(instructions(F)));
  Body.erase(Body.begin(), Body.begin() + Top->size());
  BasicBlock *Row = AddBlock(Start), *Head = AddBlock(Start),
             *Latch = AddBlock(nullptr), *NextRow = AddBlock(nullptr),
             *Done = AddBlock(nullptr);
  auto Read = [&](size_t At) {
    return B.CreateLoad(B.getInt32Ty(), With.registerAt(B, At));
  };
  auto Add = [&](Value *X, Value *Y) {
    return B.CreateAdd(X, Y, "", true, true);
  };
  Value *Zero = B.getInt32(0), *One = B.getInt32(1);

  B.SetInsertPoint(Top);
  Value *Width = Read(offsetof(Registers, Block.X)),
        *Height = Read(offsetof(Registers, Block.Y));
  SmallDenseMap<uint32_t, PHINode *> First;
  for (size_t At : {ThreadAt, XAt, YAt, ZAt}) {
    First[At] = PHINode::Create(B.getInt32Ty(), 2, "", Row);
    First[At]->addIncoming(Read(At), Top);
  }
  B.CreateBr(Row);

  B.SetInsertPoint(Row);
  Value *Count = B.CreateBinaryIntrinsic(
      Intrinsic::umin, B.CreateSub(Width, First[XAt]),
      B.CreateSub(Read(offsetof(Registers, SweepEnd)), First[ThreadAt]));
  B.CreateBr(Head);

  B.SetInsertPoint(Head);
  PHINode *Index = B.CreatePHI(B.getInt32Ty(), 2);
  SmallDenseMap<uint32_t, Value *> Own = {
      {ThreadAt, Add(First[ThreadAt], Index)},
      {XAt, Add(First[XAt], Index)},
      {YAt, First[YAt]},
      {ZAt, First[ZAt]}};
  B.CreateBr(Start);

  for (Instruction *I : Body) {
    B.SetInsertPoint(I);
    if (std::optional<uint32_t> At = tagOf(*I, ThreadMetadata)) {
      I->replaceAllUsesWith(Own[*At]);
      I->eraseFromParent();
    } else if (isa<ReturnInst>(I)) {
      B.CreateBr(Latch);
      I->eraseFromParent();
    } else if (auto *Call = dyn_cast<CallInst>(I);
               Call && !isa<IntrinsicInst>(Call)) {
      Function *Callee = Call->getCalledFunction();
      bool MayReadIndex = Callee ? !Callee->isDeclaration() &&
                                       !Callee->getName().starts_with("__nv_")
                                 : Call->hasFnAttr(IndirectAttribute);
      for (size_t At : {ThreadAt, XAt, YAt, ZAt})
        if (At == ThreadAt || MayReadIndex)
          B.CreateStore(Own[At], With.registerAt(B, At));
    }
  }

  B.SetInsertPoint(Latch);
  Value *Next = Add(Index, One);
  Index->addIncoming(Zero, Row);
  Index->addIncoming(Next, Latch);
  // Any call may have ended the sweep.
  Value *InSweep = B.CreateICmpULT(Add(Own[ThreadAt], One),
                                   Read(offsetof(Registers, SweepEnd)));
  B.CreateCondBr(B.CreateAnd(B.CreateICmpULT(Next, Count), InSweep), Head,
                 NextRow);

  B.SetInsertPoint(NextRow);
  Value *Thread = Add(First[ThreadAt], Count), *Y = Add(First[YAt], One),
        *Wraps = B.CreateICmpEQ(Y, Height);
  First[ThreadAt]->addIncoming(Thread, NextRow);
  First[XAt]->addIncoming(Zero, NextRow);
  First[YAt]->addIncoming(B.CreateSelect(Wraps, Zero, Y), NextRow);
  First[ZAt]->addIncoming(Add(First[ZAt], B.CreateZExt(Wraps, Y->getType())),
                          NextRow);
  B.CreateCondBr(B.CreateICmpULT(Thread, Read(offsetof(Registers, SweepEnd))),
                 Row, Done);
  B.SetInsertPoint(Done);
  B.CreateRetVoid();
  return {Row, Latch, NextRow, Index, Count};
}

} // namespace

bool loopOverThreads(Function &Entry, Function &Kernel, Instrumentation &With) {
  if (Kernel.hasOneUse()) {
    InlineFunctionInfo Info;
    [[maybe_unused]] InlineResult Inlined =
        InlineFunction(*cast<CallBase>(Kernel.user_back()), Info, false,
                       nullptr, /*InsertLifetime=*/false);
    assert(Inlined.isSuccess() && "a prepared kernel is a plain function");
    Kernel.eraseFromParent();
  }
  SmallVector<Section> Sections = splitAtBarriers(Entry, With);
  bool MayVectorize = false;
  for (const Section &Each : Sections) {
    countIterations(*Each.Code, With);
    RowLoop Row = addLoop(*Each.Code, With);
    MayVectorize |= With.InlinesLookups && addUntestedRow(Row);
  }

  Entry.dropAllReferences();
  IRBuilder<> B(BasicBlock::Create(Entry.getContext(), "", &Entry));
  SwitchInst *Choice = B.CreateSwitch(
      B.CreateLoad(B.getInt32Ty(),
                   With.registerAt(B, offsetof(Registers, From))),
      B.GetInsertBlock());
  for (const Section &Each : Sections) {
    B.SetInsertPoint(BasicBlock::Create(Entry.getContext(), "", &Entry));
    if (Each.From)
      Choice->addCase(B.getInt32(Each.From), B.GetInsertBlock());
    else
      Choice->setDefaultDest(B.GetInsertBlock());
    B.CreateCall(Each.Code,
                 SmallVector<Value *>(make_pointer_range(Entry.args())));
    B.CreateRetVoid();
  }
  return MayVectorize;
}

} // namespace cuda2ir::emulator
