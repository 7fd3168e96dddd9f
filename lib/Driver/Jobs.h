// From the files on the command line, or a compilation database, to jobs.

#pragma once

#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"
#include "Target/Toolkit.h"

namespace cuda2ir {

/// An input and all that it is compiled with.
struct Job {
  std::string Input; ///< A path, or `-` for standard input.
  CompileOptions Options;
  Toolkit Kit;
  /// Unset means what an IR input records, or else the toolkit's default.
  std::optional<Architecture> Arch;
  /// The GPU to assemble for, if it is another than Arch.
  std::optional<Architecture> Real;
  /// With `--link-ir`: all inputs, the first included.
  std::vector<std::string> Linked;
  Diagnostics Notices; ///< About its flags; shown when it runs.
  /// Set if its entry in a database is unusable. The job then fails with this.
  std::optional<Failure> Problem;
  std::string Profile; ///< A path from our own folder, or empty.
  std::string GpuName; ///< Set if the code is to run on this machine.

  /// The GPU to assemble for. An IR input may turn out to record another.
  Architecture gpu() const {
    return Real.value_or(Arch.value_or(defaultArchitecture(Kit.Cuda)));
  }
};

/// A job for each input and each architecture that the options name.
Result<std::vector<Job>> makeJobs(const std::vector<std::string> &Inputs,
                                  CompileOptions Options);

/// For work that ends in ptxas: a job for each real architecture that `code=`
/// names.
std::vector<Job> splitByRealArchitecture(const std::vector<Job> &Jobs);

struct JobSource {
  /// With a database, these choose among its entries, as files or folders.
  std::vector<std::string> Inputs;
  std::string Database;
  std::string Shard; ///< `I/N`, counting from 1.
  bool Link = false;
  std::string Profile;
};

Result<std::vector<Job>> selectJobs(const JobSource &From,
                                    const CompileOptions &Options);

} // namespace cuda2ir
