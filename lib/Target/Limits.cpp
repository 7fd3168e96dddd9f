#include "Target/Limits.h"

#include <algorithm>

namespace cuda2ir {

static constexpr uint64_t KiB = 1024;
static constexpr Limits Table[] = {
    {50, 48 * KiB, 64 * KiB, 0, 2048},
    {52, 48 * KiB, 96 * KiB, 0, 2048},
    {53, 48 * KiB, 64 * KiB, 0, 2048, 32768},
    {60, 48 * KiB, 64 * KiB, 0, 2048},
    {61, 48 * KiB, 96 * KiB, 0, 2048},
    {62, 48 * KiB, 64 * KiB, 0, 2048, 32768},
    {70, 96 * KiB, 96 * KiB, 0, 2048},
    {75, 64 * KiB, 64 * KiB, 0, 1024},
    {80, 163 * KiB, 164 * KiB, KiB, 2048},
    {86, 99 * KiB, 100 * KiB, KiB, 1536},
    {87, 163 * KiB, 164 * KiB, KiB, 1536},
    {88, 99 * KiB, 100 * KiB, KiB, 1536},
    {90, 227 * KiB, 228 * KiB, KiB, 2048},
    {101, 227 * KiB, 228 * KiB, KiB, 1536},
    {103, 227 * KiB, 228 * KiB, KiB, 2048},
    {110, 227 * KiB, 228 * KiB, KiB, 1536},
    {120, 99 * KiB, 100 * KiB, KiB, 1536},
};

const Limits &limitsOf(unsigned Architecture) {
  const Limits *Found = Table;
  for (const Limits &Entry : Table)
    if (Entry.Architecture <= Architecture)
      Found = &Entry;
  return *Found;
}

/// A warp's registers come in units of 256, from one of four equal banks.
uint64_t Limits::threadsForRegisters(uint64_t Registers) const {
  uint64_t PerWarp =
      (std::max<uint64_t>(Registers, 1) * WarpSize + 255) / 256 * 256;
  return std::min(ThreadsPerBlock,
                  RegistersPerBlock / 4 / PerWarp * 4 * WarpSize);
}

} // namespace cuda2ir
