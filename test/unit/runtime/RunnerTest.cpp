// `cuda2ir-run` from end to end, against MockDriver.cpp.

#include "Support.h"
#include "Support/Files.h"
#include "Support/Process.h"

using namespace cuda2ir;

static ProcessOutput run(std::vector<BundleModule> Modules,
                         std::vector<std::string> Options = {},
                         std::string Setting = "MOCK=1") {
  auto Folder = TemporaryFolder::create();
  EXPECT_TRUE(writeBundle({"test", Modules}, Folder->path()));
  Options.insert(Options.begin(), {"env", "LD_LIBRARY_PATH=" MOCK_DRIVER_FOLDER,
                                   Setting, RUN_PROGRAM, Folder->path()});
  return *runProcess(Options);
}

static ProcessOutput run(const char *Ours, const char *Reference = "good",
                         std::vector<std::string> Options = {}) {
  return run({twiceModule(Ours, Reference)}, Options);
}

static testing::AssertionResult gives(const ProcessOutput &Output, int Code,
                                      const std::string &Part) {
  return Output.ExitCode == Code ? contains(Output.Text, Part)
                                 : testing::AssertionFailure()
                                       << "exit " << Output.ExitCode << ":\n"
                                       << Output.Text;
}
#define EXPECT_GIVES(...) EXPECT_TRUE(gives(__VA_ARGS__))

TEST(Runner, Match) {
  ProcessOutput Output = run("chatty");
  EXPECT_EQ(Output.ExitCode, 0);
  EXPECT_EQ(Output.Text, "device: Mock GPU (sm_90)\n"
                         "twice.cu: ns::twice<float>: match: 7 values written "
                         "to 'out' agree with nvcc\n");
}

TEST(Runner, PassesOnWhatTheLaunchNeeds) {
  auto Needs = [](const char *Behaviour, auto Provide) {
    BundleModule Unit = twiceModule(Behaviour, Behaviour);
    EXPECT_GIVES(run({Unit}), 1, "could not be launched");
    Provide(Unit.Runs[0]);
    EXPECT_GIVES(run({Unit}), 0, ": match");
  };
  Needs("needs-cooperation", [](KernelRun &Run) { Run.IsCooperative = true; });
  Needs("needs-pairs", [](KernelRun &Run) { Run.Cluster = Dim3{2, 1, 1}; });
  Needs("needs-32-registers",
        [](KernelRun &Run) { Run.Assembler.MaxRegisters = 32; });
}

TEST(Runner, Saves) {
  auto Folder = TemporaryFolder::create();
  EXPECT_GIVES(run("good", "good", {"--save", Folder->path()}), 0, "match");
  EXPECT_TRUE(std::filesystem::exists(Folder->path() / "out.npy"));
}

TEST(Runner, Mismatch) {
  EXPECT_GIVES(run("wrong"), 1,
               "mismatch: out[3] is -1 and nvcc gives 6 (2 of 8 values");
  EXPECT_GIVES(run("idle"), 1, "mismatch: out[1] is 0 and nvcc gives 2");
  EXPECT_GIVES(run("idle", "idle"), 3,
               "inconclusive: the kernel wrote nothing");
}

TEST(Runner, NothingIsLeftInSharedMemory) {
  EXPECT_GIVES(
      run({twiceModule("good", "good"), twiceModule("loses-store", "good")}), 1,
      "mismatch: out[1] is 215274704 and nvcc gives 2");
}

TEST(Runner, GuardZones) {
  EXPECT_GIVES(run("overrun"), 1,
               "fault: our kernel wrote past the end of 'out' (32 bytes) at "
               "byte offset 32\n  the reference ran cleanly");
  EXPECT_GIVES(run("underrun"), 1, "wrote before the start of 'out'");
  EXPECT_GIVES(run("overrun", "overrun"), 1, "the reference does the same");
  EXPECT_GIVES(run("good", "overrun"), 3, "inconclusive: the reference wrote");
}

TEST(Runner, Faults) {
  EXPECT_GIVES(run("illegal"), 1,
               "fault: our kernel stopped with CUDA_ERROR_ILLEGAL_ADDRESS "
               "(from the mock)\n  the reference ran cleanly");
  EXPECT_GIVES(run("illegal", "illegal"), 1, "the reference does the same");
  EXPECT_GIVES(run("crash"), 1, "the worker process ended with signal 9");
}

TEST(Runner, Hangs) {
  EXPECT_GIVES(run("hang", "good", {"--timeout=1"}), 1,
               "fault: our kernel did not finish within the time limit of 1 s");
  EXPECT_GIVES(run("hang", "hang", {"--timeout=0.05"}), 3, "inconclusive");
}

TEST(Runner, PtxThatDoesNotLoad) {
  EXPECT_GIVES(run("invalid"), 1, "JIT log:\n  line 7: no such opcode");
  EXPECT_GIVES(run("invalid", "invalid"), 3, "inconclusive");
  EXPECT_GIVES(run("too-new"), 3, "--ptx-version");
  EXPECT_GIVES(run("renamed"), 1, "no entry 'twice'");
  EXPECT_GIVES(run("wide-n"), 1,
               "(8, 8, 8) bytes, but its signature says (8, 8, 4)");
}

TEST(Runner, ReferenceMayHaveItsOwnSymbol) {
  BundleModule Unit = twiceModule("good", "renamed");
  Unit.Runs[0].ReferenceSymbol = "other";
  EXPECT_GIVES(run({Unit}), 0, ": match");
}

TEST(Runner, Limits) {
  BundleModule Unit = twiceModule();
  KernelRun &Run = Unit.Runs[0];
  Run.SharedBytes = 100'000;
  EXPECT_GIVES(run({Unit}), 0, ": match");
  Run.SharedBytes = 300'000;
  EXPECT_GIVES(run({Unit}), 1, "is 300000, and the limit is 232448");
  Run.SharedBytes = 0;
  Run.Block = {64, 32, 1};
  EXPECT_GIVES(run({Unit}), 1, "is 2048, and the limit is 1024");
  Run.Buffers[0].Count = 1 << 20;
  EXPECT_GIVES(run({Unit}), 3, "cuMemAlloc gave CUDA_ERROR_OUT_OF_MEMORY");
}

TEST(Runner, KeepsItsWorkerUntilAFault) {
  BundleModule Skipped = twiceModule();
  Skipped.Runs[0].SkipReason = "it takes a texture";
  ProcessOutput Output =
      run({twiceModule(), twiceModule("illegal"), Skipped, twiceModule()}, {},
          "MOCK_TRACE=1");
  EXPECT_GIVES(Output, 1, "inconclusive: it takes a texture");
  EXPECT_HAS(Output.Text, "4 runs: 2 match, 1 fault, 1 inconclusive\n");
  // Each verdict is out before the next run begins.
  size_t Second = Output.Text.find("context started", 1);
  EXPECT_TRUE(Output.Text.starts_with("context started\ndev"));
  EXPECT_EQ(Second, Output.Text.rfind("context started"));
  EXPECT_GT(Second, Output.Text.find(": match: "));
}

TEST(Runner, NoGpu) {
  EXPECT_GIVES(run({twiceModule()}, {}, "MOCK_NO_DEVICE=1"), 3,
               "no GPU to run on: cuInit gave CUDA_ERROR_NO_DEVICE");
  // A library that cannot be opened hides any real driver.
  auto Folder = TemporaryFolder::create();
  ASSERT_TRUE(writeFileAtomically(Folder->path() / "libcuda.so.1", ""));
  EXPECT_GIVES(
      run({twiceModule()}, {}, "LD_LIBRARY_PATH=" + Folder->path().string()), 3,
      "the NVIDIA driver is not installed");
}

TEST(Runner, CommandLine) {
  ProcessOutput Json = run("wrong", "good", {"--format=json"});
  for (const char *Part : {R"("version": 1)", R"("name": "Mock GPU")",
                           R"("verdict": "mismatch")", R"("index": 3)"})
    EXPECT_GIVES(Json, 1, Part);
  EXPECT_GIVES(run("good", "good", {"--kernel", "twice<float>"}), 0, ": match");
  EXPECT_GIVES(run("good", "good", {"--kernel", "ice"}), 2, "no kernel 'ice'");
  EXPECT_GIVES(run("good", "good", {"--format=xml"}), 2, "--format");
  EXPECT_GIVES(run("good", "good", {"--timeout=0"}), 2, "time limit");
  EXPECT_GIVES(run("good", "good", {"--version"}), 0, "cuda2ir-run ");
}
