// A record of the files that this process reads, so that no output overwrites
// one. Code that reads a file notes it, and writeFileAtomically checks the
// list.

#pragma once

#include "Support/Result.h"

#include <filesystem>
#include <vector>

namespace cuda2ir {

void noteInput(const std::filesystem::path &Path);

/// In the order noted, for a worker process to pass on.
const std::vector<std::string> &notedInputs();

/// Reads it on the first call only, as several jobs may need the same text.
const Result<std::string> &readStandardInput();

/// Fails if Path is a noted file, whatever links lead to either.
Status refuseOverwriting(const std::filesystem::path &Path);

} // namespace cuda2ir
