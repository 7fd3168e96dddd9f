// What the jobs of Run.h share.

#pragma once

#include "Driver/Inspect.h"
#include "Driver/Run.h"
#include "Driver/Translate.h"
#include "Gpu/Runner.h"
#include "Ptx/Parser.h"

#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

/// Makes this machine's GPU the default architecture. Check the result last, so
/// that a wrong command line is reported even where there is no GPU.
Status targetThisGpu(const BundleRequest &Request, CompileOptions &Options,
                     GpuInfo *Found = nullptr);

/// The files of a validation that did not translate. The others still run.
class FailedFiles {
public:
  /// A bundle that is written out must be complete, so it tolerates no failure.
  explicit FailedFiles(bool IsTolerant) : IsTolerant(IsTolerant) {}

  /// Records the failure, or returns it if the whole validation must stop.
  Status add(const std::string &Source, const Failure &Why);
  bool empty() const { return Files.empty(); }
  /// Why there is nothing to run.
  Failure explainNoKernels() const;

  /// Adds an inconclusive verdict for each file, and gives the exit status.
  ExitStatus conclude(ValidationReport &Report) const;

private:
  bool IsTolerant;
  std::vector<std::pair<std::string, Failure>> Files;
};

Result<std::string> referencePtx(const Job &Work, const Target &For);

/// The entry for Symbol in nvcc's PTX, or nothing if it has that very name.
/// nvcc puts a hash in the names of anonymous namespaces and, with -rdc, before
/// those of static kernels. Demangled, the names agree again.
std::string referenceSymbol(const std::string &Symbol,
                            std::span<const ptx::Function> Functions);

} // namespace cuda2ir
