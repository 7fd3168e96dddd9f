#include "RunOptions.h"

#include "Driver/Tune.h"
#include "Report/TuningReport.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

static Result<ExitStatus> tune(const std::string &Input,
                               const RunOptions &Options, Session &S) {
  blameCrashesOn(Input);
  Diagnostics Messages;
  Result<Bundle> Made =
      makeTuningBundle(Input, Options.Request, S.Options, Messages);
  S.print(Messages);
  CUDA2IR_TRY(Made);
  if (!Options.Request.RunsHere) {
    CUDA2IR_TRY(writeBundle(*Made, Options.BundleFolder));
    return ExitStatus::Success;
  }
  CUDA2IR_TRY_VALUE(Report, tuneBundleOnGpu(*Made, Options.Settings));
  S.Out << (S.Format == "json" ? formatReportJson(Report)
                               : formatReportText(Report));
  return exitStatusOf(Report);
}

Action defineTune(CLI::App &App, Session &S) {
  auto Options = std::make_shared<RunOptions>();
  auto Input = std::make_shared<std::string>();
  App.add_option("FILE", *Input, "CUDA source, .ll or .bc")
      ->type_name("")
      ->required();
  addRunOptions(App, *Options);
  addCompileOptions(App, S);
  addFormatOption(App, S);
  return [Input, Options, &S] { return tune(*Input, *Options, S); };
}

} // namespace cuda2ir
