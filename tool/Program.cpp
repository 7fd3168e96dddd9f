#include "Program.h"

#include "Driver/Program.h"
#include "Inject/CommandLine.h"
#include "Support/InputFiles.h"

namespace cuda2ir {

static Result<ExitStatus> validate(const ValidateRequest &Request,
                                   const RunOptions &Run,
                                   ProgramOptions Program, Session &S) {
  if (Request.RunsHere || !Program.Command.empty())
    CUDA2IR_TRY(splitCommand(Program.Command));
  Diagnostics Messages;
  FailedFiles Failed(Request.RunsHere);
  Result<ProgramJob> Made =
      makeProgramJob(Request, S.Options, Messages,
                     std::bind_front(&Session::showProgress, &S), Failed);
  S.showProgress(0, 2, "");
  S.print(Messages);
  CUDA2IR_TRY(Made);
  CUDA2IR_TRY(refuseOverwriting(S.Options.Output));
  if (!Request.RunsHere) {
    CUDA2IR_TRY(writeProgramJob(*Made, Run.BundleFolder));
    return ExitStatus::Success;
  }
  Program.TimeoutSeconds = Run.Settings.TimeoutSeconds;
  Program.DivertOutput = S.Format != "text" && S.Options.Output.empty();
  CUDA2IR_TRY_VALUE(Report, validateInProgram(*Made, Program));
  ExitStatus Whole = Failed.conclude(Report.Validation);
  CUDA2IR_TRY(S.writeReport(formatProgramReport(Report, S.Format)));
  return Whole;
}

Action withProgramOption(CLI::App &App, Session &S, const RunOptions &Run,
                         const JobSource &From, const std::string &Ir,
                         Action Otherwise) {
  auto Options = std::make_shared<ProgramOptions>();
  // With --bundle, the command may wait for cuda2ir-run.
  CLI::Option *Program = addProgramOptions(App, *Options)->expected(0, 1);
  for (const char *Name : {"--grid", "--block", "--shared-bytes", "--arg",
                           "--seed", "--launch", "--write-launch", "--expect",
                           "--save", "--reference", "--no-checks", "--blocks"})
    if (CLI::Option *Other = App.get_option_no_throw(Name))
      Program->excludes(Other);
  for (const char *Name : {"--launches", "--stop-after", "--memory-limit"})
    App.get_option(Name)->excludes("--bundle");
  CLI::Option *Device = App.get_option("--device");
  return [=, &S, &Run, &From, &Ir]() -> Result<ExitStatus> {
    if (!Program->count())
      return Otherwise();
    if (Device->count() && Device->results().back() == "cpu")
      return usageError("--program runs only on a GPU");
    return validate({Run.Request, From, Ir}, Run, *Options, S);
  };
}

} // namespace cuda2ir
