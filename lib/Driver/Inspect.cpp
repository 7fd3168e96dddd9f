#include "Driver/Inspect.h"

#include "Backend/Ptxas.h"
#include "Check/DependencyWait.h"
#include "Driver/Check.h"
#include "Driver/LineCosts.h"
#include "Explain/Explain.h"

#include <algorithm>

namespace cuda2ir {

Result<AssembledKernels> assembleKernels(const Job &Work,
                                         Diagnostics &Messages) {
  // Findings must name real paths, which -ffile-prefix-map would rewrite.
  Job Unmapped = Work;
  Unmapped.Options.PrefixMaps.clear();
  CUDA2IR_TRY_VALUE(Translated, Translation::create(Unmapped, Messages));
  AssembledKernels Seen{Translated.target().gpu(), Translated.facts()};
  Seen.EarlyReads = checkDependencyWaits(Translated.module(), Seen.Kernels,
                                         Translated.target().Arch);
  Seen.NarrowsDoubles = narrowsDoubles(Translated.module());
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

bool isSelected(const KernelSignature &Kernel, const CompileOptions &Options) {
  return Options.Kernels.empty() ||
         std::ranges::any_of(Options.Kernels, [&](const std::string &Selector) {
           return selects(Selector, Kernel);
         });
}

std::vector<KernelFacts> selectedKernels(const Translation &Translated,
                                         const CompileOptions &Options) {
  std::vector<KernelFacts> Kernels = Translated.facts();
  std::erase_if(Kernels, [&](const KernelFacts &Kernel) {
    return !isSelected(Kernel.Signature, Options);
  });
  return Kernels;
}

LargestBlock largestBlock(const KernelFacts &Kernel, unsigned Architecture) {
  LargestBlock Largest = {Limits::ThreadsPerBlock, "architecture"};
  if (Kernel.MaxThreads && *Kernel.MaxThreads < Largest.Threads)
    Largest = {*Kernel.MaxThreads, "launch bounds"};
  if (Kernel.Resources)
    if (uint64_t Most = limitsOf(Architecture)
                            .threadsForRegisters(Kernel.Resources->Registers);
        Most < Largest.Threads)
      Largest = {Most, "registers"};
  if (!Kernel.RequiredBlock)
    return Largest;
  if (productOf(*Kernel.RequiredBlock) > Largest.Threads)
    return {0, Largest.LimitedBy};
  return {productOf(*Kernel.RequiredBlock), "required block"};
}

static std::set<uint64_t> sizesToChart(const KernelFacts &Kernel,
                                       uint64_t Largest) {
  std::set<uint64_t> Sizes = {Largest};
  if (!Kernel.RequiredBlock) {
    for (uint64_t Size = Limits::WarpSize; Size < Largest;
         Size += Limits::WarpSize)
      Sizes.insert(Size);
    for (const LaunchSite &Site : Kernel.Launches)
      Sizes.insert(std::min(threadsPerBlock(Site).value_or(0), Largest));
  }
  Sizes.erase(0);
  return Sizes;
}

static KernelInspection inspectKernel(const KernelFacts &Kernel,
                                      unsigned Architecture) {
  KernelInspection Seen{Kernel, largestBlock(Kernel, Architecture)};
  for (const LaunchSite &Site : Kernel.Launches)
    Seen.DynamicShared =
        std::max(Seen.DynamicShared, Site.SharedBytes.value_or(0));
  if (Kernel.Resources)
    for (uint64_t Threads : sizesToChart(Kernel, Seen.Largest.Threads))
      if (auto Held = occupancyOf(Threads, Kernel.Resources->Registers,
                                  Kernel.Resources->Shared, Seen.DynamicShared,
                                  Architecture))
        Seen.Chart.push_back(std::move(*Held));
  return Seen;
}

Result<Inspection> inspect(const Job &Work, const InspectRequest &Request,
                           Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Assembled, assembleKernels(Work, Messages));
  Inspection Seen{Work.Input == "-" ? "<stdin>" : Work.Input,
                  Assembled.Arch,
                  {},
                  Assembled.Refusal};
  for (const KernelFacts &Kernel : Assembled.Kernels)
    if (isSelected(Kernel.Signature, Work.Options))
      Seen.Kernels.push_back(inspectKernel(Kernel, Seen.Arch.Number));
  // Lines take a second translation, so that the first is the one users get.
  if (Request.Lists || Request.Run || Assembled.NarrowsDoubles ||
      std::ranges::any_of(Assembled.Kernels, [](const KernelFacts &Kernel) {
        return Kernel.Resources && Kernel.Resources->Local;
      }))
    CUDA2IR_TRY(addLineCosts(Seen, Work, Request, Messages));
  if (Request.Lists) {
    CheckedFile Checked;
    checkAssembled(std::move(Assembled), Work, Checked);
    Diagnostics &Shown = Seen.Code.Messages;
    Shown.insert(Shown.begin(), Checked.Messages.begin(),
                 Checked.Messages.end());
  }
  return Seen;
}

} // namespace cuda2ir
