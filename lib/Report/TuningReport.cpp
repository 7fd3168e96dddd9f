// The times that `tune` measured, as a chart and as JSON.

#include "Report/ValidationReport.h"

#include "Report/Chart.h"
#include "Report/DiagnosticJson.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

static constexpr unsigned BarWidth = 30;

static std::string indented(const std::string &Text) {
  std::string Out;
  for (char Letter : Text)
    Out += Letter == '\n' ? "\n    " : std::string(1, Letter);
  return Out;
}

/// Without the sides at the end that are 1.
static std::string formatShort(Dim3 Sides) {
  std::string Text = formatDim3(Sides);
  while (Text.ends_with(" x 1"))
    Text.resize(Text.size() - 4);
  return Text;
}

static std::string formatTime(double Microseconds) {
  return Microseconds < 1000 ? formatFixed(Microseconds, 2) + " us"
                             : formatFixed(Microseconds / 1000, 3) + " ms";
}

static std::string formatChart(const KernelTuning &Tuned) {
  double Slowest = 0;
  for (const TrialResult &Trial : Tuned.Trials)
    Slowest = std::max(Slowest, Trial.Time.Median);
  std::vector<TableRow> Rows = {
      {"block", "grid", "shared", "median", "spread", "", ""}};
  for (const TrialResult &Trial : Tuned.Trials) {
    if (Trial.Outcome != TrialResult::Timed)
      continue;
    const Timing &Time = Trial.Time;
    std::string Mark = &Trial == Tuned.best() ? "best" : "";
    if (Trial.Launch == Tuned.Given)
      Mark += Mark.empty() ? "given" : ", given";
    Rows.push_back(
        {formatShort(Trial.Launch.Block), formatShort(Trial.Launch.Grid),
         std::to_string(Trial.Launch.SharedBytes), formatTime(Time.Median),
         formatTime(Time.UpperQuartile - Time.LowerQuartile),
         formatBar(Time.Median / Slowest, BarWidth), Mark});
  }
  if (Tuned.Given.SharedBytes)
    return formatTable(Rows, "rrrrrll", "  ");
  for (TableRow &Row : Rows)
    Row.erase(Row.begin() + 2);
  return formatTable(Rows, "rrrrll", "  ");
}

static std::string formatDropped(const KernelTuning &Tuned) {
  std::vector<TableRow> Rows;
  for (const TrialResult &Trial : Tuned.Trials)
    if (Trial.Outcome != TrialResult::Timed)
      Rows.push_back({formatShort(Trial.Launch.Block), indented(Trial.Reason)});
  return Rows.empty() ? "" : "dropped:\n" + formatTable(Rows, "rl", "  ");
}

static std::string formatBest(const KernelTuning &Tuned,
                              const TrialResult &Best) {
  std::string Text = "best: block " + formatShort(Best.Launch.Block) +
                     " on grid " + formatShort(Best.Launch.Grid) + ", " +
                     formatTime(Best.Time.Median);
  if (Best.Launch == Tuned.Given)
    return Text + ", which is the given launch\n";
  for (const TrialResult &Given : Tuned.Trials) {
    if (Given.Launch != Tuned.Given || Given.Outcome != TrialResult::Timed)
      continue;
    if (Given.Time.LowerQuartile <= Best.Time.UpperQuartile)
      return Text + "; the given launch is as fast, within the spread\n";
    return Text + ", " + formatFixed(Given.Time.Median / Best.Time.Median, 2) +
           " times as fast as the given launch\n";
  }
  return Text + "\n";
}

static std::string formatText(const TuningReport &Report) {
  std::string Text =
      "device: " + Report.DeviceName + " (" + Report.Architecture + ")\n";
  for (const KernelTuning &Tuned : Report.Kernels) {
    Text += Tuned.Source + ": " + Tuned.Kernel +
            (Tuned.Label.empty() ? "" : " (" + Tuned.Label + ")") + ":";
    if (Tuned.Trouble)
      Text += " not tuned: " + indented(Tuned.Trouble->Message) + "\n";
    else if (const TrialResult *Best = Tuned.best())
      Text += "\n" + formatChart(Tuned) + formatDropped(Tuned) +
              formatBest(Tuned, *Best);
    else
      Text += " no block could be timed\n" + formatDropped(Tuned);
  }
  return Text;
}

static Json toJson(const Geometry &Launch) {
  return {{"grid", {Launch.Grid.X, Launch.Grid.Y, Launch.Grid.Z}},
          {"block", {Launch.Block.X, Launch.Block.Y, Launch.Block.Z}},
          {"shared_bytes", Launch.SharedBytes}};
}

static Json toJson(const TrialResult &Trial) {
  static constexpr const char *Names[] = {"timed", "differs", "fault",
                                          "refused", "unavailable"};
  Json Out = toJson(Trial.Launch);
  Out["outcome"] = Names[Trial.Outcome];
  if (Trial.Outcome != TrialResult::Timed) {
    Out["reason"] = Trial.Reason;
    return Out;
  }
  Out["median_us"] = Trial.Time.Median;
  Out["lower_quartile_us"] = Trial.Time.LowerQuartile;
  Out["upper_quartile_us"] = Trial.Time.UpperQuartile;
  Out["repetitions"] = Trial.Time.Repetitions;
  return Out;
}

std::string formatTuning(const TuningReport &Report,
                         const std::string &Format) {
  if (Format != "json")
    return formatText(Report);
  Json Kernels = Json::array();
  for (const KernelTuning &Tuned : Report.Kernels) {
    Json Trials = Json::array();
    for (const TrialResult &Trial : Tuned.Trials)
      Trials.push_back(toJson(Trial));
    const TrialResult *Best = Tuned.best();
    Kernels.push_back(
        {{"source", Tuned.Source},
         {"kernel", Tuned.Kernel},
         {"symbol", Tuned.Symbol},
         {"label", Tuned.Label},
         {"given", toJson(Tuned.Given)},
         {"trouble", Tuned.Trouble ? Json(Tuned.Trouble->Message) : Json()},
         {"best", Best ? toJson(*Best) : Json()},
         {"trials", Trials}});
  }
  return formatJson({{"format", "cuda2ir-tuning"},
                     {"version", 1},
                     {"device",
                      {{"kind", "gpu"},
                       {"name", Report.DeviceName},
                       {"architecture", Report.Architecture}}},
                     {"kernels", Kernels}});
}

} // namespace cuda2ir
