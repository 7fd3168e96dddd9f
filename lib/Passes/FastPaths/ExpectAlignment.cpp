// A `float *` promises an alignment of only 4 bytes, so `p[4 * i]` to
// `p[4 * i + 3]` take four loads. Most pointers that a kernel is given come
// straight from an allocator, and then one load will do. A fast path counts on
// that, for the pointers whose accesses it makes wider.

#include "Passes/FastPaths/FastPath.h"

#include "Passes/Loops/Unrolling.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Vectorize/LoadStoreVectorizer.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

/// Threads that each read a few neighbours touch several cache lines with every
/// access. An access at one address for all threads costs 1.
constexpr uint64_t ScatteredAccess = 8;
/// The alignment of the widest access.
constexpr Align Widest = Align::Constant<16>();

/// A load or store through a parameter.
struct Access {
  Instruction *At;
  unsigned Parameter;
  Align IfAligned; ///< Its alignment, if the parameter has the widest.
};

SmallVector<Access> accessesOf(Function &F, FunctionAnalysisManager &Analyses) {
  SmallVector<Access> Found;
  auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  for (Instruction &I : instructions(F)) {
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (!Pointer || I.isAtomic() || I.isVolatile())
      continue;
    const SCEV *Address = SE.getSCEV(Pointer);
    const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
    const auto *Parameter =
        Base ? dyn_cast<Argument>(Base->getValue()) : nullptr;
    if (Parameter && !Parameter->hasByValAttr())
      Found.push_back(
          {&I, Parameter->getArgNo(),
           Align(1ULL << std::min(
                     SE.getMinTrailingZeros(SE.removePointerBase(Address)),
                     Log2(Widest)))});
  }
  return Found;
}

bool isRaised(const Access &Each) {
  return Each.IfAligned > getLoadStoreAlignment(Each.At);
}

uint64_t priceOf(const Access &Each, FunctionAnalysisManager &Analyses) {
  Function &F = *Each.At->getFunction();
  bool IsUniform = Analyses.getResult<UniformityInfoAnalysis>(F).isUniform(
      getLoadStorePointerOperand(Each.At));
  return runsOf(*Each.At, Analyses.getResult<LoopAnalysis>(F)) *
         (IsUniform ? 1 : ScatteredAccess);
}

/// What is saved if each access takes in as many neighbours as it can.
uint64_t mostSaved(Function &F, FunctionAnalysisManager &Analyses) {
  uint64_t Saved = 0;
  for (const Access &Each : accessesOf(F, Analyses))
    if (isRaised(Each))
      Saved +=
          priceOf(Each, Analyses) *
          (Each.IfAligned.value() / getLoadStoreAlignment(Each.At).value() - 1);
  return Saved;
}

using Costs = std::map<unsigned, uint64_t>;

/// The cost of the accesses through each parameter, once neighbours are joined
/// as the back end will join them.
Costs costsOnceJoined(Function &F, FunctionAnalysisManager &Analyses) {
  Analyses.invalidate(F, LoadStoreVectorizerPass().run(F, Analyses));
  Costs Found;
  for (const Access &Each : accessesOf(F, Analyses))
    Found[Each.Parameter] += priceOf(Each, Analyses);
  return Found;
}

void raise(Function &F, FunctionAnalysisManager &Analyses,
           function_ref<bool(unsigned Parameter)> IsAligned) {
  for (const Access &Each : accessesOf(F, Analyses))
    if (isRaised(Each) && IsAligned(Each.Parameter))
      setLoadStoreAlignment(Each.At, Each.IfAligned);
}

/// The parameters whose alignment is worth a test. A scratch copy shows it.
SmallVector<unsigned> worthAligning(Function &F,
                                    FunctionAnalysisManager &Analyses) {
  uint64_t Work = 0;
  for (Instruction &I : instructions(F))
    Work += costOf(I) * runsOf(I, Analyses.getResult<LoopAnalysis>(F));
  if (!isWorthTest(mostSaved(F, Analyses), Work))
    return {};
  ValueToValueMapTy Map;
  Function *Scratch = CloneFunction(&F, Map);
  Costs Before = costsOnceJoined(*Scratch, Analyses);
  raise(*Scratch, Analyses, [](unsigned) { return true; });
  Costs After = costsOnceJoined(*Scratch, Analyses);
  Analyses.clear(*Scratch, Scratch->getName());
  Scratch->eraseFromParent();

  SmallVector<unsigned> Chosen;
  uint64_t Saved = 0;
  for (auto [Parameter, Cost] : Before)
    if (After[Parameter] < Cost) {
      Saved += Cost - After[Parameter];
      Chosen.push_back(Parameter);
    }
  if (!isWorthTest(Saved, Work))
    Chosen.clear();
  return Chosen;
}

} // namespace

void expectAlignment(Module &M, FunctionAnalysisManager &Analyses) {
  for (Function *Kernel : SmallVector<Function *>(make_pointer_range(M))) {
    std::optional<FastPath> Path = FastPath::of(*Kernel);
    Function &F = Path ? *Path->Copy : *Kernel;
    if (FastPath::isCopy(*Kernel) || !mayCopyKernel(F))
      continue;
    SmallVector<unsigned> Chosen = worthAligning(F, Analyses);
    if (Chosen.empty())
      continue;
    if (!Path)
      Path = FastPath::create(*Kernel);
    raise(*Path->Copy, Analyses,
          [&](unsigned Parameter) { return is_contained(Chosen, Parameter); });
    Path->require([&](IRBuilder<> &B) {
      SmallVector<Value *> Addresses;
      for (unsigned Parameter : Chosen)
        Addresses.push_back(
            B.CreatePtrToInt(Path->Test->getArg(Parameter), B.getInt32Ty()));
      return B.CreateIsNull(
          B.CreateAnd(B.CreateOr(Addresses), Widest.value() - 1));
    });
  }
}

} // namespace cuda2ir
