#include "Program.h"
#include "RunOptions.h"

#include "Report/CiReports.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"
#include "Validate/LaunchFile.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {
namespace {

struct Given : RunOptions, ValidateOptions {
  std::string Device = "auto";
  JobSource From;
  std::string Ir;
  CpuRunOptions Cpu;
};

Result<bool> choosesCpu(const Given &Options) {
  bool NeedsCpu = !Options.Cpu.Checks || Options.Cpu.Blocks;
  if (NeedsCpu && Options.Device == "gpu")
    return usageError("--no-checks and --blocks are for the CPU");
  NeedsCpu |= Options.Device == "cpu";
  if (NeedsCpu && Options.Reference == "nvcc")
    return usageError("the CPU cannot run nvcc's PTX; its reference is O0");
  if (NeedsCpu && !Options.BundleFolder.empty())
    return usageError("a bundle runs only on a GPU");
  return NeedsCpu || (Options.Device == "auto" && Options.Request.RunsHere &&
                      Options.Reference != "nvcc" && !queryGpu());
}

Result<ExitStatus> validate(const Given &Options, Session &S) {
  CUDA2IR_TRY_VALUE(OnCpu, choosesCpu(Options));
  Diagnostics Messages;
  std::vector<EmulatedModule> Code;
  FailedFiles Failed(Options.Request.RunsHere && Options.LaunchOutput.empty());
  Result<Bundle> Made = makeBundle(
      {Options.Request, Options.From, Options.Ir, Options.LaunchFile,
       Options.Reference == "O0"},
      S.Options, Messages, std::bind_front(&Session::showProgress, &S), Failed,
      OnCpu ? &Code : nullptr);
  S.showProgress(0, 2, "");
  S.print(Messages);
  CUDA2IR_TRY(Made);
  CUDA2IR_TRY(refuseOverwriting(S.Options.Output));
  if (!Options.LaunchOutput.empty()) {
    CUDA2IR_TRY(
        writeFileAtomically(Options.LaunchOutput, formatLaunchFile(*Made)));
    return ExitStatus::Success;
  }
  if (!Options.Request.RunsHere) {
    CUDA2IR_TRY(writeBundle(*Made, Options.BundleFolder));
    return ExitStatus::Success;
  }
  RunSettings Settings = Options.Settings;
  Settings.OnRun = std::bind_front(&Session::showProgress, &S);
  CpuRunOptions Cpu = Options.Cpu;
  Cpu.Given = optionsOf(Options.Request.Run);
  CUDA2IR_TRY_VALUE(Report, OnCpu ? runBundleOnCpu(*Made, Code, Settings, Cpu)
                                  : runBundleOnGpu(*Made, Settings));
  S.showProgress(0, 2, "");
  ExitStatus Whole = Failed.conclude(Report);
  CUDA2IR_TRY(S.writeReport(formatValidation(Report, S.Format)));
  return Whole;
}

} // namespace

Action defineValidate(CLI::App &App, Session &S) {
  auto Options = std::make_shared<Given>();
  addInputOptions(App, Options->From, "CUDA source");
  App.add_option("--device", Options->Device,
                 "Where to run; auto takes the CPU if there is no GPU")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  addRunOptions(App, *Options);
  addValidateOptions(App, *Options, *Options);
  App.add_option("--ir", Options->Ir,
                 "Validate this IR in place of our own translation")
      ->type_name("FILE");
  App.add_flag_callback(
      "--no-checks", [Options] { Options->Cpu.Checks = false; },
      "On the CPU, only compare results");
  App.add_option("--blocks", Options->Cpu.Blocks,
                 "On the CPU, run only so many blocks of each grid")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  addDisableOption(App, S);
  addCompileOptions(App, S);
  addFormatOption(App, S, {"text", "json", "sarif", "junit"});
  return withProgramOption(App, S, *Options, Options->From, Options->Ir,
                           [Options, &S] { return validate(*Options, S); });
}

} // namespace cuda2ir
