// Finding the CUDA Toolkit. Translation needs its headers and libdevice; ptxas
// only makes cubins, and nvcc is only ever the reference.

#pragma once

#include "Target/Architecture.h"

#include <memory>
#include <optional>
#include <vector>

namespace cuda2ir {

struct Toolkit {
  std::string Root;
  Version Cuda = 0;
  unsigned Build = 0; ///< The 88 of 13.0.88, or 0 if it is not recorded.
  std::string Include;
  /// Where the rest of the headers are, if they are not all in one folder.
  std::vector<std::string> MoreIncludes;
  std::string Libdevice;
  // Each of these is empty when it is missing.
  std::string Cccl, Ptxas, Nvcc;
};

/// Uses Path if it is given. Otherwise tries $CUDA_PATH, $CUDA_HOME, the
/// toolkit on PATH, the active Python and conda environments, the folder that
/// we are installed in, the usual places, and the one that we were built with.
/// If there is none, the message says what to do next, unless WithAdvice is
/// false.
Result<Toolkit> findToolkit(const std::string &Path, bool WithAdvice = true);

struct HostEnvironment;

/// What to build for, and with what.
struct Target {
  Toolkit Kit;
  Architecture Arch;
  Version Ptx = 0;
  /// The GPU that the PTX is assembled for, if `code=` names one.
  std::optional<Architecture> Real;
  /// Null if there is no host compiler to ask.
  std::shared_ptr<const HostEnvironment> Host;

  Architecture gpu() const { return Real.value_or(Arch); }
};

} // namespace cuda2ir
