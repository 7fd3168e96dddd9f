#include "Command.h"

#include "Driver/Inspect.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

static Result<ExitStatus> inspectFile(const JobSource &From, Session &S) {
  blameCrashesOn(From.Inputs[0]);
  CUDA2IR_TRY_VALUE(Jobs, selectJobs(From, S.Options));
  ExitStatus Worst = ExitStatus::Success;
  std::vector<Inspection> All;
  for (const Job &Work : splitByRealArchitecture(Jobs)) {
    Diagnostics Messages;
    Result<Inspection> Seen = inspect(Work, Messages);
    S.print(Messages);
    if (!Seen) {
      Worst = std::max(Worst, S.fail(Seen.failure()));
      continue;
    }
    // A missing ptxas is no fault of the input's.
    if (Seen->Refusal && Seen->Refusal->Status == ExitStatus::Inconclusive)
      S.print({{Severity::Warning, {}, Seen->Refusal->Message}});
    else if (Seen->Refusal)
      Worst = std::max(Worst, S.fail(*Seen->Refusal));
    All.push_back(std::move(*Seen));
  }
  S.Out << (S.Format == "json" ? formatInspectionsJson(All)
                               : formatInspectionsText(All));
  return Worst;
}

Action defineInspect(CLI::App &App, Session &S) {
  auto From = std::make_shared<JobSource>();
  From->Inputs.resize(1);
  App.add_option("FILE", From->Inputs[0],
                 "CUDA source, .ll, .bc, or - for standard input")
      ->type_name("")
      ->required();
  addProfileOption(App, From->Profile);
  addCompileOptions(App, S);
  addFormatOption(App, S);
  return [From, &S] { return inspectFile(*From, S); };
}

} // namespace cuda2ir
