// GPU architectures and PTX versions, by name and number.

#pragma once

#include "Support/Result.h"

#include <string>
#include <string_view>

namespace cuda2ir {

/// CUDA and PTX versions are kept as 10 * major + minor.
using Version = unsigned;
std::string versionName(Version V);

struct Architecture {
  unsigned Number = 0; ///< 90 for sm_90 and sm_90a.
  char Suffix = 0;     ///< 'a' (this chip only), 'f' (its family) or none.

  std::string name() const;
  bool operator==(const Architecture &) const = default;
};

/// Takes `sm_90`, `compute_90a`, `lto_90` and plain `90`.
Result<Architecture> parseArchitecture(std::string_view Name);

/// The architectures that both LLVM and that release of CUDA know.
std::string knownArchitectures(Version Cuda);
Status checkArchitecture(Architecture Arch, Version Cuda);
Architecture defaultArchitecture(Version Cuda);

/// The version that the user asked for (`8.5` or `85`), once checked, or else
/// the newest one that the toolkit's own driver loads.
Result<Version> choosePtxVersion(std::string_view Requested, Architecture Arch,
                                 Version Cuda);

} // namespace cuda2ir
