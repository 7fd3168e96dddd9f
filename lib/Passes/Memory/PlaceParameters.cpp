// A function that is not inlined takes generic pointers. Where every caller
// passes shared memory, or every caller global memory, its accesses can say so.

#include "Passes/Analysis/AddressSpaces.h"
#include "Passes/Passes.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

bool placeParameters(Module &M) {
  // It builds on what inferGlobalPointers finds in the whole module.
  if (M.getNamedMetadata(PartMark))
    return false;
  SmallVector<std::pair<Argument *, unsigned>> Placed;
  for (Function &F : M) {
    if (!F.hasLocalLinkage() || F.hasOptNone() ||
        F.getCallingConv() == CallingConv::PTX_Kernel)
      continue;
    for (Argument &Parameter : F.args())
      if (Parameter.getType() == PointerType::getUnqual(M.getContext()))
        if (unsigned Space = spaceOf(Parameter, /*InCallers=*/true);
            Space == ADDRESS_SPACE_GLOBAL || Space == ADDRESS_SPACE_SHARED)
          Placed.emplace_back(&Parameter, Space);
  }
  for (auto [Parameter, Space] : Placed)
    markSpace(*Parameter, Space);
  return !Placed.empty();
}

} // namespace cuda2ir
