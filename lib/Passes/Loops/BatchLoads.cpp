// Starts the loads of several iterations before their stores, so that a thread
// waits for memory once for all of them.
//
//   for (i...)                   if (y[...] and x[...] do not overlap)
//     y[i] -= s * x[i];    ->      for (; 4 are left; i += 4) {
//                                    load y[i..i+3] and x[i..i+3];
//                                    compute and store four times;
//                                  }
//                                the loop as it was, for what is left
//
// A load of what the batch itself stores takes that value. Where a loop has no
// stores left and walks along aligned rows, a batch loads vectors.

#include "Passes/Loops/BatchPlan.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir {
namespace {

using Source = BatchPlan::Source;

class Batcher {
public:
  Batcher(Loop &L, BatchPlan &Plan) : L(L), Body(*L.getHeader()), Plan(Plan) {}
  void transform();

private:
  void emitBatch(IRBuilder<> &B, MutableArrayRef<Value *> Pointers,
                 ArrayRef<Value *> Strides, bool Vectors,
                 ValueToValueMapTy &Map);

  Loop &L;
  BasicBlock &Body;
  BatchPlan &Plan;
};

/// Emits the iterations of one batch. On entry Map gives the values of the
/// loop's phis, and on return those of the last iteration. Pointers has one
/// address for each group of accesses, and is advanced to the next batch.
void Batcher::emitBatch(IRBuilder<> &B, MutableArrayRef<Value *> Pointers,
                        ArrayRef<Value *> Strides, bool Vectors,
                        ValueToValueMapTy &Map) {
  // Compute each address from the one before it. Multiples of the stride would
  // each take a register.
  std::vector<SmallVector<Value *>> Walks(Plan.All.size());
  for (auto [Walk, Pointer, Stride] : zip(Walks, Pointers, Strides))
    for (unsigned Iteration = 0; Pointer && Iteration < Plan.Batch; ++Iteration)
      Pointer = B.CreatePtrAdd(Walk.emplace_back(Pointer), Stride);
  auto AddressOf = [&](const Access &Each, unsigned Iteration) {
    return B.CreatePtrAdd(
        Walks[Each.Group][Iteration],
        ConstantInt::getSigned(Strides[Each.Group]->getType(), Each.Offset));
  };
  DenseMap<std::pair<const Access *, unsigned>, Value *> Values;
  for (unsigned Iteration = 0; Iteration < Plan.Batch; ++Iteration)
    for (const Access &Load : Plan.All) {
      if (Load.writes() ||
          Plan.sourceOf(Load, Iteration).Kind != Source::Early ||
          Values.contains({&Load, Iteration}))
        continue;
      B.SetCurrentDebugLocation(Load.Inst->getDebugLoc());
      unsigned Lanes =
          Vectors && Plan.isVector(Load) ? VectorBytes / Load.Size : 1;
      LoadInst *Early =
          Lanes > 1
              ? B.CreateAlignedLoad(FixedVectorType::get(Load.type(), Lanes),
                                    AddressOf(Load, Iteration),
                                    Align(VectorBytes))
              : B.CreateAlignedLoad(Load.type(), AddressOf(Load, Iteration),
                                    getLoadStoreAlignment(Load.Inst));
      Early->copyMetadata(*Load.Inst, LLVMContext::MD_invariant_load);
      for (unsigned Lane = 0; Lane < Lanes; ++Lane)
        Values[{&Load, Iteration + Lane}] =
            Lanes > 1 ? B.CreateExtractElement(Early, Lane) : Early;
    }

  auto Mapped = [&](Value *V) -> Value * {
    return Map.count(V) ? static_cast<Value *>(Map[V]) : V;
  };
  for (unsigned Iteration = 0; Iteration < Plan.Batch; ++Iteration) {
    if (Iteration) {
      SmallVector<Value *> Next;
      for (PHINode &Phi : Body.phis())
        Next.push_back(Mapped(Phi.getIncomingValueForBlock(&Body)));
      for (auto [Phi, Value] : zip(Body.phis(), Next))
        Map[&Phi] = Value;
    }
    const Access *Next = Plan.All.data();
    for (Instruction &I : make_range(Body.getFirstNonPHIIt(),
                                     Body.getTerminator()->getIterator())) {
      const Access *Each = isa<LoadInst, StoreInst>(I) ? Next++ : nullptr;
      if (Source From = Each && !Each->writes()
                            ? Plan.sourceOf(*Each, Iteration)
                            : Source{Source::InPlace};
          From.Kind != Source::InPlace) {
        Map[&I] = From.Store ? Values[{From.Store, From.Iteration}]
                             : Values[{Each, Iteration}];
        continue;
      }
      if (isa<NoAliasScopeDeclInst>(I))
        continue;
      B.SetCurrentDebugLocation(I.getDebugLoc());
      Instruction *Copy = I.clone();
      RemapInstruction(Copy, Map,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      // Its alias scopes may hold only within one iteration.
      Copy->setAAMetadata(AAMDNodes());
      if (Each && Plan.Steps[Each->Group])
        Copy->setOperand(Each->writes(), AddressOf(*Each, Iteration));
      if (Each && Each->writes())
        Values[{Each, Iteration}] = Copy->getOperand(0);
      Map[&I] = B.Insert(Copy);
    }
  }
}

void Batcher::transform() {
  assert(L.getNumBlocks() == 1 && Plan.Batch > 1 && "the plan was not made");
  bool Vectors =
      any_of(Plan.All, [&](const Access &Each) { return Plan.isVector(Each); });
  announce(
      PassName<batchLoads>, L,
      formatv("the loads of {0} iterations start together{1}{2}", Plan.Batch,
              Vectors ? ", as vectors where they are aligned" : "",
              Plan.Test->overlapTests() ? ", behind a test for overlap" : ""));
  BasicBlock *Before = L.getLoopPreheader(), *Exit = L.getExitBlock();
  IRBuilder<> B(Before->getTerminator());
  auto Expand = [&](const SCEV *S) {
    return Plan.Expander.expandCodeFor(S, nullptr, Before->getTerminator());
  };
  Value *Passes = Plan.Test->emit(Plan.Expander), *IsAligned = B.getTrue();
  SmallVector<Value *> Starts(Plan.All.size()), Strides(Plan.All.size());
  for (auto [Index, Each] : enumerate(Plan.All)) {
    if (Each.Group != Index || !Plan.Steps[Index])
      continue;
    Starts[Index] =
        Expand(Plan.Steps[Index]->isZero()
                   ? Each.Address
                   : cast<SCEVAddRecExpr>(Each.Address)->getStart());
    Strides[Index] = Expand(Plan.Steps[Index]);
    if (Plan.isVector(Each))
      IsAligned =
          B.CreateAnd(B.CreateIsNull(B.CreateAnd(
                          B.CreatePtrToInt(Starts[Index], B.getInt32Ty()),
                          VectorBytes - 1)),
                      IsAligned);
  }
  // A count that wraps to 0 leaves everything to the old loop.
  Value *Count = Expand(Plan.BackEdges);
  Count = B.CreateZExt(
      Count,
      B.getIntNTy(std::max(32u, Count->getType()->getIntegerBitWidth())));
  auto Number = [&](unsigned Value) {
    return ConstantInt::get(Count->getType(), Value);
  };
  Count = B.CreateAdd(Count, Number(1));
  Value *Batches = B.CreateUDiv(Count, Number(Plan.Batch)),
        *IsWhole = B.CreateIsNull(B.CreateURem(Count, Number(Plan.Batch)));
  Value *IsLong = B.CreateIsNotNull(Batches);

  auto NewBlock = [&](const char *Name) {
    return BasicBlock::Create(B.getContext(), Name, Body.getParent(), &Body);
  };
  // The test gets a block of its own, so that a short loop can skip it.
  BasicBlock *Testing = NewBlock("batch.test"),
             *Choice = NewBlock("batch.choice"), *Rest = NewBlock("batch.rest");
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Testing, Rest, IsLong));
  BranchInst::Create(Choice, Rest, Passes, Testing);
  B.SetInsertPoint(Rest);
  SmallVector<PHINode *> Resumed;
  for (PHINode &Phi : Body.phis()) {
    Resumed.push_back(B.CreatePHI(Phi.getType(), 3));
    for (BasicBlock *From : {Before, Testing})
      Resumed.back()->addIncoming(Phi.getIncomingValueForBlock(Before), From);
    Phi.setIncomingValueForBlock(Before, Resumed.back());
  }
  B.CreateBr(&Body);
  Body.replacePhiUsesWith(Before, Rest);

  auto EmitLoop = [&](bool WithVectors) {
    BasicBlock *Main = NewBlock("batch"), *After = NewBlock("batch.end");
    B.SetInsertPoint(Main);
    auto NewPhi = [&](Value *Start) {
      PHINode *Phi = B.CreatePHI(Start->getType(), 2);
      Phi->addIncoming(Start, Choice);
      return Phi;
    };
    ValueToValueMapTy Map;
    SmallVector<PHINode *> Carried;
    for (auto [Phi, Start] : zip(Body.phis(), Resumed))
      Map[&Phi] = Carried.emplace_back(NewPhi(Start->getIncomingValue(0)));
    SmallVector<Value *> Pointers;
    for (Value *Start : Starts)
      Pointers.push_back(Start ? NewPhi(Start) : nullptr);
    PHINode *Left = NewPhi(Batches);
    SmallVector<Value *> Advanced = Pointers;
    emitBatch(B, Advanced, Strides, WithVectors, Map);

    auto Last = [&](PHINode &Phi) -> Value * {
      Value *V = Phi.getIncomingValueForBlock(&Body);
      return Map.count(V) ? static_cast<Value *>(Map[V]) : V;
    };
    for (auto [Phi, Own, Resume] : zip(Body.phis(), Carried, Resumed)) {
      Own->addIncoming(Last(Phi), Main);
      Resume->addIncoming(Last(Phi), After);
    }
    for (PHINode &Phi : Exit->phis())
      Phi.addIncoming(Last(Phi), After);
    for (auto [Pointer, Next] : zip(Pointers, Advanced))
      if (Pointer)
        cast<PHINode>(Pointer)->addIncoming(Next, Main);
    Left->addIncoming(B.CreateSub(Left, Number(1)), Main);
    MDNode *NoUnroll =
        MDNode::get(B.getContext(),
                    MDString::get(B.getContext(), "llvm.loop.unroll.disable"));
    B.CreateCondBr(B.CreateIsNull(Left->getIncomingValue(1)), After, Main)
        ->setMetadata(LLVMContext::MD_loop,
                      makePostTransformationMetadata(B.getContext(), nullptr,
                                                     {}, NoUnroll));
    BranchInst::Create(Exit, Rest, IsWhole, After);
    return Main;
  };
  BasicBlock *Plain = EmitLoop(false);
  if (Vectors)
    BranchInst::Create(EmitLoop(true), Plain, IsAligned, Choice);
  else
    BranchInst::Create(Plain, Choice);
}

} // namespace

bool batchLoads(Function &F, FunctionAnalysisManager &Analyses) {
  return transformLoops(F, Analyses, [&](Loop &L) {
    if (!L.isInnermost())
      return false;
    BatchPlan Plan(L, Analyses.getResult<ScalarEvolutionAnalysis>(F),
                   Analyses.getResult<AAManager>(F),
                   Analyses.getResult<DominatorTreeAnalysis>(F));
    if (!Plan.make())
      return false;
    Batcher(L, Plan).transform();
    addStringMetadataToLoop(&L, FallbackMark, 1);
    return true;
  });
}

} // namespace cuda2ir
