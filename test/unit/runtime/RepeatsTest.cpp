#include "Cpu/Repeats.h"

#include <gtest/gtest.h>
#include <random>

namespace cuda2ir::cpu {
namespace {

using emulator::Object;

/// A few small buffers, and launches that compute one from another.
struct Machine {
  static constexpr unsigned Count = 4, Size = 3;
  /// The host can write this buffer directly, as if it were managed.
  static constexpr unsigned Managed = Count - 1;
  using Buffers = std::array<std::array<char, Size>, Count>;

  explicit Machine(Repeats::Limits Limit)
      : Repeated([this](uint64_t Address) { return find(Address); }, Limit) {}

  Object buffer(unsigned Index) {
    char *Host = Values[Index].data();
    return {.Start = Index == Managed ? uintptr_t(Host) : Index + 1,
            .Size = Size,
            .Host = Host,
            .IsSet = IsSet[Index].data()};
  }
  Object find(uint64_t Address) {
    return buffer(Address > Count ? Managed : Address - 1);
  }

  /// Gives what the launch printed.
  std::string launch(unsigned To, unsigned From) {
    auto Run = [&] {
      ++Runs;
      Repeated.touch(buffer(To));
      Repeated.touch(buffer(From));
      Ending.Result.Printed = std::to_string(Values[From][0]);
      Values[To][0] = char((Values[From][0] + Values[From][1] + 1) % 3);
      IsSet[To][0] = IsSet[From][1];
      Meanwhile();
      return Ending;
    };
    return Repeated.launch({char(To), char(From)}, Run).Printed;
  }
  void set(unsigned To, unsigned At, char Value) {
    auto Write = [&] { Values[To][At] = Value; };
    if (To == Managed)
      return Write();
    Repeated.change(Write);
  }
  unsigned runsOf(unsigned Launches, unsigned To, unsigned From) {
    Runs = 0;
    while (Launches--)
      launch(To, From);
    return Runs;
  }

  Buffers Values = {}, IsSet = {};
  Repeats Repeated;
  Repeats::Outcome Ending;
  std::function<void()> Meanwhile = [] {};
  unsigned Runs = 0;
};

constexpr Repeats::Limits Always{1 << 20, 0, 0}, Never{0, 1e9, 0};

TEST(Repeats, ALaunchOnTheSameInputRunsTwice) {
  Machine Gpu(Always);
  EXPECT_EQ(Gpu.runsOf(100, 0, 1), 2U);
  EXPECT_EQ(Gpu.Values[0][0], 1);
  Gpu.set(1, 1, 1);
  EXPECT_EQ(Gpu.runsOf(100, 0, 1), 2U);
  EXPECT_EQ(Gpu.Values[0][0], 2);
}

TEST(Repeats, ASequenceThatResetsItsOutputRunsTwice) {
  Machine Gpu(Always);
  for (unsigned Round = 0; Round < 100; ++Round) {
    Gpu.set(0, 0, 0);
    Gpu.launch(0, 0);
    Gpu.launch(1, 0);
    ASSERT_EQ(Gpu.Values[0][0], 1);
  }
  EXPECT_EQ(Gpu.Runs, 4U);
  EXPECT_EQ(Gpu.Values[1][0], 2);
}

TEST(Repeats, WhatMightDifferRunsEachTime) {
  Machine Quick(Never), Full({0, 0, 0}), WithHeap(Always), Waits(Always),
      Disturbed(Always);
  WithHeap.Ending.IsRepeatable = false;
  Waits.Ending.MayHaveWaited = true;
  Disturbed.Meanwhile = [&] { Disturbed.set(0, 2, 1); };
  for (Machine *Gpu : {&Quick, &Full, &WithHeap, &Waits, &Disturbed})
    EXPECT_EQ(Gpu->runsOf(20, 0, Machine::Managed), 20U);
}

TEST(Repeats, SkippingChangesNoResult) {
  unsigned Skipped = 0;
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    std::mt19937 Random(Seed);
    Machine Skips({Seed % 2 ? Always.Bytes : Seed % 40, 0, 0}), Runs(Never);
    for (unsigned Step = 0; Step < 500; ++Step) {
      unsigned To = Random() % Machine::Count, From = Random() % Machine::Count,
               At = Random() % Machine::Size, Choice = Random() % 16;
      char Value = char(Random() % 2);
      for (Machine *Gpu : {&Skips, &Runs})
        if (Choice == 0)
          Gpu->set(To, At, Value);
        else if (Choice == 1)
          Gpu->Repeated.change([&] { Gpu->IsSet[To][At] = Value; });
      for (unsigned Times = 1 + Choice % 4; Times--;)
        ASSERT_EQ(Skips.launch(To, From), Runs.launch(To, From)) << Seed;
      ASSERT_EQ(Skips.Values, Runs.Values) << Seed;
      ASSERT_EQ(Skips.IsSet, Runs.IsSet) << Seed;
    }
    Skipped += Runs.Runs - Skips.Runs;
  }
  EXPECT_GT(Skipped, 1000U);
}

} // namespace
} // namespace cuda2ir::cpu
