// What is known of a launch, put where the optimiser sees it.
//
// cuda2ir-annotate-ranges gives each read of an index or a dimension the range
// that the architecture and the kernel's own bounds allow.
//
// cuda2ir-fold-geometry takes a kernel's "nvvm.reqntid" and "cuda2ir.grid" for
// facts, in the kernel and in its own copy of each function that it calls:
//   call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()   ->   256

#include "Kernel/KernelFacts.h"
#include "Kernel/LaunchSite.h"
#include "Kernel/Metadata.h"
#include "Passes/Passes.h"
#include "Passes/Variants/Variants.h"
#include "Target/Limits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

/// A read of threadIdx, blockIdx, blockDim or gridDim.
struct Read {
  bool OfGrid, IsDimension;
  unsigned Axis;
};

std::optional<Read> classify(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  if (!Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return std::nullopt;
  bool IsDimension = Name.consume_front("n");
  auto [Register, Axis] = Name.split('.');
  if ((Register != "tid" && Register != "ctaid") || Axis == "w")
    return std::nullopt;
  return Read{Register == "ctaid", IsDimension, unsigned(Axis[0] - 'x')};
}

/// Keeps the result between Low and High, both included.
void narrow(Instruction &I, uint64_t Low, uint64_t High) {
  auto &Call = cast<CallBase>(I);
  ConstantRange Range(APInt(32, Low), APInt(32, High + 1));
  if (std::optional<ConstantRange> Before = Call.getRange())
    Range = Range.intersectWith(*Before);
  Call.addRangeRetAttr(Range);
}

struct Geometry {
  std::optional<Sides> Block, Grid;
  auto operator<=>(const Geometry &) const = default;
};

Geometry geometryOf(const Function &F) {
  return {sidesAttribute(F, "nvvm.reqntid"), sidesAttribute(F, "cuda2ir.grid")};
}

class GeometryFolder {
public:
  explicit GeometryFolder(Module &M) {
    for (Function &F : M)
      if (any_of(instructions(F),
                 [](auto &I) { return classify(I).has_value(); }))
        Readers.insert(&F);
    for (size_t I = 0; I < Readers.size(); ++I)
      for (User *U : Readers[I]->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Readers.insert(Call->getFunction());
  }

  void fold(Function &F, const Geometry &Known) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (std::optional<Read> What = classify(I)) {
        if (const auto &Shape = What->OfGrid ? Known.Grid : Known.Block)
          foldRead(I, What->IsDimension, (*Shape)[What->Axis]);
      } else if (auto *Call = dyn_cast<CallBase>(&I)) {
        Function *Callee = Call->getCalledFunction();
        if (Readers.contains(Callee) && !Callee->isInterposable())
          Call->setCalledFunction(copyOf(*Callee, Known));
      }
    }
  }

  /// Deletes each function whose calls all went to copies, and gives a copy its
  /// name.
  void dropOriginals() {
    for (bool Dropped = true; std::exchange(Dropped, false);)
      for (auto &[Original, Copy] : Made)
        if (auto *F = cast_or_null<Function>(Original);
            F && F->use_empty() && F->hasLocalLinkage()) {
          Copy->takeName(F);
          F->eraseFromParent();
          Dropped = true;
        }
  }

private:
  static void foldRead(Instruction &I, bool IsDimension, uint64_t Side) {
    if (!IsDimension && Side > 1)
      return narrow(I, 0, Side - 1);
    I.replaceAllUsesWith(ConstantInt::get(I.getType(), IsDimension ? Side : 0));
    I.eraseFromParent();
  }

  Function *copyOf(Function &F, const Geometry &Known) {
    Function *&Copy = Copies[{&F, Known}];
    if (!Copy) {
      ValueToValueMapTy Map;
      Copy = CloneFunction(&F, Map);
      Copy->setLinkage(GlobalValue::InternalLinkage);
      Copy->setComdat(nullptr);
      Made.emplace_back(&F, Copy);
      fold(*Copy, Known);
    }
    return Copy;
  }

  SetVector<Function *> Readers;
  std::map<std::pair<Function *, Geometry>, Function *> Copies;
  std::vector<std::pair<WeakVH, Function *>> Made;
};

} // namespace

bool annotateRanges(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    std::optional<Sides> Bounds = sidesAttribute(F, "nvvm.maxntid");
    uint64_t MostThreads =
        Bounds ? productOf(*Bounds) : Limits::ThreadsPerBlock;
    for (Instruction &I : instructions(F))
      if (std::optional<Read> What = classify(I)) {
        uint64_t Longest =
            What->OfGrid
                ? Limits::GridSides[What->Axis]
                : std::min(Limits::BlockSides[What->Axis], MostThreads);
        narrow(I, What->IsDimension, Longest - !What->IsDimension);
        Changed = true;
      }
  }
  return Changed;
}

void foldGeometryOf(Function &Kernel) {
  GeometryFolder Folding(*Kernel.getParent());
  Folding.fold(Kernel, geometryOf(Kernel));
  Folding.dropOriginals();
}

bool foldGeometry(Module &M) {
  GeometryFolder Folding(M);
  bool Changed = false;
  for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
    if (Geometry Known = geometryOf(*F);
        isKernel(*F) && (Known.Block || Known.Grid)) {
      Folding.fold(*F, Known);
      Changed = true;
    }
  Folding.dropOriginals();
  return Changed;
}

} // namespace cuda2ir
