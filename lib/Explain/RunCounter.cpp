#include "Explain/Explain.h"

#include "Backend/Optimizer.h"
#include "Emulator/CompiledKernel.h"
#include "Emulator/Counters.h"
#include "Emulator/Execution/Scheduler.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Refusal.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cuda2ir {
using namespace emulator;

RunCounter::RunCounter(std::unique_ptr<Module> Code, unsigned Architecture,
                       Settings How)
    : Code(std::move(Code)), Architecture(Architecture), How(std::move(How)) {}
RunCounter::RunCounter(RunCounter &&) = default;
RunCounter::~RunCounter() = default;

Result<RunCounter> RunCounter::create(const Module &M, const Target &For,
                                      Settings How) {
  std::unique_ptr<Module> Copy = CloneModule(M);
  // ptxas knows where shared arrays lie, which is mostly at multiples of 16,
  // and so joins accesses that the declared alignment does not allow.
  for (GlobalVariable &Each : Copy->globals())
    if (Each.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED &&
        Each.getValueType()->isAggregateType())
      Each.setAlignment(std::max(Each.getAlign().valueOrOne(), Align(16)));
  // The back end joins neighbouring accesses with these passes. With one latch,
  // a loop's lanes meet before each iteration.
  CUDA2IR_TRY(
      runPipeline(*Copy, For,
                  "function(infer-address-spaces,"
                  "separate-const-offset-from-gep,early-cse,"
                  "infer-alignment,load-store-vectorizer,dce,loop-simplify)"));
  return RunCounter(std::move(Copy), For.Arch.Number, std::move(How));
}

/// Leaves out the buffers whose contents cannot change a count.
static std::string inventedPart(const KernelRun &Run, const OptionList &Given,
                                const Module &Code) {
  OptionList Invented = Run.IsSynthetic ? Run.Options : OptionList();
  auto Prepared = prepareKernel(Code, Run.Symbol);
  erase_if(Invented, [&](const auto &Option) {
    StringRef Name = StringRef(Option.second).split('=').first;
    auto Buffer = std::ranges::find(Run.Buffers, Name, &BufferSpec::Name);
    if (is_contained(Given, Option))
      return true;
    if (Option.first != "--arg" || Buffer == Run.Buffers.end())
      return is_contained(Run.FromHost, Option);
    std::set<unsigned> Parameters;
    for (auto [Index, Parameter] : enumerate(Run.Parameters))
      if (Parameter.Name == Name.substr(0, Name.find_first_of(".[")))
        Parameters.insert(Index);
    return Prepared &&
           !reachesAddressOrBranch(*(*Prepared)->getFunction(Run.Symbol),
                                   Parameters, {Buffer->Symbol});
  });
  return formatOptions(Invented);
}

KernelCosts RunCounter::count(const KernelFacts &Kernel,
                              const std::vector<KernelRun> &Runs) const {
  std::vector<TracedBlock> Blocks;
  auto Compiled = CompiledKernel::compile(*Code, Kernel.Signature.Symbol,
                                          {.IsObserved = true,
                                           .LibraryFolders = How.LibraryFolders,
                                           .IsOptimized = true,
                                           .Traced = &Blocks});
  auto Failed = [](const std::string &Why) {
    return KernelCosts{CountedRun{.Problem = Why}};
  };
  if (!Compiled)
    return Failed("it " + Compiled.failure().Message);

  std::optional<KernelCosts> First;
  for (const KernelRun &Each : Runs)
    for (size_t I = 0; I <= Each.Alternatives.size(); ++I) {
      const KernelRun &Run = Each.input(I);
      auto Refused = refusal(Run, Kernel, limitsOf(Architecture));
      if (!Run.SkipReason.empty() || Refused) {
        First = First.value_or(Failed(
            Run.SkipReason.empty() ? "it cannot be launched with " + *Refused
                                   : Run.SkipReason));
        continue;
      }
      Counters Counting(Blocks, (*Compiled)->locations(), countOf(Run.Block));
      LaunchSettings Launch{.Seconds = How.Seconds,
                            .Blocks = How.Blocks,
                            .Observers = {&Counting},
                            .Cluster = clusterOf(Run, Kernel),
                            .IsCooperative = Run.IsCooperative};
      Execution Seen = (*Compiled)->launch(Run, Launch);
      bool IsComplete = Seen.Outcome == Execution::Completed;
      KernelCosts Costs{
          CountedRun{Run.Grid, Run.Block, Launch.blocksOf(Run.Grid),
                     inventedPart(Run, How.Given, *Code),
                     IsComplete ? "" : "it " + describeExecution(Run, Seen)}};
      Counting.addTo(Costs);
      if (IsComplete || Seen.Outcome == Execution::TimedOut)
        return Costs;
      if (!First || First->Lines.empty())
        First = std::move(Costs);
    }
  return First.value_or(Failed("no launch is given for it"));
}

} // namespace cuda2ir
