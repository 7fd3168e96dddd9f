// The jobs that run kernels: `validate`, `validate --program` and `tune`. Each
// translates its files into a bundle, and then either runs the bundle here or
// writes it out for cuda2ir-run.

#pragma once

#include "Driver/Jobs.h"
#include "Emulator/Emulator.h"
#include "Inject/Start.h"
#include "Report/ValidationReport.h"
#include "Validate/Request.h"

namespace cuda2ir {

struct BundleRequest {
  RunRequest Run;
  RunSettings Settings;
  /// If false, the bundle is written to BundleFolder. If true, this machine's
  /// GPU is the default architecture.
  bool RunsHere = true;
  std::string BundleFolder;
  /// Called after translating, before what was translated runs.
  std::function<void(const Diagnostics &)> OnTranslated;
};

/// Settings.OnRun is also called as the translation of each file begins.
struct ValidateRequest : BundleRequest {
  JobSource From;
  std::string Device = "auto"; ///< `gpu`, `cpu`, or the GPU if there is one.
  /// `nvcc`, or `O0` for our unoptimised translation. If empty, `nvcc` on a
  /// GPU.
  std::string Reference;
  std::string Ir; ///< If set, a file that stands in for our own translation.
  std::string LaunchFile; ///< If set, it says what to run in place of Run.
  std::string
      LaunchOutput; ///< If set, a launch file to write in place of a bundle.
  CpuRunOptions Cpu;
  /// If either is set, the reference is another kernel. By default it has our
  /// kernel's name, and stands in our kernel's file.
  std::string ReferenceKernel, ReferenceFile;
  RunRequest ReferenceLaunch; ///< Only its grid, block and shared bytes count.
  std::vector<std::string> Ignored;         ///< Buffers and variables, by name.
  std::vector<std::string> DeviceLibraries; ///< Linked into our side.
  std::string Baseline, NewBaseline;

  bool comparesKernels() const {
    return !ReferenceKernel.empty() || !ReferenceFile.empty();
  }
};

template <class T> struct RunOutcome {
  std::optional<T> Report; ///< Unset if the job was written out, and not run.
  ExitStatus Status = ExitStatus::Success;
};

/// Compares our code with a reference, on given or synthetic input.
Result<RunOutcome<ValidationReport>> validate(const ValidateRequest &Request,
                                              const CompileOptions &Options);

/// Compares our code with the user's nvcc-built program, on the launches that
/// the program makes. Of Request.Run, only the tolerances count.
Result<RunOutcome<ProgramReport>>
validateProgram(const ValidateRequest &Request, ProgramOptions Program,
                const CompileOptions &Options);

/// Times a kernel with each block size. It needs no reference, and so no nvcc.
Result<RunOutcome<TuningReport>> tune(const std::string &Input,
                                      const BundleRequest &Request,
                                      const CompileOptions &Options);

} // namespace cuda2ir
