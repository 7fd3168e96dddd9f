// The settings of a variant that steer loop passes. They are attributes of
// functions, so they hold for one kernel and not for the module.

#include "Passes/Passes.h"
#include "Passes/Variants/Variants.h"

#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace cuda2ir {

/// Instructions after unrolling, beyond which ptxas takes too long.
static constexpr uint64_t MaxUnrolledSize = 16384;

static uint64_t settingFor(const Loop &L) {
  return L.getHeader()->getParent()->getFnAttributeAsParsedInteger(
      UnrollAttribute);
}

static bool mayRepeat(const Loop &L, uint64_t Times) {
  uint64_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->sizeWithoutDebug();
  return !(hasUnrollTransformation(&L) & TM_Disable) &&
         Size * Times <= MaxUnrolledSize;
}

static void replaceHints(Loop &L, StringRef Name, unsigned Count = 0) {
  LLVMContext &Context = L.getHeader()->getContext();
  SmallVector<Metadata *> Hint{MDString::get(Context, Name)};
  if (Count)
    Hint.push_back(ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Context), Count)));
  L.setLoopID(makePostTransformationMetadata(Context, L.getLoopID(),
                                             {"llvm.loop.unroll."},
                                             {MDNode::get(Context, Hint)}));
}

void applyFullUnrolling(Loop &L, LoopStandardAnalysisResults &Analyses) {
  if (settingFor(L) != Variant::FullUnroll)
    return;
  if (unsigned Trips = Analyses.SE.getSmallConstantTripCount(&L);
      Trips > 1 && mayRepeat(L, Trips))
    replaceHints(L, "llvm.loop.unroll.full");
}

void applyUnrollCount(Loop &L, LoopStandardAnalysisResults &Analyses) {
  uint64_t Count = settingFor(L);
  if (!Count || Count == Variant::FullUnroll)
    return applyFullUnrolling(L, Analyses);
  if (!L.isInnermost() || !mayRepeat(L, Count))
    return;
  if (Count == 1)
    replaceHints(L, "llvm.loop.unroll.disable");
  else
    replaceHints(L, "llvm.loop.unroll.count", Count);
}

void honourLoopSettings(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerShouldRunOptionalPassCallback([](StringRef Pass, Any Unit) {
    const auto *const *F = any_cast<const Function *>(&Unit);
    return !F || !(*F)->hasFnAttribute(NoLoopPassesAttribute) ||
           !is_contained<StringRef>(
               {PassName<promoteAccumulators>, PassName<batchLoads>,
                PassName<unrollStridedLoops>, PassName<unrollWarpLoops>,
                PassName<unswitchLoops>},
               Pass);
  });
}

} // namespace cuda2ir
