// The steps to a verdict, on a device that does as each test says.

#include "Bundle/Validation.h"
#include "Support.h"

using namespace cuda2ir;

static Execution wrote(char Byte) {
  return {
      Execution::Completed, "", {std::string(32, 1), std::string(32, Byte)}};
}

static Conclusion ask(const std::function<Execution(LaunchRequest)> &Launch,
                      const char *ReferencePtx = "good") {
  BundleModule Unit = twiceModule("good", ReferencePtx);
  KernelRun &Run = Unit.Runs[0];
  Run.Buffers[0].Fill = {FillRecipe::Data, {}, std::string(32, 1)};
  Run.IsSynthetic = true;
  Run.Alternatives = {Run, Run, Run};
  Run.Alternatives.back().IsProbe = true;
  return validateRun(Unit, Run, Launch);
}

TEST(Validation, SyntheticInputIsNotBlamed) {
  const Execution Fault = {Execution::Faulted, "stopped"};
  EXPECT_EQ(ask([&](auto) { return Fault; }).Judged.Kind,
            Verdict::Inconclusive);
  Conclusion Last =
      ask([&](auto O) { return O.Input < 2 ? Fault : wrote('A'); });
  EXPECT_EQ(Last.Judged.Kind, Verdict::Match);
  EXPECT_EQ(Last.Input, 2u);
  EXPECT_EQ(
      ask([&](auto O) { return O.IsOurs ? Fault : wrote('A'); }).Judged.Kind,
      Verdict::Fault);
}

TEST(Validation, SecondInputCanOverturnAMatch) {
  auto Launch = [](auto O) { return wrote(O.IsOurs && O.Input ? 'B' : 'A'); };
  EXPECT_EQ(ask(Launch).Judged.Kind, Verdict::Mismatch);
}

TEST(Validation, OnlyProbesFollowTwoMatches) {
  for (size_t Wrong : {2, 3}) {
    auto Launch = [&](auto O) {
      return wrote(O.IsOurs && O.Input == Wrong ? 'B' : 'A');
    };
    EXPECT_EQ(ask(Launch).Judged.Kind,
              Wrong == 3 ? Verdict::Mismatch : Verdict::Match);
  }
}

TEST(Validation, OrderOfThreads) {
  char Next = 'A';
  EXPECT_HAS(ask([&](auto) { return wrote(Next++); }).Judged.Message,
             "disagrees with itself");
  auto Launch = [](auto O) {
    return wrote(O.IsOurs || O.Variant == LaunchRequest::Unoptimized ? 'B'
                                                                     : 'A');
  };
  EXPECT_EQ(ask(Launch).Judged.Kind, Verdict::Inconclusive);
}

TEST(Validation, AFaultOfTheReferenceMayComeLate) {
  unsigned Launches = 0;
  auto Launch = [&](auto O) {
    return O.IsOurs || ++Launches % 3 == 0
               ? Execution{Execution::Faulted, "stopped"}
               : wrote('A');
  };
  EXPECT_EQ(ask(Launch).Judged.Kind, Verdict::Inconclusive);
}

TEST(Validation, AResultThatVariesIsBlamedOnlyIfTheReferenceIsSteady) {
  for (bool IsSteady : {false, true}) {
    unsigned Launches = 0;
    auto Launch = [&](auto O) {
      return wrote(
          !Launches++ || (!IsSteady && O.Variant == LaunchRequest::Unoptimized)
              ? 'B'
              : 'A');
    };
    EXPECT_EQ(ask(Launch).Judged.Kind,
              IsSteady ? Verdict::Mismatch : Verdict::Match);
  }
}

TEST(Validation, Clocks) {
  auto Launch = [](auto O) { return wrote(O.IsOurs ? 'B' : 'A'); };
  EXPECT_HAS(
      ask(Launch, ".entry twice() { mov.u32 %r, %clock; }").Judged.Message,
      "reads a clock");
  EXPECT_EQ(
      ask(Launch, ".entry twice() {} .entry other() { mov.u32 %r, %clock; }")
          .Judged.Kind,
      Verdict::Mismatch);
}

TEST(Validation, Rounding) {
  RunVerdict Judged =
      ask([](auto O) {
        return wrote(O.IsOurs && O.Variant != LaunchRequest::Unfused ? 'B'
                                                                     : 'A');
      }).Judged;
  EXPECT_EQ(Judged.Kind, Verdict::Match);
  EXPECT_HAS(Judged.Message, "rounding differs");
}
