// Clang takes the alignment of `*(int4 *)&tile[i]` from the declaration of
// `tile`, so into an array of `char` it would copy byte by byte. LLVM cannot
// improve on that, since it knows nothing about an address that has been cast
// from one address space to another. For the same reason it would not join two
// loads from one element of a table in global or constant memory.

#include "Passes/Passes.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// The alignment of the widest access. nvcc gives it to dynamic shared memory.
constexpr Align Widest = Align::Constant<16>();

bool isShared(const GlobalVariable &Array) {
  return Array.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool isDynamic(const GlobalVariable &Array) {
  const auto *Type = dyn_cast<ArrayType>(Array.getValueType());
  return Array.isDeclaration() && Type && Type->getNumElements() == 0;
}

/// The alignment of Pointer, if it points into a variable. This raises a shared
/// array's own alignment, for a static one only up to Wanted, to save room.
Align alignmentOf(Value *Pointer, Align Wanted, Function &F,
                  FunctionAnalysisManager &Analyses) {
  if (!isa<GlobalVariable>(getUnderlyingObjectAggressive(Pointer)))
    return Align();
  auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  const SCEV *Address = SE.getSCEV(Pointer);
  const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
  if (!Base)
    return Align();
  const DataLayout &Layout = F.getDataLayout();
  APInt Fixed(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Start = Base->getValue()->stripAndAccumulateConstantOffsets(
      Layout, Fixed, /*AllowNonInbounds=*/true);
  if (!isa<GlobalVariable>(Start))
    return Align();
  Align Offset(uint64_t(1) << std::min(
                   {SE.getMinTrailingZeros(SE.removePointerBase(Address)),
                    Fixed.countr_zero(), Log2(Widest)}));

  auto &Array = cast<GlobalVariable>(*Start);
  Align Raised = !isShared(Array)          ? Align()
                 : isDynamic(Array)        ? Widest
                 : Array.hasLocalLinkage() ? std::min(Wanted, Offset)
                                           : Align();
  if (Array.getPointerAlignment(Layout) < Raised)
    Array.setAlignment(Raised);
  return std::min(Offset, Array.getPointerAlignment(Layout));
}

} // namespace

bool alignShared(Function &F, FunctionAnalysisManager &Analyses) {
  bool Changed = false;
  auto Better = [&](Value *Pointer, MaybeAlign Old, MaybeAlign Wanted) {
    Align New = alignmentOf(Pointer, Wanted.valueOrOne(), F, Analyses);
    Changed |= New > Old.valueOrOne();
    return std::max(New, Old.valueOrOne());
  };
  for (Instruction &I : instructions(F)) {
    if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
      Copy->setDestAlignment(Better(Copy->getRawDest(), Copy->getDestAlign(),
                                    Copy->getSourceAlign()));
      Copy->setSourceAlignment(Better(
          Copy->getRawSource(), Copy->getSourceAlign(), Copy->getDestAlign()));
    } else if (Value *Pointer = getLoadStorePointerOperand(&I)) {
      Align Natural = F.getDataLayout().getABITypeAlign(getLoadStoreType(&I));
      setLoadStoreAlignment(
          &I, Better(Pointer, getLoadStoreAlignment(&I), Natural));
    }
  }
  return Changed;
}

} // namespace cuda2ir
