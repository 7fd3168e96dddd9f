// The two halves of cuda2ir-nvcc. The first runs nvcc, with a link named `cicc`
// to this program in the place of nvcc's device compiler. nvcc then starts the
// second once for each source and architecture.

#pragma once

#include "Support/Diagnostic.h"
#include "Support/Result.h"

#include <iosfwd>

namespace cuda2ir {

/// Does what nvcc would do for Words, with our device code, and returns nvcc's
/// exit status. nvcc prints its own messages, and ours go to Errors.
Result<int> buildWithNvcc(std::vector<std::string> Words, std::ostream &Errors);

/// Takes cicc's arguments, and writes the PTX and the stub that nvcc expects.
/// The result is the exit status of the real cicc, which checks the source
/// first.
Result<int> replaceCicc(const std::vector<std::string> &Words,
                        Diagnostics &Messages);

} // namespace cuda2ir
