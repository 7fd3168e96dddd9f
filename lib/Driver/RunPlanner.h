// Which launches to run of each kernel, from the user's options or launch file.

#pragma once

#include "Driver/Run.h"
#include "Validate/LaunchFile.h"
#include "Validate/Plan.h"

namespace cuda2ir {

/// The entries of the request's launch file, if it has one.
Result<std::vector<LaunchEntry>> readEntries(const ValidateRequest &Request);

/// It records which `--arg` values and launch file entries were used, since one
/// that fits no kernel is the user's mistake.
class RunPlanner {
public:
  RunPlanner(const ValidateRequest &Request, std::vector<LaunchEntry> Entries,
             bool AmongMany)
      : Request(Request), Entries(std::move(Entries)), AmongMany(AmongMany) {}

  Result<std::vector<KernelRun>>
  runsOf(const KernelFacts &Kernel,
         const std::vector<ModuleVariable> &Variables, bool IsAlone,
         Diagnostics &Messages);
  Status checkAllUsed() const;

protected:
  const ValidateRequest &Request;
  std::vector<LaunchEntry> Entries;
  bool AmongMany; ///< Whether there are several files.

private:
  Failure errorIn(const LaunchEntry &Entry, const std::string &Message) const {
    return inputError(Request.LaunchFile + ":" + std::to_string(Entry.Line) +
                      ": " + Message);
  }

  std::set<std::string> UsedValues, UsedSelectors;
};

} // namespace cuda2ir
