// The files of a validation that failed before anything ran, and so cost only
// their own kernels.

#ifndef CUDA2IR_DRIVER_FAILEDFILES_H
#define CUDA2IR_DRIVER_FAILEDFILES_H

#include "Bundle/Verdict.h"

namespace cuda2ir {

class FailedFiles {
public:
  /// What is stored for later must hold every file, so that is not tolerant.
  explicit FailedFiles(bool IsTolerant) : IsTolerant(IsTolerant) {}

  /// Hands the failure back if the other files are not to go on.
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

} // namespace cuda2ir

#endif
