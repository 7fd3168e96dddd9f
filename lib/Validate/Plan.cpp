#include "Validate/Plan.h"

#include "Validate/Values.h"

#include <algorithm>

namespace cuda2ir {

Result<std::vector<KernelRun>>
planRuns(const KernelFacts &Kernel, const RunRequest &Request,
         const std::vector<ModuleVariable> &Variables, Diagnostics &Messages) {
  // If the user gave nothing, always synthesise: even a fully known launch does
  // not tell what the host stored in device variables.
  if (!Request.Grid.empty() || !Request.Block.empty() ||
      !Request.SharedBytes.empty() || !Request.Arguments.empty()) {
    Diagnostics Notes;
    if (auto Runs = makeKernelRuns(Kernel, Request, Notes, Variables)) {
      Messages.insert(Messages.end(), Notes.begin(), Notes.end());
      return Runs;
    }
  }
  // Options that are wrong, and not just incomplete, fail again below.
  auto Requests = synthesizeRequests(Kernel, Request, Variables);
  if (!Requests)
    Requests = std::vector{SyntheticRequest{Request}};
  std::vector<KernelRun> Runs;
  for (const auto &[Whole, IsProbe] : *Requests) {
    Result<KernelRun> Run = makeKernelRun(Kernel.Signature, Whole, Variables);
    // If the user gave no option, skip this kernel and go on with the others.
    if (!Run && Runs.empty() && Request == RunRequest())
      return std::vector<KernelRun>{{Kernel.Signature.Name,
                                     Kernel.Signature.Symbol, "",
                                     Run.failure().Message}};
    if (!Run && Runs.empty())
      return Run.failure();
    if (!Run)
      continue;
    Run->IsProbe = IsProbe;
    Run->IsSynthetic = Run->SkipReason.empty();
    (Runs.empty() ? Runs : Runs.front().Alternatives)
        .push_back(std::move(*Run));
  }
  return Runs;
}

std::string_view ownerOf(std::string_view Argument) {
  return trimSpaces(Argument.substr(0, Argument.find_first_of("=.[")));
}

RunRequest narrowRequest(RunRequest Request, const KernelSignature &Kernel,
                         const std::vector<ModuleVariable> &Variables) {
  for (auto *List : {&Request.Arguments, &Request.Expectations})
    std::erase_if(*List, [&](const std::string &Argument) {
      std::string_view Name = ownerOf(Argument);
      return !std::ranges::count(Kernel.Parameters, Name, &Field::Name) &&
             !std::ranges::count(Variables, Name, &ModuleVariable::Name);
    });
  return Request;
}

} // namespace cuda2ir
