#include "Report/ValidationReport.h"

#include "Report/Chart.h"
#include "Report/CiReports.h"
#include "Report/DiagnosticJson.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "Support/Assert.h"

namespace cuda2ir {

static constexpr Verdict AllVerdicts[] = {
    Verdict::Match, Verdict::Mismatch, Verdict::Fault, Verdict::Inconclusive};

static std::string formatPrinted(const std::string &Printed) {
  constexpr size_t MaxLines = 20;
  std::istringstream Lines(Printed);
  std::string Text;
  size_t Count = 0;
  for (std::string Line; std::getline(Lines, Line);)
    if (++Count <= MaxLines)
      Text += "  printed: " + Line + "\n";
  if (Count > MaxLines)
    Text += "  and " + std::to_string(Count - MaxLines) +
            " more lines, which --format=json gives\n";
  return Text;
}

static std::string formatDevice(const ValidationReport &Report) {
  return "device: " + Report.DeviceName + " (" + Report.Architecture + ")" +
         (Report.DeviceKind == "cpu" ? ", which tests the IR and not the PTX\n"
                                     : "\n");
}

static std::string formatVerdict(const RunVerdict &Run) {
  std::string Text = Run.Source.empty() ? "" : Run.Source + ": ";
  Text += Run.Kernel + (Run.Label.empty() ? "" : " (" + Run.Label + ")") +
          ": " + verdictName(Run.Kind) + ": ";
  for (char Letter : Run.Message)
    Text += Letter == '\n' ? "\n  " : std::string(1, Letter);
  Text += '\n';
  if (!Run.Options.empty())
    Text += "  input: " + Run.Options + "\n";
  Text += formatPrinted(Run.Printed);
  for (const Diagnostic &Finding : Run.Findings)
    Text += formatDiagnostic(Finding);
  return Text;
}

static size_t countKernelsWithoutLaunch(const ValidationReport &Report) {
  std::set<std::pair<std::string, std::string>> Kernels;
  for (const RunVerdict &Run : Report.Verdicts)
    if (!Run.LaunchIsKnown)
      Kernels.emplace(Run.Source, Run.Symbol);
  return Kernels.size();
}

static std::string formatSummary(const ValidationReport &Report) {
  if (Report.Verdicts.size() == 1)
    return "";
  // Counts of 0 are left out, so that a script can search for `mismatch`.
  std::string Text = std::to_string(Report.Verdicts.size()) + " runs";
  const char *Separator = ": ";
  for (Verdict Kind : AllVerdicts)
    if (size_t Count = countOf(Report, Kind))
      Text += std::exchange(Separator, ", ") + std::to_string(Count) + " " +
              verdictName(Kind);
  if (size_t Count = countKernelsWithoutLaunch(Report))
    Text += "; no launch was read for " + counted(Count, "kernel");
  if (Report.IsOutOfTime)
    Text += "; the time budget ran out";
  return Text + "\n";
}

static std::string formatText(const ValidationReport &Report) {
  return ValidationStream("text").finish(Report);
}

std::string ValidationStream::next(const ValidationReport &SoFar) {
  if (Format != "text")
    return "";
  return (Shown++ ? "" : formatDevice(SoFar)) +
         formatVerdict(SoFar.Verdicts.back());
}

std::string ValidationStream::finish(const ValidationReport &Whole) {
  if (Format != "text")
    return formatValidation(Whole, Format);
  std::string Text = Shown ? "" : formatDevice(Whole);
  while (Shown < Whole.Verdicts.size())
    Text += formatVerdict(Whole.Verdicts[Shown++]);
  return Text + formatSummary(Whole);
}

static Json toJson(const RunVerdict &Run) {
  Json Mismatches = Json::array(), Strays = Json::array();
  for (const BufferMismatch &Bad : Run.Mismatches)
    Mismatches.push_back({{"buffer", Bad.Buffer},
                          {"index", Bad.Index},
                          {"member", Bad.Member},
                          {"ours", Bad.Ours},
                          {"reference", Bad.Reference},
                          {"count", Bad.Count},
                          {"total", Bad.Total},
                          {"largest",
                           {{"error", Bad.WorstError},
                            {"index", Bad.WorstIndex},
                            {"member", Bad.WorstMember},
                            {"ours", Bad.WorstOurs},
                            {"reference", Bad.WorstReference}}}});
  for (const StrayWrite &Stray : Run.StrayWrites)
    Strays.push_back({{"buffer", Stray.Buffer}, {"offset", Stray.Offset}});
  Json Findings = Json::array();
  for (const Diagnostic &Finding : Run.Findings)
    Findings.push_back(toJson(Finding));
  return {{"source", Run.Source},           {"kernel", Run.Kernel},
          {"symbol", Run.Symbol},           {"label", Run.Label},
          {"reference", Run.ReferenceName}, {"verdict", verdictName(Run.Kind)},
          {"message", Run.Message},         {"mismatches", Mismatches},
          {"stray_writes", Strays},         {"options", Run.Options},
          {"findings", Findings},           {"printed", Run.Printed},
          {"seconds", Run.Seconds},         {"launch_known", Run.LaunchIsKnown},
          {"in_baseline", Run.IsInBaseline}};
}

static Json toJson(const ValidationReport &Report) {
  Json Runs = Json::array();
  for (const RunVerdict &Run : Report.Verdicts)
    Runs.push_back(toJson(Run));
  return {{"format", "cuda2ir-validation"},
          {"version", 1},
          {"device",
           {{"kind", Report.DeviceKind},
            {"name", Report.DeviceName},
            {"architecture", Report.Architecture},
            {"tests", Report.DeviceKind == "cpu" ? "ir" : "ptx"}}},
          {"runs", Runs},
          {"out_of_time", Report.IsOutOfTime}};
}

std::string formatValidation(const ValidationReport &Report,
                             const std::string &Format) {
  if (Format == "sarif")
    return formatSarif(casesOf(Report));
  if (Format == "junit")
    return formatJUnit("cuda2ir validate", casesOf(Report));
  return Format == "json" ? formatJson(toJson(Report)) : formatText(Report);
}

std::string formatProgramReport(const ProgramReport &Report,
                                const std::string &Format) {
  assert(Report.Times.size() <= Report.Validation.Verdicts.size() &&
         "each time belongs to a verdict");
  if (Format == "text")
    return formatText(Report.Validation) +
           (Report.Stopped ? "the program was stopped before its end\n"
                           : "the program ended with status " +
                                 std::to_string(Report.ExitCode) + "\n");
  if (Format != "json")
    return formatValidation(Report.Validation, Format);
  Json Root = toJson(Report.Validation);
  Root["program"] = {{"exit_status", Report.ExitCode},
                     {"stopped", Report.Stopped}};
  for (size_t I = 0; I < Report.Times.size(); ++I)
    if (auto [Ours, Reference] = Report.Times[I]; Reference > 0)
      Root["runs"][I]["time"] = {{"ours_us", Ours},
                                 {"reference_us", Reference},
                                 {"ratio", Ours / Reference}};
  return formatJson(Root);
}

} // namespace cuda2ir
