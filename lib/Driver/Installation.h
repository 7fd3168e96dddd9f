// What cuda2ir finds on this machine, for `doctor` and `cache`.

#pragma once

#include "Options/CompileOptions.h"
#include "Report/InstallationReport.h"

namespace cuda2ir {

std::vector<Component> findComponents(const CompileOptions &Options);

/// Measures the header cache, after emptying it if Clear is set.
Result<CacheUsage> measureCache(bool Clear);

/// How often this process has used the header cache. Safe in a signal handler.
unsigned cacheUses();

} // namespace cuda2ir
