#include "Report/ProgramTuningReport.h"

#include "Report/Chart.h"
#include "Report/DiagnosticJson.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

static constexpr const char *OutcomeNames[] = {
    "not-built",    "duplicate", "not-run", "slower",
    "inconclusive", "mismatch",  "fault",   "match"};

static std::string describe(const Variant &How) {
  std::string Text;
  auto Add = [&](bool Holds, const std::string &Words) {
    if (Holds)
      Text += (Text.empty() ? "" : ", ") + Words;
  };
  Add(How.Cases.size() > 1, counted(How.Cases.size(), "case"));
  if (How.Cases.size() == 1) {
    const LaunchCase &Case = How.Cases[0];
    Add(!Case.Arguments.empty(),
        counted(Case.Arguments.size(), "known argument"));
    Add(Case.Block.has_value(), "block");
    Add(Case.Grid.has_value(), "grid");
    Add(!Case.Aligned.empty(), "alignment");
  }
  Add(How.Unroll, How.Unroll == Variant::FullUnroll
                      ? "unroll fully"
                      : "unroll " + std::to_string(How.Unroll));
  Add(How.InlineAll, "inline all");
  Add(!How.LoopPasses, "no loop passes");
  Add(How.Registers, std::to_string(How.Registers) + " registers");
  Add(How.SpillToShared, "spill to shared");
  return Text.empty() ? "plain" : Text;
}

static std::string firstLine(const std::string &Text) {
  return Text.substr(0, Text.find('\n'));
}

static std::string formatText(const ProgramTuningReport &Report) {
  std::vector<TableRow> Rows = {{"kernel", "launches", "nvcc", "plain", "tuned",
                                 "gain", "of nvcc's", "variant"}};
  std::string Notes;
  size_t Winners = 0, Unseen = 0;
  for (const TunedKernel &Kernel : Report.Kernels) {
    for (const VariantTrial &Trial : Kernel.Trials)
      if (Trial.Outcome == VariantTrial::Fault)
        Notes += Kernel.Name + " (" + describe(Trial.How) +
                 "): fault: " + firstLine(Trial.Reason) + "\n";
    if (!Kernel.Plain) {
      if (Kernel.Trouble.empty())
        ++Unseen;
      else
        Notes += Kernel.Name + ": not tuned: " + Kernel.Trouble + "\n";
      continue;
    }
    const VariantTrial &Plain = Kernel.Trials[*Kernel.Plain],
                       &Best =
                           Kernel.Trials[Kernel.Winner.value_or(*Kernel.Plain)];
    if (Plain.Outcome != VariantTrial::Match)
      Notes += Kernel.Name + " (plain): " + OutcomeNames[Plain.Outcome] + ": " +
               firstLine(Plain.Reason) + "\n";
    Winners += Kernel.Winner.has_value();
    auto Time = [&](double Sum) {
      return formatFixed(Sum / Kernel.Replays, 1) + " us";
    };
    double Gain = 100 * (1 - Best.Microseconds / Plain.Microseconds);
    Rows.push_back({Kernel.Name, std::to_string(Kernel.Launches),
                    Time(Plain.NvccMicroseconds), Time(Plain.Microseconds),
                    Time(Best.Microseconds),
                    Kernel.Winner ? formatFixed(Gain, 0) + "%" : "none",
                    formatFixed(Best.Microseconds / Plain.NvccMicroseconds, 2),
                    describe(Best.How)});
  }
  std::string Text =
      "device: " + Report.DeviceName + " (" + Report.Architecture + ")\n";
  if (Rows.size() > 1)
    Text += formatTable(Rows, "lrrrrrrl", "  ");
  Text += Notes;
  if (Unseen)
    Text += "no launch was seen of " + counted(Unseen, "kernel") + "\n";
  if (Report.RanOutOfTime)
    Text += "time ran out; a larger --time-budget would try more\n";
  return Text + "wrote " + counted(Winners, "tuned kernel") + " to " +
         Report.Profile + "\n";
}

static Json toJson(const VariantTrial &Trial) {
  const Variant &How = Trial.How;
  Json Cases = Json::array();
  for (const LaunchCase &Case : How.Cases) {
    Json Arguments = Json::object();
    for (const auto &[Name, Value] : Case.Arguments)
      Arguments[Name] =
          std::visit([](auto Number) { return Json(Number); }, Value);
    Cases.push_back({{"block", Case.Block ? Json(*Case.Block) : Json()},
                     {"grid", Case.Grid ? Json(*Case.Grid) : Json()},
                     {"arguments", Arguments},
                     {"aligned", Case.Aligned}});
  }
  auto IfSet = [](auto Value) { return Value ? Json(Value) : Json(); };
  return {{"variant", describe(How)},
          {"settings",
           {{"cases", Cases},
            {"unroll", How.Unroll == Variant::FullUnroll ? Json("full")
                                                         : IfSet(How.Unroll)},
            {"inline_all", How.InlineAll},
            {"loop_passes", How.LoopPasses},
            {"registers", IfSet(How.Registers)},
            {"spill_to_shared", How.SpillToShared}}},
          {"round", Trial.Round},
          {"outcome", OutcomeNames[Trial.Outcome]},
          {"reason", Trial.Reason},
          {"registers", IfSet(Trial.Registers)},
          {"spill_bytes", Trial.SpillBytes},
          {"us", IfSet(Trial.Microseconds)},
          {"plain_us", IfSet(Trial.PlainMicroseconds)},
          {"nvcc_us", IfSet(Trial.NvccMicroseconds)},
          {"noise_us", IfSet(Trial.Noise)}};
}

std::string formatProgramTuning(const ProgramTuningReport &Report,
                                const std::string &Format) {
  if (Format != "json")
    return formatText(Report);
  Json Kernels = Json::array();
  for (const TunedKernel &Kernel : Report.Kernels) {
    Json Trials = Json::array();
    for (const VariantTrial &Trial : Kernel.Trials)
      Trials.push_back(toJson(Trial));
    Kernels.push_back(
        {{"source", Kernel.Source},
         {"kernel", Kernel.Name},
         {"symbol", Kernel.Symbol},
         {"launches", Kernel.Launches},
         {"replays", Kernel.Replays},
         {"trouble", Kernel.Trouble.empty() ? Json() : Json(Kernel.Trouble)},
         {"plain", Kernel.Plain ? Trials[*Kernel.Plain] : Json()},
         {"winner", Kernel.Winner ? Trials[*Kernel.Winner] : Json()},
         {"variants", Trials}});
  }
  return formatJson({{"format", "cuda2ir-program-tuning"},
                     {"version", 1},
                     {"device",
                      {{"kind", "gpu"},
                       {"name", Report.DeviceName},
                       {"architecture", Report.Architecture}}},
                     {"profile", Report.Profile},
                     {"out_of_time", Report.RanOutOfTime},
                     {"kernels", Kernels}});
}

} // namespace cuda2ir
