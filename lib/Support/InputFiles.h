// The files that this process takes as its input, so that no output replaces
// one. Readers note them where they read; writeFileAtomically asks.

#ifndef CUDA2IR_SUPPORT_INPUTFILES_H
#define CUDA2IR_SUPPORT_INPUTFILES_H

#include "Support/Result.h"

#include <filesystem>
#include <vector>

namespace cuda2ir {

void noteInput(const std::filesystem::path &Path);

/// In the order noted, for a worker process to pass on.
const std::vector<std::string> &notedInputs();

/// Fails if Path is a noted file, whatever links lead to either.
Status refuseOverwriting(const std::filesystem::path &Path);

} // namespace cuda2ir

#endif
