#include "Command.h"

#include "Driver/Inspect.h"
#include "Driver/Run.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

static Result<ExitStatus> inspectFile(const ValidateRequest &Request, bool Runs,
                                      Session &S) {
  const JobSource &From = Request.From;
  blameCrashesOn(From.Inputs[0]);
  CUDA2IR_TRY_VALUE(Jobs, selectJobs(From, S.Options));
  ExitStatus Worst = ExitStatus::Success;
  std::vector<Inspection> All;
  for (const Job &Work : splitByRealArchitecture(Jobs)) {
    Diagnostics Messages;
    Result<Inspection> Seen = inspect(
        Work, {S.Format == "html", Runs ? &Request : nullptr}, Messages);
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
  if (!All.empty() || S.Format == "json")
    CUDA2IR_TRY(S.writeReport(S.Format == "json" ? formatInspectionsJson(All)
                              : S.Format == "html"
                                  ? formatInspectionsHtml(All)
                                  : formatInspectionsText(All)));
  return Worst;
}

Action defineInspect(CLI::App &App, Session &S) {
  auto Request = std::make_shared<ValidateRequest>();
  addLaunchOptions(App, *Request);
  App.add_option("--launch", Request->LaunchFile,
                 "Take launches and arguments from a TOML file")
      ->type_name("FILE");
  App.add_option("--blocks", Request->Cpu.Blocks,
                 "Count so many blocks of each grid; 64 by default")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  CLI::Option *Runs = App.add_flag("--run")->description(
      "Run each kernel on the CPU, and count what its lines cost");
  for (const char *Name : {"--grid", "--block", "--shared-bytes", "--arg",
                           "--seed", "--timeout", "--launch", "--blocks"})
    App.get_option(Name)->needs(Runs);

  JobSource &From = Request->From;
  From.Inputs.resize(1);
  App.add_option("FILE", From.Inputs[0],
                 "CUDA source, .ll, .bc, or - for standard input")
      ->type_name("")
      ->required();
  addProfileOption(App, From.Profile);
  addCompileOptions(App, S);
  addFormatOption(App, S, {"text", "json", "html"});
  return [=, &S] { return inspectFile(*Request, Runs->count(), S); };
}

} // namespace cuda2ir
