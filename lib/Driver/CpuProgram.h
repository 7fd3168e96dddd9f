// `cuda2ir-nvcc --device=cpu`. nvcc gets PTX with nothing in it, and the
// kernels go into the host's object as host code. Host/CpuStub.h says how.

#pragma once

#include "Driver/Jobs.h"
#include "Host/NvccPlan.h"
#include "Host/Request.h"
#include "Host/Stub.h"

namespace cuda2ir {

/// The folders whose code the checks do not take for the user's own.
std::vector<std::string> libraryFolders(const Toolkit &Kit,
                                        const CompileOptions &Options);

/// Fills in what the request needs for the CPU.
Status requestCpu(const NvccPlan &Plan, CiccRequest &Request);

/// Returns the text that replaces the stub.
Result<std::string> compileForCpu(Job Work, const Stub &Host,
                                  const CiccRequest &Request,
                                  Diagnostics &Messages);

/// Whether our arguments begin with emulator::LinkFlag, whose job the second
/// function does.
bool asksToLinkForCpu(const std::vector<std::string> &Words);
Status linkForCpu(const std::vector<std::string> &Words, Diagnostics &Messages);

} // namespace cuda2ir
