#include "Inject/Evidence.h"
#include "Inject/Start.h"

#include <cmath>
#include <gtest/gtest.h>

using namespace cuda2ir;

namespace {
using Words = std::vector<std::string>;
using Floats = std::vector<float>;

std::string_view bytesOf(const Floats &Values) {
  return {reinterpret_cast<const char *>(Values.data()), Values.size() * 4};
}

/// Two floats that were 0, with a `float *` to the one at TypedFrom.
LaunchOutcome judge(const Floats &Ours, const Floats &Reference,
                    uint64_t TypedFrom = 0, bool Unstable = false) {
  Floats Before(2);
  ChangedRegion Region{
      {}, bytesOf(Before), bytesOf(Ours), bytesOf(Reference), Unstable};
  Region.Types[4 * TypedFrom] = {"out", {4, {{"", 0, ScalarType::F32, 1}}}};
  return judgeLaunch({Region}, {}, false);
}

bool says(const std::string &Text, const char *Part) {
  return Text.find(Part) != std::string::npos;
}

TEST(Program, SplitsCommands) {
  EXPECT_EQ(*splitCommand(" ./app  1024 "), (Words{"./app", "1024"}));
  EXPECT_EQ(*splitCommand(R"(a 'b >'c "" d\ e "\"\n" $X)"),
            (Words{"a", "b >c", "", "d e", "\"\\n", "$X"}));
  EXPECT_FALSE(splitCommand(" "));
  EXPECT_FALSE(splitCommand("a | b"));
}

TEST(Program, ToleratesOnlyWhereTheTypeIsKnown) {
  float Near = std::nextafter(1.f, 2.f);
  EXPECT_EQ(judge({Near, 2}, {1, 2}).Kind, Verdict::Match);
  LaunchOutcome Untyped = judge({Near, 2}, {1, 2}, 1);
  EXPECT_EQ(Untyped.Kind, Verdict::Mismatch);
  EXPECT_TRUE(says(Untyped.Message, "bytes of unknown type differ"));
}

TEST(Program, NeedsEvidence) {
  EXPECT_EQ(judge({0, 0}, {0, 0}).Kind, Verdict::Inconclusive);
  EXPECT_EQ(judge({NAN, 0}, {NAN, 0}).Kind, Verdict::Inconclusive);
  EXPECT_EQ(judge({1, 0}, {1, 2}).Kind, Verdict::Mismatch);
  EXPECT_EQ(judge({1, 3}, {1, 2}, 0, true).Kind, Verdict::Inconclusive);
}

TEST(Program, AHintAtRoundingIsStillAMismatch) {
  LaunchOutcome Small = judge({1000, 0.001f}, {1000, 0.002f});
  EXPECT_EQ(Small.Kind, Verdict::Mismatch);
  EXPECT_TRUE(says(Small.Message, "rounding"));
  EXPECT_FALSE(says(judge({1, 1}, {1, 2}).Message, "rounding"));
}

TEST(Program, ReportsTheWorstLaunchAndTheTimes) {
  ProgramJob Job{"", {}, {{"a.cu", "", {}, {{"used"}, {"unused"}}}}};
  ProgramReport Report = summarizeLog(
      Job, formatOutcome({Verdict::Match, "fine", {}, 10, 10}) +
               formatOutcome({Verdict::Mismatch, "wrong", {}, 20, 10}) +
               "{\"Kind\":");
  std::string Text = formatProgramReport(Report, "text");
  EXPECT_TRUE(says(Text, "used (1 of 2 launches): mismatch: wrong")) << Text;
  EXPECT_TRUE(says(Text, "time: 1.50 of nvcc's"));
  EXPECT_TRUE(says(Text, "unused: inconclusive: no launch"));
  EXPECT_TRUE(says(formatProgramReport(Report, "json"), "\"ratio\": 1.5"));
  EXPECT_TRUE(says(formatProgramReport(Report, "junit"), "<failure"));
  EXPECT_EQ(exitStatusOf(Report.Validation), ExitStatus::Error);
}
} // namespace
