// A copy of all the program's device memory, kept on the device. A kernel of
// ours finds the regions that have changed since, so that only those are read
// back or restored: most launches write a small part of what a program holds.

#pragma once

#include "Inject/Mirror.h"

#include <cstdint>
#include <map>
#include <vector>

namespace cuda2ir {

/// Sizes by address.
using RegionMap = std::map<CUdeviceptr, uint64_t>;
/// Contents by address.
using RegionContents = std::map<CUdeviceptr, std::string>;

/// The region that holds Address, or else the end.
RegionMap::const_iterator regionAt(const RegionMap &Regions,
                                   CUdeviceptr Address);

/// Loaded once for each context.
struct HelperKernels {
  static Result<HelperKernels> load(const CudaDriver &Driver);

  CUfunction Differs = nullptr;
  CUfunction Pause = nullptr; ///< Keeps the GPU busy for 100 microseconds.
};

class Snapshot {
public:
  Snapshot(const CudaDriver &Driver, const HelperKernels &Helpers)
      : Driver(Driver), Helpers(Helpers) {}
  Snapshot(const Snapshot &) = delete;
  ~Snapshot();

  Status save(const RegionMap &Regions);
  Status restore();

  Result<RegionMap> changedRegions();
  /// What the regions that have changed hold now.
  Result<RegionContents> readChanged();
  Result<std::string> readSaved(CUdeviceptr Address);

  /// Lets another process on this GPU read the copy.
  Result<SharedMemory> share() const;

private:
  using Region = SharedMemory::Region;
  Result<std::vector<Region>> changed();
  Result<std::string> read(CUdeviceptr From, uint64_t Size);

  const CudaDriver &Driver;
  const HelperKernels &Helpers;
  std::vector<Region> Saved;
  CUdeviceptr Store = 0; ///< A flag for each region, and then the copies.
};

} // namespace cuda2ir
