// Most accesses are plain, in bounds and of no interest to any check. For
// those, the observers' records are brought up to date here, without a call to
// any observer. Each load and store of the compiled code remembers the object
// that it last touched, and where the records of that object are.

#pragma once

#include "Emulator/Execution/Memory.h"

namespace cuda2ir::emulator {

class Claims;
struct EmulatedGpu;
struct StaticAccess;

/// When, by whom and where an access was made. All zeros means no access.
struct Epoch {
  uint32_t Time, Block;
  uint32_t Location : 21, Thread : 10;
  uint32_t IsOfBlock : 1; ///< For an atomic, whether its scope is the block.
};

/// The part of Checks/HappensBefore.h that `__syncthreads` alone decides.
struct BlockOrder {
  uint32_t Now = 1, BlockBegan = 1, BlockKnown = 0;
  /// Whether anything else has ordered threads in this launch.
  bool HasFinerOrder = false;
};

/// What an observer leaves null is not tested or updated.
struct Records {
  /// For each cell of the access's size, as in Checks/Races.cpp. An access that
  /// Order does not put after those that it conflicts with takes no shortcut.
  Epoch *Written = nullptr, *Read = nullptr, *OlderRead = nullptr;
  const BlockOrder *Order = nullptr;
  /// One for each byte. A write makes them IsSet, and a read of any other takes
  /// no shortcut.
  char *States = nullptr;
  char IsSet = 0;
  Claims *Claimed = nullptr; ///< This core's.
};

class Shortcuts {
public:
  using Resolver = char *(EmulatedGpu &, const StaticAccess &, uint64_t Address,
                          uint64_t Size, const char *Value);
  static constexpr unsigned SizeCount = 5;
  /// They act as EmulatedGpu::resolve does, for a plain access. By whether it
  /// writes, and by the logarithm of its size.
  static Resolver *const Resolvers[2][SizeCount];

  /// Call it when any records move or cease to tell the whole story.
  void forget();

private:
  struct Site {
    const StaticAccess *At = nullptr;
    uint64_t Start = 0, Cells = 0; ///< No cells if an observer has refused.
    /// The same as Cells, for a read that leaves no record. Otherwise 0.
    uint64_t InputCells = 0;
    char *Host = nullptr;
    bool IsShared = false;
    Records Of;
  };
  static constexpr unsigned SiteCount = 1024;

  template <unsigned Shift> static Resolver resolveRead;
  template <bool Writes, unsigned Shift> static Resolver resolve;
  template <bool Writes, uint64_t Size> static Resolver resolveLocal;
  static Resolver resolveAndRemember;
  Site &siteOf(const StaticAccess &At) {
    return Sites[reinterpret_cast<uintptr_t>(&At) / 4 % SiteCount];
  }

  Site Sites[SiteCount];
  std::vector<Site *> Used;
};

} // namespace cuda2ir::emulator
