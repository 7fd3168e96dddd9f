#include "Batch.h"

#include "Driver/Check.h"
#include "Support/InputFiles.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {
namespace {

struct Given {
  Given(CLI::App &App, Session &S)
      : Inputs(App, S, "CUDA source, .ll or .bc") {}

  Batch Inputs;
  std::string Baseline, NewBaseline;
};

Result<ExitStatus> check(Given &Asked, Session &S) {
  const JobSource &From = Asked.Inputs.From;
  CUDA2IR_TRY_VALUE(Selected, selectJobs(From, S.Options));
  std::vector<Job> Jobs = splitByRealArchitecture(Selected);
  CUDA2IR_TRY_VALUE(Known, openBaseline(Asked.Baseline, Asked.NewBaseline));
  for (const std::string &Written : {S.Options.Output, Asked.NewBaseline})
    CUDA2IR_TRY(refuseOverwriting(Written));
  CheckReport Report;
  CUDA2IR_TRY(Asked.Inputs.run(
      Jobs, [&](size_t I) { return checkJob(Jobs[I]); },
      [&](CheckedFile File) { Report.push_back(std::move(File)); }));

  bool Accepts =
      !Asked.NewBaseline.empty() && exitStatusOf(Report) <= ExitStatus::Error;
  if (Accepts)
    CUDA2IR_TRY(writeBaseline(Report, Asked.NewBaseline));
  else if (size_t Hidden = compareWithBaseline(
               withRealArchitectures(Known, Jobs), Report, From, S.Options))
    S.Errors << "not shown, as they are in the baseline: " << Hidden << '\n';
  CUDA2IR_TRY(S.writeReport(formatCheck(Report, S.Format)));
  if (S.reportsToFile())
    S.Out << formatCheckSummary(Report);
  CUDA2IR_TRY(Asked.Inputs.writeTrace());
  return Accepts ? ExitStatus::Success : exitStatusOf(Report);
}

} // namespace

Action defineCheck(CLI::App &App, Session &S) {
  auto Asked = std::make_shared<Given>(App, S);
  addBaselineOptions(App, Asked->Baseline, Asked->NewBaseline);
  addDisableOption(App, S);
  addCompileOptions(App, S);
  addFormatOption(App, S, {"text", "json", "sarif", "junit"});
  return [Asked, &S] { return check(*Asked, S); };
}

} // namespace cuda2ir
