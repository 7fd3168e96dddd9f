// `validate` and `tune`, the subcommands that run kernels.

#include "Command.h"
#include "ProgramFlags.h"

#include "Driver/TuneProgram.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

void addLaunchOptions(CLI::App &App, BundleRequest &Request) {
  RunRequest &Run = Request.Run;
  App.add_option("--grid", Run.Grid,
                 "Blocks in the grid; by default as the file launches it")
      ->type_name("X[,Y,Z]");
  App.add_option("--block", Run.Block, "Threads in a block")
      ->type_name("X[,Y,Z]");
  App.add_option("--shared-bytes", Run.SharedBytes, "Dynamic shared memory")
      ->type_name("N");
  App.add_option("--arg", Run.Arguments,
                 "A scalar, or a buffer: [N], [N]:zeros, :iota, :random, "
                 ":random(LOW,HIGH) or :nans(N), or @FILE.npy")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  App.add_option("--seed", Run.Seed, "Seeds the input")->type_name("N");
  App.add_option("--timeout", Request.Settings.TimeoutSeconds,
                 "Seconds that one launch may take")
      ->check(CLI::PositiveNumber);
}

static void addRunOptions(CLI::App &App, BundleRequest &Request) {
  addLaunchOptions(App, Request);
  RunRequest &Run = Request.Run;
  App.add_option("--rtol", Run.RelativeTolerance, "Relative tolerance")
      ->type_name("X");
  App.add_option("--atol", Run.AbsoluteTolerance, "Absolute tolerance")
      ->type_name("X");
  App.add_option("--bundle", Request.BundleFolder,
                 "Write the job there for cuda2ir-run, and do not run it")
      ->type_name("DIR")
      ->each([&](const std::string &) { Request.RunsHere = false; });
}

static void addValidateOptions(CLI::App &App, ValidateRequest &Request) {
  addInputOptions(App, Request.From, "CUDA source");
  App.add_option("--device", Request.Device,
                 "Where to run; auto takes the CPU if there is no GPU")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  addRunOptions(App, Request);
  App.add_option("--expect", Request.Run.Expectations,
                 "What the kernel must leave in a buffer")
      ->type_name("NAME=@FILE.npy")
      ->allow_extra_args(false);
  App.add_option("--save", Request.Settings.SaveFolder,
                 "Write each buffer there after the run, as NAME.npy")
      ->type_name("DIR")
      ->excludes("--bundle");
  App.add_option("--launch", Request.LaunchFile,
                 "Take kernels, launches and arguments from a TOML file")
      ->type_name("FILE");
  App.add_option("--write-launch", Request.LaunchOutput,
                 "Write such a file to edit, and run nothing")
      ->type_name("FILE")
      ->excludes("--bundle", "--save")
      ->each([&](const std::string &) { Request.RunsHere = false; });
  App.add_option("--reference", Request.Reference,
                 "Compare with nvcc, or with our own unoptimised translation")
      ->check(CLI::IsMember({"nvcc", "O0"}));
  App.add_option("--ir", Request.Ir,
                 "Validate this IR in place of our own translation")
      ->type_name("FILE");
  App.add_flag_callback(
      "--no-checks", [&] { Request.Cpu.Checks = false; },
      "On the CPU, only compare results");
  App.add_option("--blocks", Request.Cpu.Blocks,
                 "On the CPU, run only so many blocks of each grid")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
}

static void addComparisonOptions(CLI::App &App, ValidateRequest &Request) {
  App.add_option(
         "--reference-kernel", Request.ReferenceKernel,
         "Compare with this other kernel, which has the same parameter types")
      ->type_name("NAME")
      ->excludes("--write-launch", "--blocks");
  App.add_option("--reference-file", Request.ReferenceFile,
                 "Take the reference kernel from this CUDA file")
      ->type_name("FILE")
      ->excludes("--write-launch", "--blocks");
  App.add_option("--reference-grid", Request.ReferenceLaunch.Grid,
                 "As --grid, for the reference kernel")
      ->type_name("X[,Y,Z]");
  App.add_option("--reference-block", Request.ReferenceLaunch.Block,
                 "As --block, for the reference kernel")
      ->type_name("X[,Y,Z]");
  App.add_option("--reference-shared-bytes",
                 Request.ReferenceLaunch.SharedBytes,
                 "As --shared-bytes, for the reference kernel")
      ->type_name("N");
  App.add_option(
         "--ignore", Request.Ignored,
         "Do not compare this buffer or variable; --save still writes it")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->excludes("--write-launch");
  App.add_option("--device-library", Request.DeviceLibraries,
                 "Link the device functions that a pass calls into our side")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

static Result<ExitStatus> runValidate(ValidateRequest Request, Session &S) {
  ValidationStream Stream(S.Format);
  if (!S.reportsToFile())
    Request.Settings.OnVerdict = [&](const ValidationReport &SoFar) {
      S.clearProgress();
      S.Out << Stream.next(SoFar) << std::flush;
    };
  CUDA2IR_TRY_VALUE(Done, validate(Request, S.Options));
  if (Done.Report) {
    S.clearProgress();
    CUDA2IR_TRY(S.writeReport(Stream.finish(*Done.Report)));
  }
  return Done.Status;
}

static Result<ExitStatus> runInProgram(const ValidateRequest &Request,
                                       ProgramOptions Program, Session &S) {
  if (Request.Device == "cpu")
    return usageError("--program runs only on a GPU");
  Program.DivertOutput = S.Format != "text" && S.Options.Output.empty();
  CUDA2IR_TRY_VALUE(Done, validateProgram(Request, Program, S.Options));
  if (Done.Report)
    CUDA2IR_TRY(S.writeReport(formatProgramReport(*Done.Report, S.Format)));
  return Done.Status;
}

Action defineValidate(CLI::App &App, Session &S) {
  auto Request = std::make_shared<ValidateRequest>();
  Request->Settings.OnRun = std::bind_front(&Session::showProgress, &S);
  Request->OnTranslated = [&S](const Diagnostics &Messages) {
    S.clearProgress();
    S.print(Messages);
  };
  addValidateOptions(App, *Request);
  addComparisonOptions(App, *Request);
  addBaselineOptions(App, Request->Baseline, Request->NewBaseline);
  App.add_option("--time-budget", Request->Settings.BudgetSeconds,
                 "Seconds that all of the work may take")
      ->check(CLI::PositiveNumber);
  App.add_flag("--progress", S.LogsProgress,
               "Print a line as each file and each run begins");
  for (const char *Name : {"--baseline", "--write-baseline", "--time-budget"})
    App.get_option(Name)->excludes("--bundle", "--write-launch");
  addDisableOption(App, S);
  addCompileOptions(App, S);
  addFormatOption(App, S, {"text", "json", "sarif", "junit"});

  auto Options = std::make_shared<ProgramOptions>();
  // With --bundle, the command may be given later, to cuda2ir-run.
  CLI::Option *Program = addProgramOptions(App, *Options)->expected(0, 1);
  for (const char *Name : {"--grid",
                           "--block",
                           "--shared-bytes",
                           "--arg",
                           "--seed",
                           "--launch",
                           "--write-launch",
                           "--expect",
                           "--save",
                           "--reference",
                           "--no-checks",
                           "--blocks",
                           "--reference-kernel",
                           "--reference-file",
                           "--reference-grid",
                           "--reference-block",
                           "--reference-shared-bytes",
                           "--ignore",
                           "--device-library",
                           "--baseline",
                           "--write-baseline",
                           "--time-budget"})
    Program->excludes(Name);
  for (const char *Name :
       {"--launches", "--stop-after", "--stop-when-done", "--memory-limit"})
    App.get_option(Name)->excludes("--bundle");
  return [=, &S] {
    return Program->count() ? runInProgram(*Request, *Options, S)
                            : runValidate(*Request, S);
  };
}

static Result<ExitStatus> tuneBlocks(const ValidateRequest &Request,
                                     Session &S) {
  if (Request.From.Inputs.size() != 1)
    return usageError("give one FILE, or tune a program with --program; see "
                      "'cuda2ir tune --help'");
  const std::string &Input = Request.From.Inputs[0];
  blameCrashesOn(Input);
  CUDA2IR_TRY_VALUE(Done, tune(Input, Request, S.Options));
  if (Done.Report)
    S.Out << formatTuning(*Done.Report, S.Format);
  return Done.Status;
}

static Result<ExitStatus> tuneInProgram(ValidateRequest Request,
                                        ProgramTuningRequest Tuning,
                                        Session &S) {
  Tuning.Profile = std::exchange(Request.From.Profile, "");
  if (Tuning.Profile.empty() == S.Options.Output.empty())
    return usageError("name the profile to write, with either --profile FILE "
                      "or -o FILE");
  Tuning.Profile += S.Options.Output;
  Request.Settings.OnRun = std::bind_front(&Session::showProgress, &S);
  Tuning.OnStep = [&S](const std::string &Step) {
    S.Errors << "cuda2ir: " << Step << std::endl;
  };
  CUDA2IR_TRY_VALUE(Done, tuneProgram(Request, Tuning, S.Options));
  S.Out << formatProgramTuning(*Done.Report, S.Format);
  return Done.Status;
}

Action defineTune(CLI::App &App, Session &S) {
  auto Request = std::make_shared<ValidateRequest>();
  Request->OnTranslated = [&S](const Diagnostics &Messages) {
    S.clearProgress();
    S.print(Messages);
  };
  addInputOptions(App, Request->From, "CUDA source, .ll or .bc");
  addRunOptions(App, *Request);
  addCompileOptions(App, S);
  addFormatOption(App, S);

  auto Tuning = std::make_shared<ProgramTuningRequest>();
  CLI::Option *Program =
      addProgramOptions(App, Tuning->Program)
          ->description("Time variants of the kernels on the launches that "
                        "this nvcc-built program makes");
  App.get_option("--profile")
      ->description("Write the winning variants there, as -o does");
  App.add_option("--time-budget", Tuning->BudgetSeconds,
                 "Seconds that tuning a program may take")
      ->check(CLI::Range(1.0, 1e6))
      ->capture_default_str();
  App.add_option("-j,--jobs", Tuning->Workers,
                 "Build this many variants at once; by default one for each "
                 "core")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  for (const char *Name : {"-p", "--shard", "--profile", "--time-budget", "-j"})
    App.get_option(Name)->needs(Program);
  for (const char *Name :
       {"--grid", "--block", "--shared-bytes", "--arg", "--seed", "--bundle"})
    Program->excludes(Name);
  return [=, &S] {
    return Program->count() ? tuneInProgram(*Request, *Tuning, S)
                            : tuneBlocks(*Request, S);
  };
}

} // namespace cuda2ir
