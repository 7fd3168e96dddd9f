// What `inspect` shows: the facts about each kernel, its largest block, its
// occupancy and the costs of its lines. All formats show the same values.

#pragma once

#include "Kernel/KernelFacts.h"
#include "Report/Listing.h"
#include "Target/Architecture.h"
#include "Target/Occupancy.h"

namespace cuda2ir {

struct LargestBlock {
  uint64_t Threads = 0; ///< 0 if a required block is itself too large.
  /// `architecture`, `registers`, `launch bounds` or `required block`.
  std::string LimitedBy;
};

struct KernelInspection {
  KernelFacts Facts;
  LargestBlock Largest;
  /// The chart assumes this much: the most that any launch is known to request.
  uint64_t DynamicShared = 0;
  /// A row for each legal block size that is a multiple of a warp or is
  /// launched. Empty if the kernel was not assembled.
  std::vector<Occupancy> Chart;
  KernelCosts Costs;
};

struct Inspection {
  std::string Source;
  Architecture Arch;
  std::vector<KernelInspection> Kernels;
  std::optional<Failure> Refusal; ///< Why there are no resources.
  Listing Code;                   ///< Only for HTML.
};

/// Each is unset unless the sides that it needs are known.
std::optional<uint64_t> threadsPerBlock(const LaunchSite &Site);
std::optional<uint64_t> totalThreads(const KernelFacts &Kernel,
                                     const LaunchSite &Site);

/// Each ends in a newline.
std::string formatInspectionsHtml(const std::vector<Inspection> &All);
std::string formatInspectionsText(const std::vector<Inspection> &All);
std::string formatInspectionsJson(const std::vector<Inspection> &All);

} // namespace cuda2ir
