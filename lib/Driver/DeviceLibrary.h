// `--device-library`: device functions for the calls that a user's pass adds.

#pragma once

#include "Driver/Translate.h"

namespace cuda2ir {

/// Links in what M needs of the library, which is compiled with Work's flags.
Status linkDeviceLibrary(llvm::Module &M, Job Work, const std::string &Path,
                         Diagnostics &Messages);

} // namespace cuda2ir
