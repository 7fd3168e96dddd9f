// A private copy of another process's device memory. It is at the same
// addresses where those are free here, so that pointers held in memory stay
// good. Only the pages that hold something are mapped, so a stray access
// faults.

#pragma once

#include "Gpu/CudaDriver.h"

#include <cstdint>
#include <vector>

namespace cuda2ir {

/// One allocation that holds copies of many regions, in the order of their
/// addresses.
struct SharedMemory {
  struct Region {
    CUdeviceptr Address;
    uint64_t Size, Offset;
  };
  CUipcMemHandle Handle = {};
  std::vector<Region> Regions;
};

class Mirror {
public:
  explicit Mirror(const CudaDriver &Driver) : Driver(Driver) {}
  Mirror(const Mirror &) = delete;
  ~Mirror();

  /// Afterwards no kernel here can reach the other process's memory.
  Status fill(const SharedMemory &From);

  /// Where an address of the other process is here. Other values stay the same.
  CUdeviceptr translate(CUdeviceptr Address) const;

private:
  struct Range {
    CUdeviceptr Address;
    uint64_t Size;
  };
  struct Reservation : Range {
    CUdeviceptr Here;
  };
  static std::vector<Range> cover(const SharedMemory &From, uint64_t Unit);
  Status map(const SharedMemory &From);

  const CudaDriver &Driver;
  std::vector<Reservation> Reserved;
  std::vector<Range> Mapped;
};

} // namespace cuda2ir
