// NVPTX aligns the struct parameters of any internal function to 16 bytes,
// since it expects to see every caller. It does so for a static kernel under
// -rdc too, whose callers lay out the arguments as C++ does. So such a kernel
// is external while the back end runs, and its `.visible` is then taken out of
// the PTX.

#include "Backend/Faults/Faults.h"

#include "Backend/PrintedPtx.h"
#include "Kernel/Metadata.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

std::vector<std::string> exposeStaticKernels(Module &M) {
  std::vector<std::string> Exposed;
  for (Function &F : M)
    if (isKernel(F) && F.hasLocalLinkage() &&
        any_of(F.args(), std::mem_fn(&Argument::hasByValAttr))) {
      F.setLinkage(GlobalValue::ExternalLinkage);
      Exposed.push_back(F.getName().str());
    }
  return Exposed;
}

void hideStaticKernels(const std::vector<std::string> &Exposed,
                       PrintedPtx &Ptx) {
  for (const ptx::Statement &S : Ptx.Statements)
    if (S.Name == ".visible" && S.Words.size() > 1 &&
        is_contained(Exposed, S.Words[1]))
      Ptx.replace(S.Text.substr(0, S.Name.size() + 1), "");
}

} // namespace cuda2ir
