// Finds each launch in the user's own files, and everything else that they do
// with a kernel.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Frontend/Launches/ArchDependence.h"
#include "Kernel/LaunchSite.h"

namespace cuda2ir {

struct KernelUses {
  std::vector<LaunchSite> Launches; ///< With no symbol yet.
  HostUse Host;
};

/// By each kernel's canonical declaration.
using LaunchMap = std::map<const clang::FunctionDecl *, KernelUses>;

LaunchMap readLaunches(llvm::ArrayRef<clang::DeclaratorDecl *> Definitions,
                       ArchDependence &Arch);

} // namespace cuda2ir
