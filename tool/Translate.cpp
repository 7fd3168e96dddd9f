#include "Batch.h"

#include "Driver/Outputs.h"
#include "Report/DiagnosticJson.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

static Result<ExitStatus> translate(Batch &Inputs, Session &S) {
  const JobSource &From = Inputs.From;
  CUDA2IR_TRY_VALUE(Jobs, selectTranslations(From, S.Options));
  CUDA2IR_TRY_VALUE(Outputs, planOutputs(Jobs));
  auto Translate = [&](size_t I) {
    CheckedFile File;
    if (Status Done = translateTo(Jobs[I], Outputs[I], File.Messages); !Done)
      File.fail(Done.failure(), From.Database.empty() ? "" : Jobs[I].Input);
    return File;
  };
  ExitStatus Worst = ExitStatus::Success;
  Diagnostics All;
  size_t Translated = 0;
  CUDA2IR_TRY(Inputs.run(Jobs, Translate, [&](const CheckedFile &File) {
    Translated += File.Status == ExitStatus::Success;
    Worst = std::max(Worst, File.Status);
    if (S.Format == "text")
      S.print(File.Messages);
    else
      All.insert(All.end(), File.Messages.begin(), File.Messages.end());
  }));
  // Standard output may be carrying the translation.
  if (S.Format == "json")
    (Outputs.size() == 1 && Outputs[0].Path.empty() ? S.Errors : S.Out)
        << formatDiagnosticsJson(All);
  else if (!From.Database.empty())
    S.Errors << "translated " << Translated << " of " << Jobs.size() << '\n';
  CUDA2IR_TRY(Inputs.writeTrace());
  return Worst;
}

static std::map<std::string, Consumer> allConsumers() {
  std::map<std::string, Consumer> All = {{"libnvvm", {Consumer::LibNvvm}},
                                         {"triton", {Consumer::Triton}}};
  for (unsigned N = Consumer::OldestLlvm; N <= Consumer::OwnLlvm; ++N)
    All["llvm-" + std::to_string(N)] = {Consumer::Llvm, N};
  return All;
}

static void addExportOptions(CLI::App &App, CompileOptions &Options) {
  static const std::map<std::string, Consumer> Consumers = allConsumers();
  App.add_option_function<std::string>(
         "--for",
         [&](const std::string &Name) {
           Options.For = Consumers.at(Name);
           Options.Library |= Options.For.Kind == Consumer::Triton;
         },
         "Write IR that this consumer takes as it is")
      ->check(CLI::IsMember(Consumers));
  App.add_flag("--library", Options.Library,
               "Keep every external __device__ function");
  App.add_option_function<std::vector<std::string>>(
         "--function",
         [&](const std::vector<std::string> &Names) {
           Options.Library = true;
           Options.Kernels.insert(Options.Kernels.end(), Names.begin(),
                                  Names.end());
         },
         "Make a library of only this function, named as for --kernel")
      ->type_name("NAME")
      ->allow_extra_args(false);
}

Action defineTranslate(CLI::App &App, Session &S) {
  auto Inputs = std::make_shared<Batch>(
      App, S, "CUDA source, .ll, .bc, or - for standard input");
  App.add_flag("--link-ir", Inputs->From.Link,
               "Join all inputs into one module");
  static const std::map<std::string, OutputKind> Kinds = {
      {"llvm", OutputKind::Llvm},
      {"bc", OutputKind::Bitcode},
      {"ptx", OutputKind::Ptx},
      {"cubin", OutputKind::Cubin}};
  App.add_option_function<std::string>(
         "--emit",
         [&](const std::string &Name) { S.Options.Emit = Kinds.at(Name); },
         "What to write; by default what the extension of -o says, or llvm")
      ->check(CLI::IsMember(Kinds));
  App.add_option("--output-dir", S.Options.OutputDirectory,
                 "Write each result there as NAME.sm_XX.EXT")
      ->type_name("DIR");
  App.add_flag_callback(
      "--no-libdevice", [&] { S.Options.LinkLibdevice = false; },
      "Leave math functions as declarations");
  App.add_option("--block", S.Options.Block,
                 "Compile the kernel for this block alone")
      ->type_name("X[,Y,Z]");
  App.add_option("--grid", S.Options.Grid,
                 "Fold this grid into the kernel; nothing guards it")
      ->type_name("X[,Y,Z]");
  addCompileOptions(App, S);
  addExportOptions(App, S.Options);
  addFormatOption(App, S);
  return [Inputs, &S] { return translate(*Inputs, S); };
}

} // namespace cuda2ir
