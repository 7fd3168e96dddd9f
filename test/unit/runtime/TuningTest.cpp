// Which launches are tried, and `cuda2ir-run` trying them on MockDriver.cpp.

#include "Support.h"
#include "Support/Files.h"
#include "Support/Process.h"
#include "Validate/Plan.h"

#include <algorithm>

using namespace cuda2ir;

static Geometry trialWith(Dim3 Block, const std::vector<Geometry> &Trials) {
  auto Found = std::ranges::find(Trials, Block, &Geometry::Block);
  return Found == Trials.end() ? Geometry{{0, 0, 0}} : *Found;
}

TEST(Trials, CoverTheSameThreads) {
  auto Trials = planTrials({{10, 7}, {100}}, {640});
  ASSERT_EQ(Trials.size(), 21u);
  EXPECT_EQ(Trials.front(), (Geometry{{32, 7}, {32}}));
  EXPECT_EQ(Trials[3], (Geometry{{10, 7}, {100}}));
  EXPECT_EQ(Trials.back(), (Geometry{{2, 7}, {640}}));
}

TEST(Trials, VaryYAndKeepZ) {
  auto Trials = planTrials({{4, 7, 5}, {8, 3, 2}}, {1024, true});
  EXPECT_EQ(trialWith({16, 8, 2}, Trials).Grid, (Dim3{2, 3, 5}));
  for (const Geometry &Trial : Trials) {
    EXPECT_EQ(Trial.Block.Z, 2u);
    EXPECT_LE(Trial.Block.X * Trial.Block.Y, 512u);
  }
}

TEST(Trials, ScaleSharedMemoryThatIsPerThread) {
  EXPECT_EQ(trialWith({64}, planTrials({{1}, {256}, 2048}, {1024})).SharedBytes,
            512u);
  EXPECT_EQ(trialWith({64}, planTrials({{1}, {256}, 4000}, {1024})).SharedBytes,
            4000u);
}

TEST(Trials, FillWholeClusters) {
  EXPECT_EQ(
      trialWith({96}, planTrials({{4}, {256}}, {1024, false, {4}})).Grid.X,
      12u);
}

static Bundle tuningOf(const char *Behaviour) {
  BundleModule Unit = twiceModule(Behaviour, "");
  Unit.Runs[0].Trials = planTrials(Unit.Runs[0].geometry(), {128});
  return {"test", {Unit}, Bundle::Tune};
}

/// The exit status, then the report.
static std::string tune(const Bundle &Job,
                        std::string Option = "--format=text") {
  auto Folder = TemporaryFolder::create();
  EXPECT_TRUE(writeBundle(Job, Folder->path()));
  ProcessOutput Output =
      *runProcess({"env", "LD_LIBRARY_PATH=" MOCK_DRIVER_FOLDER, RUN_PROGRAM,
                   Folder->path(), Option});
  return "exit " + std::to_string(Output.ExitCode) + "\n" + Output.Text;
}

TEST(Tuning, BundleSurvivesTheDisk) {
  Bundle Job = tuningOf("good");
  Job.Modules[0].Runs[0].Label = "line 3";
  auto Folder = TemporaryFolder::create();
  ASSERT_TRUE(writeBundle(Job, Folder->path()));
  EXPECT_TRUE(*readBundle(Folder->path()) == Job);
  Job.Modules[0].Runs[0].Trials[1].Grid.Y = 0;
  EXPECT_HAS(messageOf(checkBundle(Job)), "is zero");
}

TEST(Tuning, Chart) {
  EXPECT_EQ(tune(tuningOf("good")), R"(exit 0
device: Mock GPU (sm_90)
twice.cu: ns::twice<float>:
  block  grid    median   spread
     32     1  40.00 us  0.00 us  ##############################  given
     64     1  20.00 us  0.00 us  ###############...............
     96     1  40.00 us  0.00 us  ##############################
    128     1  10.00 us  0.00 us  ########......................  best
best: block 128 on grid 1, 10.00 us, 4.00 times as fast as the given launch
)");
}

TEST(Tuning, DropsWhatIsNotRight) {
  for (auto [Behaviour, Reason] :
       {std::pair("wrong@128", "out[3] is -1 and the given launch gives 6"),
        {"overrun@128", "wrote past the end of 'out'"},
        {"illegal@128", "stopped with CUDA_ERROR_ILLEGAL_ADDRESS"},
        {"hang@128", "did not finish"}}) {
    std::string Report = tune(tuningOf(Behaviour), "--timeout=2");
    EXPECT_HAS(Report, std::string("dropped:\n  128  ") + Reason);
    EXPECT_HAS(Report, "best: block 64 ");
  }
  EXPECT_HAS(tune(tuningOf("crash@64")), "best: block 128 ");
  Bundle Job = tuningOf("good");
  Job.Modules[0].Runs[0].Trials.push_back({{1}, {2048}});
  EXPECT_HAS(tune(Job, "--format=json"), R"("outcome": "refused")");
}

TEST(Tuning, RestoresTheInputForEachRepetition) {
  std::string Report = tune(tuningOf("needs-zeros"));
  EXPECT_HAS(Report, "best: block 128 ");
  EXPECT_EQ(Report.find("dropped"), std::string::npos);
}

TEST(Tuning, RepeatsShortKernelsMore) {
  EXPECT_HAS(tune(tuningOf("good"), "--format=json"), "\"repetitions\": 500\n");
  EXPECT_HAS(tune(tuningOf("slow"), "--format=json"), "\"repetitions\": 9\n");
}

TEST(Tuning, NeedsASoundGivenLaunch) {
  for (auto [Behaviour, Exit, Reason] :
       {std::tuple("illegal", "exit 1", "the given launch stopped with"),
        {"idle", "exit 3", "the given launch changed no value"},
        {"erratic", "exit 3", "a second run of the given launch"}}) {
    std::string Report = tune(tuningOf(Behaviour));
    EXPECT_HAS(Report, Exit);
    EXPECT_HAS(Report, std::string("not tuned: ") + Reason);
  }
}
