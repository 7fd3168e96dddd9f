// Reads one launch, of any form, from the values of its call.

#pragma once

#include "Frontend/Launches/HostInterpreter.h"
#include "Kernel/LaunchRecipe.h"
#include "Kernel/LaunchSite.h"

namespace cuda2ir {

/// Looks through casts and `&` for what a pointer argument names.
const clang::Expr *pointee(const clang::Expr *E);

/// Which argument of a launch function gives the kernel.
unsigned kernelIndexOf(const clang::CallExpr &Call);

struct ReadLaunch {
  LaunchSite Site; ///< With no symbol and no recipe yet.
  LaunchRecipe Recipe;
};

/// Values are as HostObserver::onCall gets them. With none, all is unknown.
ReadLaunch readLaunchCall(const clang::CallExpr &Call,
                          const HostValue::Target &Kernel,
                          llvm::ArrayRef<HostValue> Values,
                          HostInterpreter &Host);

} // namespace cuda2ir
