// `cuda2ir-run`: runs a bundle on a machine that has only a driver.

#include "Gpu/Runner.h"
#include "Inject/Start.h"
#include "ProgramFlags.h"
#include "Report/ValidationReport.h"
#include "Support/Files.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <unistd.h>

using namespace cuda2ir;

namespace {
struct CommandLine {
  std::string Folder;
  std::string Format = "text";
  std::string Kernel;
  RunSettings Gpu;
  ProgramOptions Program;
};

/// One line on standard error, if that is a terminal and there are several
/// runs.
class ProgressLine {
public:
  void show(size_t Done, size_t Total, const std::string &Kernel) {
    if (Total < 2 || !::isatty(STDERR_FILENO))
      return;
    // Cut short, since a line that wraps cannot be erased.
    std::fprintf(stderr, "\r\033[K[%zu/%zu] %.60s", Done + 1, Total,
                 Kernel.c_str());
    Shown = true;
  }
  void clear() const {
    if (Shown)
      std::fputs("\r\033[K", stderr);
  }

private:
  bool Shown = false;
};
} // namespace

static Result<ExitStatus> print(const std::string &Text, ExitStatus Status) {
  CUDA2IR_TRY(writeAll(STDOUT_FILENO, Text, "standard output"));
  return Status;
}

static Result<ExitStatus> runInProgram(const CommandLine &Given) {
  CUDA2IR_TRY_VALUE(Job, readProgramJob(Given.Folder));
  if (!Given.Kernel.empty())
    CUDA2IR_TRY(keepProgramKernel(Job, Given.Kernel));
  if (Given.Program.Command.empty())
    return usageError("this bundle is checked inside a program; give its "
                      "command with --program");
  ProgramOptions Options = Given.Program;
  Options.TimeoutSeconds = Given.Gpu.TimeoutSeconds;
  Options.DivertOutput = Given.Format != "text";
  CUDA2IR_TRY_VALUE(Report, validateInProgram(Job, Options));
  return print(formatProgramReport(Report, Given.Format),
               exitStatusOf(Report.Validation));
}

static Result<ExitStatus> run(const CommandLine &Given) {
  if (!Given.Program.Command.empty() || holdsProgramJob(Given.Folder))
    return runInProgram(Given);
  CUDA2IR_TRY_VALUE(Job, readBundle(Given.Folder));
  if (!Given.Kernel.empty())
    CUDA2IR_TRY(keepKernel(Job, Given.Kernel));
  if (Job.Task != Bundle::Tune) {
    RunSettings Gpu = Given.Gpu;
    ProgressLine Progress;
    Gpu.OnRun = std::bind_front(&ProgressLine::show, &Progress);
    ValidationStream Stream(Given.Format);
    Status Shown = success();
    Gpu.OnVerdict = [&](const ValidationReport &SoFar) {
      Progress.clear();
      if (Shown)
        Shown = writeAll(STDOUT_FILENO, Stream.next(SoFar), "standard output");
    };
    Result<ValidationReport> Ran = runBundleOnGpu(Job, Gpu);
    Progress.clear();
    CUDA2IR_TRY_VALUE(Report, std::move(Ran));
    CUDA2IR_TRY(Shown);
    return print(Stream.finish(Report), exitStatusOf(Report));
  }
  if (!Given.Gpu.SaveFolder.empty())
    return usageError(
        "--save is for validation, and this bundle is for tuning");
  if (std::isfinite(Given.Gpu.BudgetSeconds))
    return usageError(
        "--time-budget is for validation, and this bundle is for tuning");
  if (Given.Format != "text" && Given.Format != "json")
    return usageError("tuning is reported as text or json");
  CUDA2IR_TRY_VALUE(Report, tuneBundleOnGpu(Job, Given.Gpu));
  return print(formatTuning(Report, Given.Format), exitStatusOf(Report));
}

static int report(const Failure &Why) {
  std::fprintf(stderr, "cuda2ir-run: error: %s\n", Why.Message.c_str());
  return int(Why.Status);
}

int main(int Argc, char **Argv) try {
  // A write that fails is reported where it happens.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  CommandLine Given;
  CLI::App App("Runs a bundle from `cuda2ir validate` or `tune` on the GPU.",
               "cuda2ir-run");
  App.set_version_flag("--version", "cuda2ir-run " CUDA2IR_RUN_VERSION);
  App.add_option("BUNDLE", Given.Folder, "The bundle's folder")->required();
  App.add_option("--format", Given.Format, "The report's format")
      ->check(CLI::IsMember({"text", "json", "sarif", "junit"}))
      ->capture_default_str();
  App.add_option("--kernel", Given.Kernel, "Run only this kernel");
  App.add_option("--timeout", Given.Gpu.TimeoutSeconds,
                 "Seconds that one launch may take")
      ->capture_default_str();
  CLI::Option *Save =
      App.add_option("--save", Given.Gpu.SaveFolder,
                     "Write each buffer there after the run, as NAME.npy")
          ->type_name("DIR");
  CLI::Option *Budget =
      App.add_option("--time-budget", Given.Gpu.BudgetSeconds,
                     "Seconds that all runs may take together")
          ->check(CLI::PositiveNumber);
  addProgramOptions(App, Given.Program)->excludes(Save, Budget);
  try {
    App.parse(Argc, Argv);
  } catch (const CLI::Success &Answered) {
    return App.exit(Answered);
  } catch (const CLI::ParseError &Wrong) {
    return report(usageError(std::string(Wrong.what()) + "; see --help"));
  }
  Result<ExitStatus> Ended = run(Given);
  return Ended ? int(*Ended) : report(Ended.failure());
} catch (const std::bad_alloc &) {
  return report(unavailable("not enough memory for the bundle's buffers"));
} catch (const std::exception &Error) {
  return report(internalError(Error.what()));
}
