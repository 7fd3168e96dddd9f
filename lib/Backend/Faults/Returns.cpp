// ptxas turns a branch to a bare `ret` into a conditional return. If that
// stands under another condition, it may then make the remaining threads wait
// for the whole warp, as if the others had ended. But they are in the caller,
// and if they wait there too, the kernel hangs.
//
// `pmevent.mask 0` does nothing, but it makes all threads meet before `ret`.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda2ir {

void joinBeforeReturning(const ptx::Function &F, PrintedPtx &Ptx) {
  auto Branches = [](const ptx::Statement &S) {
    return S.Guard && S.mnemonic() == "bra";
  };
  if (F.IsKernel || count_if(F.Body, Branches) < 2)
    return;
  bool SetsResult = false;
  for (const ptx::Statement &S : F.Body) {
    if (S.Name == "ret" && leadsLine(S) && !SetsResult)
      Ptx.insertBefore(Ptx.linesOf(S.Text), "\tpmevent.mask \t0;\n");
    if (S.Kind == ptx::Statement::Instruction)
      SetsResult = S.Name.starts_with("st.param.");
  }
}

} // namespace cuda2ir
