// The host code of a file often shows what a kernel will be given: a block of
// 256 threads, a filter of 5 taps, a row of 1024. nvcc compiles the kernel
// without looking. Here a fast path has those numbers as constants, if they
// decide its divisions or the lengths of its loops.

#include "Passes/FastPaths/FastPath.h"

#include "Kernel/LaunchRecipe.h"
#include "Kernel/LaunchSite.h"
#include "Passes/Loops/Unrolling.h"
#include "Passes/Variants/Variants.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

#include <map>
#include <set>

using namespace llvm;

namespace cuda2ir {
namespace {

/// A loop with a known end or step gets shorter by this part, once unrolled.
constexpr uint64_t ShareOfLoop = 4;

/// Where a kernel finds a number: in a special register, or else in a
/// parameter.
struct Source {
  Intrinsic::ID Register = Intrinsic::not_intrinsic;
  uint64_t Parameter = 0, Offset = 0;
  auto operator<=>(const Source &) const = default;
};

using Numbers = std::map<Source, Numeric>;

/// The registers of one axis of the block or the grid.
struct Axis {
  Intrinsic::ID Index, Dimension;
};

using namespace Intrinsic;
constexpr Axis Axes[] = {
    {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_ntid_x},
    {nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_ntid_y},
    {nvvm_read_ptx_sreg_tid_z, nvvm_read_ptx_sreg_ntid_z},
    {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_nctaid_x},
    {nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_nctaid_y},
    {nvvm_read_ptx_sreg_ctaid_z, nvvm_read_ptx_sreg_nctaid_z}};

Numbers numbersOf(const LaunchSite &Site) {
  Numbers Known;
  for (auto [Side, Each] : zip(concat<const std::optional<uint64_t>>(
                                   Site.Block.Known, Site.Grid.Known),
                               Axes))
    if (Side && *Side && isUInt<31>(*Side))
      Known[{Each.Dimension}] = *Side;
  if (Site.Recipe)
    for (const RecipeArgument &Given : Site.Recipe->Arguments)
      if (std::optional<Numeric> Number = constantOf(Given.Value);
          Number && *Number >= INT64_MIN && *Number <= INT64_MAX)
        Known[{.Parameter = Given.Parameter, .Offset = Given.Offset}] = *Number;
  return Known;
}

/// For each kernel, the numbers that all of its launches agree on.
StringMap<Numbers> agreedNumbers(const Module &M) {
  StringMap<Numbers> Agreed;
  for (const LaunchSite &Site : readLaunches(M)) {
    Numbers Own = numbersOf(Site);
    std::erase_if(Agreed.try_emplace(Site.Symbol, Own).first->second,
                  [&](const auto &Each) { return !is_contained(Own, Each); });
  }
  return Agreed;
}

bool isOnlyRead(const Value &Pointer) {
  return all_of(Pointer.uses(), [](const Use &U) {
    const User *By = U.getUser();
    return isa<LoadInst>(By) ||
           (isa<MemTransferInst>(By) && U.getOperandNo() == 1) ||
           (isa<GetElementPtrInst>(By) && isOnlyRead(*By));
  });
}

/// A value of a kernel that the launches fix.
struct Read {
  Value *Result;
  Source From;
  ConstantInt *Number;
};

SmallVector<Read> readsOf(Function &F, const Numbers &Known) {
  SmallVector<Read> Reads;
  auto Add = [&](Value &V, Source From) {
    auto *Type = dyn_cast<IntegerType>(V.getType());
    auto Found = Known.find(From);
    if (Type && Found != Known.end() && !V.use_empty())
      Reads.push_back({&V, From,
                       ConstantInt::getSigned(Type, int64_t(Found->second),
                                              /*ImplicitTrunc=*/true)});
  };
  SmallPtrSet<const Value *, 4> Structs;
  for (Argument &Parameter : F.args())
    if (!Parameter.hasByValAttr())
      Add(Parameter, {.Parameter = Parameter.getArgNo()});
    else if (isOnlyRead(Parameter))
      Structs.insert(&Parameter);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
      Add(I, {Call->getIntrinsicID()});
    } else if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple()) {
      int64_t Offset = 0;
      Value *Base = GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                     Offset, F.getDataLayout());
      if (Structs.contains(Base))
        Add(I, {.Parameter = cast<Argument>(Base)->getArgNo(),
                .Offset = uint64_t(Offset)});
    }
  return Reads;
}

/// Whether I compares L's counter with its end, or steps it.
bool steers(const Instruction &I, const Loop &L) {
  return any_of(I.users(), [&](const User *U) {
    const BasicBlock *In = cast<Instruction>(U)->getParent();
    return isa<BranchInst>(U) ? L.contains(In) && L.isLoopExiting(In)
                              : isa<PHINode>(U) && In == L.getHeader() &&
                                    I.getOpcode() == Instruction::Add;
  });
}

bool paysOff(Function &F, ArrayRef<Read> Reads) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallPtrSet<const Value *, 32> Fixed(
      from_range, map_range(Reads, std::mem_fn(&Read::Result)));
  auto IsFixed = [&](const Value *V) { return Fixed.contains(V); };
  auto IsConstant = [&](const Value *V) {
    return isa<Constant>(V) || IsFixed(V) || isHiddenZero(*V);
  };
  uint64_t Work = 0, Saved = 0;
  DenseMap<const Loop *, uint64_t> WorkOf;
  SmallPtrSet<const Loop *, 8> Steered;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      const Loop *L = Loops.getLoopFor(Block);
      uint64_t Cost = runsOf(I, Loops) * costOf(I);
      Work += Cost;
      WorkOf[L] += Cost;
      if (none_of(I.operands(), IsFixed))
        continue;
      if (!I.mayReadOrWriteMemory() && all_of(I.operands(), IsConstant)) {
        Fixed.insert(&I);
        Saved += Cost;
      } else if (I.isIntDivRem() && IsFixed(I.getOperand(1))) {
        Saved += Cost;
      } else if (L && I.getOpcode() == Instruction::Mul) {
        // A stride becomes a constant offset, with no address to compute.
        Saved += 2 * Cost;
      } else if (L && steers(I, *L)) {
        Steered.insert(L);
      }
    }
  for (const Loop *L : Steered)
    Saved += WorkOf[L] / ShareOfLoop;
  return isWorthTest(Saved, Work);
}

Value *readAgain(IRBuilder<> &B, Function &Test, const Read &Wanted) {
  if (Wanted.From.Register)
    return B.CreateIntrinsic(Wanted.From.Register, {});
  Value *Parameter = Test.getArg(Wanted.From.Parameter);
  const auto *Load = dyn_cast<LoadInst>(Wanted.Result);
  if (!Load)
    return Parameter;
  return B.CreateAlignedLoad(
      Load->getType(),
      B.CreatePtrAdd(Parameter, B.getInt64(Wanted.From.Offset)),
      Load->getAlign());
}

/// Tests each number at the start, and puts it into the copy.
void expect(const FastPath &Path, const Numbers &Known) {
  std::set<std::pair<Source, Type *>> Tested;
  auto Require = [&](const Read &Each) {
    if (Tested.emplace(Each.From, Each.Number->getType()).second)
      Path.require([&](IRBuilder<> &B) {
        return B.CreateICmpEQ(readAgain(B, *Path.Test, Each), Each.Number);
      });
  };
  for (const Read &Each : readsOf(*Path.Copy, Known)) {
    Require(Each);
    Each.Result->replaceAllUsesWith(Each.Number);
  }
  // An index is below its dimension.
  for (Instruction &I : instructions(*Path.Copy))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      for (auto [Index, Dimension] : Axes) {
        auto Side = Known.find({Dimension});
        if (Call->getIntrinsicID() != Index || Side == Known.end())
          continue;
        ConstantInt *End = ConstantInt::get(cast<IntegerType>(I.getType()),
                                            uint64_t(Side->second));
        Require({&I, {Dimension}, End});
        ConstantRange Range(APInt(32, 0), End->getValue());
        Call->addRangeRetAttr(
            Range.intersectWith(Call->getRange().value_or(Range)));
      }
}

} // namespace

void expectLaunches(Module &M, function_ref<void(Function &)> Simplify) {
  StringMap<Numbers> Agreed = agreedNumbers(M);
  for (Function *F : SmallVector<Function *>(make_pointer_range(M))) {
    auto Known =
        Agreed.find(F->hasFnAttribute(VersionAttribute)
                        ? F->getFnAttribute(VersionAttribute).getValueAsString()
                        : F->getName());
    if (Known == Agreed.end() || !mayCopyKernel(*F) ||
        !paysOff(*F, readsOf(*F, Known->second)))
      continue;
    FastPath Path = FastPath::create(*F);
    expect(Path, Known->second);
    Simplify(*Path.Copy);
  }
}

} // namespace cuda2ir
