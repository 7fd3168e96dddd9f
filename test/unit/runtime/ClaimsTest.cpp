#include "Emulator/Execution/Claims.h"

#include <gtest/gtest.h>
#include <random>

namespace cuda2ir::emulator {
namespace {

struct Claimed {
  unsigned Core;
  uint64_t Offset, Size;
  bool Writes;

  bool conflictsWith(const Claimed &Other) const {
    return Core != Other.Core && (Writes || Other.Writes) &&
           Offset < Other.Offset + Other.Size && Other.Offset < Offset + Size;
  }
};

TEST(Claims, FindEveryConflictAndUndoEveryWrite) {
  // The accesses lie around the end of a chunk, in an object that ends in one.
  constexpr uint64_t First = Claims::ChunkBytes - 48, Size = First + 96;
  unsigned Conflicting = 0;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    std::mt19937 Random(Seed);
    std::string Bytes(Size, 'a'), IsSet(Size, 0);
    AllClaims All({.Size = Size, .Host = Bytes.data(), .IsSet = IsSet.data()});
    Claims *Cores[] = {&All.addCore(), &All.addCore(), &All.addCore()};
    std::vector<Claimed> Made;
    bool Expected = false;
    while (Made.size() < 6) {
      uint64_t Width = 1 << Random() % 5;
      Claimed Next{unsigned(Random() % 3),
                   First + Random() % (96 / Width) * Width, Width,
                   Random() % 2 == 0};
      for (const Claimed &Earlier : Made)
        Expected |= Next.conflictsWith(Earlier);
      Made.push_back(Next);
      Cores[Next.Core]->claim(Next.Offset, Width, Next.Writes);
      if (Next.Writes) {
        Bytes.replace(Next.Offset, Width, Width, 'b');
        IsSet.replace(Next.Offset, Width, Width, 1);
      }
    }
    ASSERT_EQ(All.conflict(), Expected) << Seed;
    Conflicting += Expected;

    // The host's own write stays.
    Bytes[0] = 'h';
    All.rollBack();
    ASSERT_EQ(Bytes, 'h' + std::string(Size - 1, 'a')) << Seed;
    ASSERT_EQ(IsSet, std::string(Size, 0)) << Seed;
  }
  EXPECT_GT(Conflicting, 50U);
  EXPECT_LT(Conflicting, 250U);
}

} // namespace
} // namespace cuda2ir::emulator
