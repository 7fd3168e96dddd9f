#include "Inject/Outcome.h"

#include "Support/Files.h"

#include <algorithm>
#include <fcntl.h>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <unistd.h>

namespace cuda2ir {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferMismatch, Buffer, Index, Member, Ours,
                                   Reference, Count, Total, WorstIndex,
                                   WorstMember, WorstOurs, WorstReference,
                                   WorstError)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchOutcome, Kind, Message, Mismatches,
                                   OurMicroseconds, ReferenceMicroseconds,
                                   Module, Kernel)

std::string formatOutcome(const LaunchOutcome &Outcome) {
  return nlohmann::json(Outcome).dump(
             -1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

void appendToLog(const std::filesystem::path &Folder, std::string_view Bytes) {
  std::filesystem::path Path = Folder / LogFileName;
  // Opened each time, since a program may close descriptors that it finds.
  int Log = ::open(Path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  (void)writeAll(Log, Bytes, Path);
  ::close(Log);
}

static int weightOf(const LaunchOutcome &Launch) {
  return Launch.Kind == Verdict::Fault      ? 3
         : Launch.Kind == Verdict::Mismatch ? 2
                                            : Launch.Kind == Verdict::Match;
}

static KernelTimes summarize(const std::vector<LaunchOutcome> &Launches,
                             RunVerdict &Run) {
  KernelTimes Times;
  if (Launches.empty()) {
    Run.Message = "no launch of it was seen";
    return Times;
  }
  auto Worst = std::ranges::max_element(Launches, {}, weightOf);
  Run.Kind = Worst->Kind;
  Run.Message = Worst->Message;
  Run.Mismatches = Worst->Mismatches;
  if (Launches.size() > 1)
    Run.Label = std::to_string(std::ranges::count(Launches, Run.Kind,
                                                  &LaunchOutcome::Kind)) +
                " of " + std::to_string(Launches.size()) + " launches";
  for (const LaunchOutcome &Launch : Launches) {
    Times.OurMicroseconds += Launch.OurMicroseconds;
    Times.ReferenceMicroseconds += Launch.ReferenceMicroseconds;
  }
  if (Times.ReferenceMicroseconds > 0) {
    char Line[128];
    std::snprintf(Line, sizeof Line,
                  "\ntime: %.2f of nvcc's (%.1f us against %.1f us)",
                  Times.OurMicroseconds / Times.ReferenceMicroseconds,
                  Times.OurMicroseconds, Times.ReferenceMicroseconds);
    Run.Message += Line;
  }
  return Times;
}

ProgramReport summarizeLog(const ProgramJob &Job, const std::string &Log) {
  std::map<std::pair<size_t, size_t>, std::vector<LaunchOutcome>> Launches;
  std::istringstream Lines(Log);
  for (std::string Line; std::getline(Lines, Line);)
    if (auto Parsed = nlohmann::json::parse(Line, nullptr, false);
        Parsed.is_object()) {
      auto Launch = Parsed.get<LaunchOutcome>();
      Launches[{Launch.Module, Launch.Kernel}].push_back(Launch);
    }
  ProgramReport Report;
  for (size_t M = 0; M < Job.Modules.size(); ++M)
    for (size_t K = 0; K < Job.Modules[M].Kernels.size(); ++K) {
      const ProgramKernel &Kernel = Job.Modules[M].Kernels[K];
      RunVerdict Run{Job.Modules[M].Source, Kernel.Name, Kernel.Symbol, "nvcc"};
      Report.Times.push_back(summarize(Launches[{M, K}], Run));
      Report.Validation.Verdicts.push_back(std::move(Run));
    }
  return Report;
}

} // namespace cuda2ir
