#include "Report/CheckReport.h"

#include "Report/Chart.h"
#include "Report/CiReports.h"

#include <nlohmann/json.hpp>
#include <set>

namespace cuda2ir {
namespace {

struct Totals {
  uint64_t Files = 0, Kernels = 0, Launches = 0, KnownBlocks = 0;
  uint64_t Errors = 0, Warnings = 0, KernelsWithoutLaunch = 0;

  explicit Totals(const CheckReport &Report) {
    std::set<std::string> Paths;
    for (const CheckedFile &File : Report) {
      Paths.insert(File.Path);
      Kernels += File.Kernels.size();
      for (const CheckedKernel &Kernel : File.Kernels) {
        Launches += Kernel.Launches;
        KnownBlocks += Kernel.KnownBlocks;
        KernelsWithoutLaunch += !Kernel.Launches;
      }
      for (const Diagnostic &Message : File.Messages) {
        Errors += Message.Level == Severity::Error;
        Warnings += Message.Level == Severity::Warning;
      }
    }
    Files = Paths.size();
  }
};

} // namespace

Json toJson(const CheckedKernel &Kernel) {
  return {{"name", Kernel.Name},
          {"symbol", Kernel.Symbol},
          {"registers", Kernel.Registers},
          {"spill_bytes", Kernel.SpillBytes},
          {"local_bytes", Kernel.LocalBytes},
          {"launches", Kernel.Launches},
          {"known_blocks", Kernel.KnownBlocks}};
}

std::string formatCheckSummary(const CheckReport &Report) {
  Totals Sum(Report);
  return counted(Sum.Files, "file") + ", " + counted(Sum.Kernels, "kernel") +
         ", " + counted(Sum.Launches, "launch", "es") + " (" +
         std::to_string(Sum.KnownBlocks) +
         " with a known block): " + counted(Sum.Errors, "error") + ", " +
         counted(Sum.Warnings, "warning") +
         (Sum.KernelsWithoutLaunch
              ? "; no launch was read for " +
                    counted(Sum.KernelsWithoutLaunch, "kernel")
              : "") +
         "\n";
}

static std::string formatCheckJson(const CheckReport &Report) {
  Json Files = Json::array();
  for (const CheckedFile &File : Report) {
    Json Findings = Json::array(), Kernels = Json::array();
    for (const Diagnostic &Message : File.Messages)
      Findings.push_back(toJson(Message));
    for (const CheckedKernel &Kernel : File.Kernels)
      Kernels.push_back(toJson(Kernel));
    Files.push_back({{"file", File.Path},
                     {"architecture", File.Architecture},
                     {"assembled", File.Status == ExitStatus::Success},
                     {"kernels", Kernels},
                     {"findings", Findings}});
  }
  Totals Sum(Report);
  return formatJson({{"version", 1},
                     {"files", Files},
                     {"summary",
                      {{"files", Sum.Files},
                       {"kernels", Sum.Kernels},
                       {"launches", Sum.Launches},
                       {"known_blocks", Sum.KnownBlocks},
                       {"kernels_without_launch", Sum.KernelsWithoutLaunch},
                       {"errors", Sum.Errors},
                       {"warnings", Sum.Warnings}}}});
}

std::string formatCheck(const CheckReport &Report, const std::string &Format) {
  if (Format == "json")
    return formatCheckJson(Report);
  if (Format == "sarif")
    return formatSarif(casesOf(Report));
  if (Format == "junit")
    return formatJUnit("cuda2ir check", casesOf(Report));
  // Each architecture, and each file that includes a header, may find the same.
  std::string Text;
  std::set<std::string> Shown;
  for (const CheckedFile &File : Report)
    for (const Diagnostic &Message : File.Messages)
      if (std::string Lines = formatDiagnostic(Message);
          Shown.insert(Lines).second)
        Text += Lines;
  return Text + formatCheckSummary(Report);
}

ExitStatus exitStatusOf(const CheckReport &Report) {
  ExitStatus Worst = ExitStatus::Success;
  for (const CheckedFile &File : Report)
    Worst = std::max(
        {Worst, File.Status,
         hasErrors(File.Messages) ? ExitStatus::Error : ExitStatus::Success});
  return Worst;
}

} // namespace cuda2ir
