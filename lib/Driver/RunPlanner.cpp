#include "Driver/RunPlanner.h"

#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda2ir {

Result<std::vector<LaunchEntry>> readEntries(const ValidateRequest &Request) {
  if (Request.LaunchFile.empty())
    return std::vector<LaunchEntry>();
  if (Request.Run != RunRequest())
    return usageError("--launch gives the launches and their arguments, so "
                      "leave out the options that do");
  std::filesystem::path Path = Request.LaunchFile;
  noteInput(Path);
  CUDA2IR_TRY_VALUE(Text, readText(Path, 16 << 20));
  auto Entries = parseLaunchFile(Text, Path.parent_path());
  if (!Entries)
    return inputError("cannot use '" + Request.LaunchFile +
                      "': " + Entries.failure().Message);
  return Entries;
}

Result<std::vector<KernelRun>>
RunPlanner::runsOf(const KernelFacts &Kernel,
                   const std::vector<ModuleVariable> &Variables, bool IsAlone,
                   Diagnostics &Messages) {
  const KernelSignature &Signature = Kernel.Signature;
  if (!Entries.empty()) {
    std::vector<KernelRun> Runs;
    for (const LaunchEntry &Entry : Entries) {
      if (!selects(Entry.Kernel, Signature))
        continue;
      UsedSelectors.insert(Entry.Kernel);
      Result<KernelRun> Run =
          makeKernelRun(Signature, Entry.Request, Variables);
      if (!Run)
        return errorIn(Entry, Run.failure().Message);
      Run->Label = "launch file, line " + std::to_string(Entry.Line);
      Runs.push_back(std::move(*Run));
    }
    return Runs;
  }
  // Among several kernels, each takes the arguments that it has.
  RunRequest Own =
      IsAlone ? Request.Run : narrowRequest(Request.Run, Kernel, Variables);
  UsedValues.insert(Own.Arguments.begin(), Own.Arguments.end());
  UsedValues.insert(Own.Expectations.begin(), Own.Expectations.end());
  auto Runs = planRuns(Kernel, Own, Variables, Messages);
  if (Runs || !AmongMany)
    return Runs;
  return std::vector<KernelRun>{
      {Signature.Name, Signature.Symbol, "", Runs.failure().Message}};
}

Status RunPlanner::checkAllUsed() const {
  for (const LaunchEntry &Entry : Entries)
    if (!UsedSelectors.contains(Entry.Kernel))
      return errorIn(Entry, "no kernel '" + Entry.Kernel + "'");
  for (const std::string &Text : concat<const std::string>(
           Request.Run.Arguments, Request.Run.Expectations))
    if (!UsedValues.contains(Text))
      return usageError("no kernel has a parameter '" +
                        std::string(ownerOf(Text)) + "'");
  return success();
}

} // namespace cuda2ir
