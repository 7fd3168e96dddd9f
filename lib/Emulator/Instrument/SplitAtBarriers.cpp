// A value that lives across a stop is computed again after it if that is
// cheap, and is otherwise kept in the block's frames. They hold one array for
// each such value, so that neighbouring threads touch neighbouring memory.

#include "Emulator/Instrument/ThreadLoop.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// The length of each array. It is more than a block's threads, so that the
/// arrays do not compete for the same sets of the host's cache.
constexpr uint64_t FrameThreads = 1024 + 16;
/// Beyond these, compiling or copying costs more than fibers do.
constexpr uint64_t MaxSplitSize = 20000, MaxGrowth = 3, MaxFrameBytes = 16384;
constexpr unsigned MaxCuts = 64, MaxRecomputed = 16;

class Splitter {
public:
  Splitter(Function &F, Instrumentation &With)
      : F(F), With(With), B(F.getContext()) {}
  SmallVector<Section> run();

private:
  struct Cut {
    uint32_t Bits;
    Instruction *Wait;
    SmallVector<Instruction *> Live;
    BasicBlock *Resume = nullptr;
  };

  bool plan(bool AtWarpOperations);
  void findLive(Instruction &I);
  void findCheap();
  uint64_t bytesOf(const Instruction &Kept) const;
  bool isWorthwhile() const;
  Value *recompute(Value *V, DenseMap<Value *, Value *> &Made);
  SwitchInst *rewrite();
  Function *extract(SwitchInst *Choice, uint32_t From);

  Function &F;
  Instrumentation &With;
  IRBuilder<> B;
  MapVector<BasicBlock *, Cut> Cuts; ///< By the block after the wait.
  SmallVector<Instruction *> Live, Locals;
  /// How many instructions it takes each thread to compute a value again.
  DenseMap<const Value *, unsigned> Cheap;
};

void Splitter::findLive(Instruction &I) {
  SmallVector<BasicBlock *> Work;
  for (Use &U : I.uses()) {
    auto *Phi = dyn_cast<PHINode>(U.getUser());
    Work.push_back(Phi ? Phi->getIncomingBlock(U)
                       : cast<Instruction>(U.getUser())->getParent());
  }
  SmallPtrSet<BasicBlock *, 16> Seen = {I.getParent()};
  while (!Work.empty()) {
    BasicBlock *Block = Work.pop_back_val();
    if (!Seen.insert(Block).second)
      continue;
    append_range(Work, predecessors(Block));
    if (auto *At = Cuts.find(Block); At != Cuts.end()) {
      At->second.Live.push_back(&I);
      if (Live.empty() || Live.back() != &I)
        Live.push_back(&I);
    }
  }
}

void Splitter::findCheap() {
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      unsigned Cost = 0;
      for (Value *Operand : I.operands())
        if (isa<Instruction>(Operand))
          Cost += Cheap.lookup_or(Operand, MaxRecomputed);
      // What all threads share is computed once a sweep, and so costs nothing.
      if (I.hasMetadata(ThreadMetadata))
        Cheap[&I] = 1;
      else if (isMovable(I) && Cost < MaxRecomputed)
        Cheap[&I] = Cost ? Cost + 1 : 0;
    }
}

uint64_t Splitter::bytesOf(const Instruction &Kept) const {
  const DataLayout &Layout = F.getDataLayout();
  if (const auto *Slot = dyn_cast<AllocaInst>(&Kept))
    return alignTo(std::max<uint64_t>(*Slot->getAllocationSize(Layout), 1), 16);
  return Cheap.contains(&Kept) ? 0 : Layout.getTypeAllocSize(Kept.getType());
}

bool Splitter::isWorthwhile() const {
  uint64_t Size = 0, Bytes = 0;
  auto AddSection = [&](BasicBlock *First) {
    df_iterator_default_set<BasicBlock *> Seen;
    Seen.insert_range(make_first_range(Cuts));
    Seen.erase(First);
    for (BasicBlock *Block : depth_first_ext(First, Seen))
      Size += Block->size();
  };
  AddSection(&F.getEntryBlock());
  for (const auto &[After, Each] : Cuts) {
    AddSection(After);
    Size += 2 * Each.Live.size();
  }
  for (const Instruction *Kept : concat<Instruction *const>(Live, Locals))
    Bytes += bytesOf(*Kept);
  return Size < std::max<uint64_t>(MaxGrowth * F.getInstructionCount(), 1000) &&
         Bytes < MaxFrameBytes;
}

Value *Splitter::recompute(Value *V, DenseMap<Value *, Value *> &Made) {
  auto *I = dyn_cast<Instruction>(V);
  if (Value *Known = I ? Made.lookup(V) : V)
    return Known;
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand.set(recompute(Operand, Made));
  return Made[V] = B.Insert(Copy);
}

/// Makes F return at each cut, and begin with a choice of where to resume.
SwitchInst *Splitter::rewrite() {
  LLVMContext &Context = F.getContext();
  BasicBlock *Start = &F.getEntryBlock(),
             *Top = BasicBlock::Create(Context, "", &F, Start);
  for (Instruction &I : make_early_inc_range(*Start))
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && isa<Constant>(Slot->getArraySize()))
      Slot->moveBefore(*Top, Top->end());
  B.SetInsertPoint(Top);
  Value *Thread = B.CreateZExt(
      tag(B.CreateLoad(B.getInt32Ty(),
                       With.registerAt(B, offsetof(Registers, Thread))),
          ThreadMetadata, offsetof(Registers, Thread)),
      B.getInt64Ty());
  auto Element = [&](Value *Array, uint64_t Bytes) {
    return B.CreateInBoundsGEP(ArrayType::get(B.getInt8Ty(), Bytes), Array,
                               Thread);
  };
  Value *OwnStop =
      Element(tag(B.CreateLoad(B.getPtrTy(),
                               With.registerAt(B, offsetof(Registers, Stops))),
                  FixedMetadata),
              sizeof(Stop));
  CallInst *Frames = fixedCall(With.call(B, callFrames, {B.getInt64(0)}));
  uint64_t Used = 0;
  DenseMap<Instruction *, Value *> Places;
  for (Instruction *Kept : concat<Instruction *>(Live, Locals))
    if (uint64_t Bytes = bytesOf(*Kept)) {
      Places[Kept] = Element(B.CreatePtrAdd(Frames, B.getInt64(Used)), Bytes);
      Used += Bytes * FrameThreads;
    }
  Frames->setArgOperand(Frames->arg_size() - 1, B.getInt64(Used));
  SwitchInst *Choice = B.CreateSwitch(B.getInt32(0), Start);
  auto Keep = [&](Value *V, Value *At) {
    tag(B.CreateAlignedStore(V, At, Align()), FrameMetadata);
  };
  for (BasicBlock &Block : F)
    if (auto *End = dyn_cast<ReturnInst>(Block.getTerminator())) {
      B.SetInsertPoint(End);
      Keep(B.getInt32(0), OwnStop);
    }

  SmallVector<std::tuple<Instruction *, Value *, BasicBlock *>> Restored;
  for (auto &[After, Each] : Cuts) {
    B.SetInsertPoint(Each.Resume = BasicBlock::Create(Context, "", &F));
    Choice->addCase(B.getInt32(Each.Bits), Each.Resume);
    DenseMap<Value *, Value *> Made;
    for (Instruction *I : Each.Live) {
      Value *Place = Places.lookup(I);
      Restored.emplace_back(
          I,
          Cheap.contains(I) ? recompute(I, Made)
          : Place ? tag(B.CreateAlignedLoad(I->getType(), Place, Align()),
                        FrameMetadata)
                  : cast<Value>(Constant::getNullValue(I->getType())),
          Each.Resume);
    }
    B.CreateBr(After);

    BasicBlock *Before = Each.Wait->getParent();
    Before->getTerminator()->eraseFromParent();
    Each.Wait->eraseFromParent();
    B.SetInsertPoint(Before);
    for (Instruction *I : Each.Live)
      if (Value *Place = Places.lookup(I))
        Keep(I, Place);
    Keep(B.getInt32(Each.Bits), OwnStop);
    B.CreateRetVoid();
  }
  DenseMap<Instruction *, AllocaInst *> Slots;
  for (Instruction *I : Live)
    Slots[I] = DemoteRegToStack(*I);
  for (auto [I, Again, Resume] : Restored) {
    B.SetInsertPoint(Resume->getTerminator());
    B.CreateStore(Again, Slots[I]);
  }
  for (Instruction *Slot : Locals) {
    Slot->replaceAllUsesWith(Places[Slot]);
    Slot->eraseFromParent();
  }
  return Choice;
}

Function *Splitter::extract(SwitchInst *Choice, uint32_t From) {
  if (Choice)
    Choice->setCondition(B.getInt32(From));
  ValueToValueMapTy Map;
  Function *Code = CloneFunction(&F, Map);
  Code->setLinkage(GlobalValue::InternalLinkage);
  if (!Choice)
    return Code;
  removeUnreachableBlocks(*Code);
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : Code->getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && isAllocaPromotable(Slot))
      Slots.push_back(Slot);
  DominatorTree Dominators(*Code);
  PromoteMemToReg(Slots, Dominators);
  SmallVector<WeakTrackingVH> Unused;
  for (Instruction &I : make_early_inc_range(instructions(*Code))) {
    // A value that the section did not change is in its frame already.
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Load = Store ? dyn_cast<LoadInst>(Store->getValueOperand()) : nullptr;
    if (Load && Store->hasMetadata(FrameMetadata) &&
        Load->getPointerOperand() == Store->getPointerOperand())
      Store->eraseFromParent();
    else
      Unused.push_back(&I);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  return Code;
}

/// Chooses the cuts, and returns whether to make them.
bool Splitter::plan(bool AtWarpOperations) {
  SmallVector<Instruction *> Waits;
  for (Instruction &I : instructions(F))
    if (std::optional<uint32_t> Bits = tagOf(I, StopMetadata);
        Bits && (AtWarpOperations || std::bit_cast<Stop>(*Bits).IsBarrier))
      Waits.push_back(&I);
  if (Waits.empty() || Waits.size() > MaxCuts ||
      F.getInstructionCount() > MaxSplitSize)
    return false;
  Cuts.clear();
  Live.clear();
  Locals.clear();
  for (Instruction *I : Waits)
    Cuts[I->getParent()->splitBasicBlock(I->getNextNode())] = {
        *tagOf(*I, StopMetadata), I};
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); !Slot)
      findLive(I);
    else if (!Slot->isStaticAlloca())
      return false;
    else if (Slot->hasMetadata(LocalMetadata))
      Locals.push_back(Slot);
  findCheap();
  return isWorthwhile();
}

SmallVector<Section> Splitter::run() {
  if (!plan(/*AtWarpOperations=*/true) && !plan(/*AtWarpOperations=*/false))
    return {{0, extract(nullptr, 0)}};
  SwitchInst *Choice = rewrite();
  SmallVector<Section> Sections = {{0, extract(Choice, 0)}};
  for (const Cut &Each : make_second_range(Cuts))
    Sections.push_back({Each.Bits, extract(Choice, Each.Bits)});
  return Sections;
}

} // namespace

SmallVector<Section> splitAtBarriers(Function &Entry, Instrumentation &With) {
  removeUnreachableBlocks(Entry);
  return Splitter(Entry, With).run();
}

} // namespace cuda2ir::emulator
