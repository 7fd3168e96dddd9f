// To LLVM, `fneg` and `fabs` change only the sign bit, so InstCombine makes
// them of `xor`, `and` and `or` on a float's bits. NVPTX selects `neg` and
// `abs`, which replace a NaN's payload and may flush a denormal (llvm-project
// PR 219089). The back end cannot tell these from the negations that the user
// wrote, which must stay as they are, so they are never formed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/Any.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace cuda2ir {

/// `noimplicitfloat` turns those folds off. It turns the vectorisers off too,
/// so a function has it only while InstCombine runs.
void keepSignBitOperations(PassInstrumentationCallbacks &Callbacks) {
  auto Marked = std::make_shared<Function *>(nullptr);
  Callbacks.registerBeforeNonSkippedPassCallback(
      [Marked, &Callbacks](StringRef Class, const Any &Unit) {
        if (Callbacks.getPassNameForClassName(Class) != "instcombine")
          return;
        auto *F = const_cast<Function *>(any_cast<const Function *>(Unit));
        if (F->hasFnAttribute(Attribute::NoImplicitFloat))
          return;
        F->addFnAttr(Attribute::NoImplicitFloat);
        *Marked = F;
      });
  Callbacks.registerAfterPassCallback(
      [Marked](StringRef, const Any &, const PreservedAnalyses &) {
        if (Function *F = std::exchange(*Marked, nullptr))
          F->removeFnAttr(Attribute::NoImplicitFloat);
      });
}

} // namespace cuda2ir
