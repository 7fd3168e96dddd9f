#include "Driver/LineCosts.h"

#include "Driver/CpuProgram.h"
#include "Driver/RunPlanner.h"
#include "Explain/Explain.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda2ir {

/// Blocks are mostly alike, so these tell as much as a whole grid.
static constexpr uint64_t DefaultBlocks = 64;

static Status countRuns(Inspection &Seen, const Translation &Lined,
                        const ValidateRequest &Request,
                        const std::vector<std::string> &LibraryFolders,
                        Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Entries, readEntries(Request));
  RunPlanner Plan(Request, std::move(Entries), /*AmongMany=*/false);
  std::vector<ModuleVariable> Variables = gatherVariables(Lined.module());
  std::vector<std::vector<KernelRun>> Runs;
  for (const KernelInspection &Kernel : Seen.Kernels) {
    CUDA2IR_TRY_VALUE(Own, Plan.runsOf(Kernel.Facts, Variables,
                                       Seen.Kernels.size() == 1, Messages));
    for (KernelRun &Run : Own)
      setLaunchAttributes(Run, Kernel.Facts, {});
    Runs.push_back(std::move(Own));
  }
  CUDA2IR_TRY(Plan.checkAllUsed());
  CUDA2IR_TRY_VALUE(
      Counter, RunCounter::create(
                   Lined.module(), Lined.target(),
                   {Request.Settings.TimeoutSeconds,
                    Request.Cpu.Blocks ? Request.Cpu.Blocks : DefaultBlocks,
                    optionsOf(Request.Run), LibraryFolders}));
  for (auto [Kernel, Own] : zip(Seen.Kernels, Runs))
    Kernel.Costs = Counter.count(Kernel.Facts, Own);
  return success();
}

static void readSources(Listing &Code, const Inspection &Seen) {
  std::set<std::string> Paths;
  for (const std::vector<SourceLine> &Chain : Code.Origins)
    for (const SourceLine &Each : Chain)
      Paths.insert(Each.File);
  for (const std::string &Path : Paths)
    if (Result<std::string> Text = Path == "<stdin>" && Seen.Source == Path
                                       ? readStandardInput()
                                       : readText(Path))
      Code.Sources[Path] = std::move(*Text);
}

Status addLineCosts(Inspection &Seen, Job Work, const InspectRequest &Request,
                    Diagnostics &Messages) {
  Work.Options.LineInfo = true;
  Work.Options.SourceInPtx = false;
  Work.Options.PrefixMaps.clear();
  if (Request.Lists && !Work.Options.Remarks.any())
    Work.Options.Remarks = {"cuda2ir", "cuda2ir"};
  Diagnostics Said;
  CUDA2IR_TRY_VALUE(Lined, Translation::create(Work, Said));
  std::vector<std::string> Folders =
      libraryFolders(Lined.target().Kit, Work.Options);
  if (Request.Run)
    CUDA2IR_TRY(countRuns(Seen, Lined, *Request.Run, Folders, Messages));

  CUDA2IR_TRY_VALUE(Found, explain(Lined.module(), Work.Options, Lined.target(),
                                   Folders, Request.Lists));
  for (KernelInspection &Kernel : Seen.Kernels)
    for (const auto &[Where, Own] :
         Found.Costs[Kernel.Facts.Signature.Symbol].Lines) {
      LineCosts &Line = Kernel.Costs.Lines[Where];
      Line.UsesDouble = Own.UsesDouble;
      Line.SpillInstructions = Own.SpillInstructions;
      // ptxas can still put a small array into registers.
      Line.UsesLocalMemory = Own.UsesLocalMemory && Kernel.Facts.Resources &&
                             Kernel.Facts.Resources->Local;
    }
  if (Request.Lists) {
    Seen.Code = std::move(Found.Code);
    Seen.Code.Messages = std::move(Said);
    readSources(Seen.Code, Seen);
  }
  return success();
}

} // namespace cuda2ir
