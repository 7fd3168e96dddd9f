#include "Driver/Examine.h"

#include "Backend/Ptxas.h"

namespace cuda2ir {

Result<Examination> examine(const Job &Work, Diagnostics &Messages) {
  // Findings are shown at real places.
  Job Unmapped = Work;
  Unmapped.Options.PrefixMaps.clear();
  CUDA2IR_TRY_VALUE(Translated, Translation::create(Unmapped, Messages));
  Examination Seen{Translated.target().gpu(), Translated.facts()};
  CUDA2IR_TRY_VALUE(Ptx, Translated.emit(OutputKind::Ptx, Messages));
  Result<Assembly> Assembled = assemble(Ptx, Work.Options, Translated.target());
  if (!Assembled) {
    Seen.Refusal = Assembled.failure();
    return Seen;
  }
  if (Work.Options.ShowPtxasMessages)
    reportPtxasMessages(*Assembled, Work.Options, Messages);
  for (KernelFacts &Kernel : Seen.Kernels)
    if (auto Found = Assembled->Resources.find(Kernel.Signature.Symbol);
        Found != Assembled->Resources.end())
      Kernel.Resources = Found->second;
  return Seen;
}

} // namespace cuda2ir
