#include "Bundle/Manifest.h"
#include "Support.h"
#include "Support/Files.h"

#include <random>

using namespace cuda2ir;
namespace fs = std::filesystem;

// Bundles like this one are in users' hands: it must always read the same.
static const std::string VersionOne = R"({
"format": "cuda2ir-bundle", "version": 1, "producer": "test", "modules": [{
  "source": "twice.cu", "architecture": "sm_90", "ptx": "a.ptx",
  "reference": {"name": "nvcc", "ptx": "b.ptx"},
  "runs": [{
    "kernel": "ns::twice<float>", "symbol": "twice", "grid": [1, 1, 1],
    "block": [32, 1, 1], "shared_bytes": 0, "seed": 0,
    "parameters": [
      {"name": "in", "bytes": "0000000000000000",
       "pointers": [{"offset": 0, "buffer": 0}]},
      {"name": "out", "bytes": "0000000000000000",
       "pointers": [{"offset": 0, "buffer": 1}]},
      {"name": "n", "bytes": "08000000", "pointers": []}],
    "buffers": [
      {"name": "in", "count": 8, "fill": {"kind": "iota"},
       "element": {"size": 4, "members": [
         {"path": "", "offset": 0, "type": "f32", "count": 1}]}},
      {"name": "out", "count": 8, "fill": {"kind": "zeros"},
       "element": {"size": 4, "members": [
         {"path": "", "offset": 0, "type": "f32", "count": 1}]}}]}]}]})";

static Result<Bundle> parse(const std::string &Text) {
  return parseManifest(
      Text, [](const std::string &Name) { return Result<std::string>(Name); });
}

static std::string refusal(const std::string &From, const std::string &To) {
  std::string Text = VersionOne;
  return messageOf(parse(Text.replace(Text.find(From), From.size(), To)));
}

TEST(Manifest, VersionOneStaysReadable) {
  auto Job = parse(VersionOne);
  ASSERT_TRUE(Job) << messageOf(Job);
  EXPECT_TRUE(*Job == Bundle({"test", {twiceModule("a.ptx", "b.ptx")}}));
}

TEST(Manifest, RefusesWhatIsInconsistent) {
  EXPECT_HAS(refusal(": 1,", ": 5,"), "has version 5");
  EXPECT_HAS(refusal("cuda2ir-bundle", "other"), "not the manifest");
  EXPECT_HAS(refusal("a.ptx", "../a.ptx"), "directly in the bundle's folder");
  EXPECT_HAS(refusal("b.ptx", "/b.ptx"), "directly in the bundle's folder");
  EXPECT_HAS(refusal("seed", "sead"), "'modules[0].runs[0].seed' is missing");
  EXPECT_HAS(refusal("[32,", "[0,"), "is zero");
  EXPECT_HAS(refusal("[32,", "[-1,"), "must be a whole number");
  EXPECT_HAS(refusal("[32,", "[4294967297,"), "must be at most");
  EXPECT_HAS(refusal("[32,", "["), "three sides");
  EXPECT_HAS(refusal("08000000", "0800000"), "hexadecimal");
  EXPECT_HAS(refusal("0000000000000000", "00"), "do not fit");
  EXPECT_HAS(refusal("\"buffer\": 1", "\"buffer\": 2"), "does not exist");
  EXPECT_HAS(refusal(": 8,", ": 4611686018427387905,"), "limit of 4 GiB");
  EXPECT_HAS(refusal("f32", "f64"), "do not fit in the element");
  EXPECT_HAS(refusal("f32", "f31"), "not a known type");
  EXPECT_HAS(refusal("iota", "ones"), "not a known fill");
  EXPECT_HAS(refusal("\"seed\"", "\"rtol\": -1, \"seed\""), "tolerance");
  EXPECT_HAS(messageOf(parse(std::string(1 << 20, '['))), "too deeply");
}

TEST(Manifest, RefusesEveryTruncation) {
  for (size_t Size = 0; Size < VersionOne.size(); ++Size)
    EXPECT_FALSE(parse(VersionOne.substr(0, Size))) << Size;
}

TEST(Manifest, WhateverIsAcceptedSurvivesRewriting) {
  std::mt19937 Random(1);
  int Accepted = 0;
  for (int Round = 0; Round < 3000; ++Round) {
    std::string Text = VersionOne;
    Text[Random() % Text.size()] = "0179-.e\"[]{},a "[Random() % 15];
    if (auto Job = parse(Text)) {
      ++Accepted;
      auto Again = parse(formatManifest(*Job));
      ASSERT_TRUE(Again) << Text;
      EXPECT_TRUE(Again->Modules[0].Runs == Job->Modules[0].Runs) << Text;
    }
  }
  EXPECT_GT(Accepted, 50);
}

namespace {
struct BundleFolder : testing::Test {
  Result<TemporaryFolder> Parent = TemporaryFolder::create();
  fs::path Folder = Parent->path() / "job";
  Bundle Job{"test", {twiceModule("ours", "theirs")}};
};
} // namespace

TEST_F(BundleFolder, RoundTrip) {
  KernelRun &Run = Job.Modules[0].Runs[0];
  Run.Seed = UINT64_MAX;
  Run.Tolerance = {0.1, 0.0};
  Run.ReferenceSymbol = "other";
  Run.Parameters[2].Bytes = "\xff\x80\x01\x7f";
  Run.Buffers[0].Fill = {FillRecipe::Random, FillRange{-0.1, 9}};
  Run.Buffers[0].Element = {
      16, {{".a", 0, ScalarType::BF16, 3}, {".b", 8, ScalarType::I64, 1}}};
  Job.Modules.push_back(
      {"b.cu", "sm_80", "", "O0", "", {{"k", "k", "", "no"}}});
  ASSERT_TRUE(writeBundle(Job, Folder));
  auto Read = readBundle(Folder);
  ASSERT_TRUE(Read) << messageOf(Read);
  EXPECT_TRUE(*Read == Job);
}

TEST_F(BundleFolder, OnlyNansOutsideProbesNeedVersion3) {
  KernelRun &Run = Job.Modules[0].Runs[0], Other = Run;
  Other.Buffers[0].Fill = {FillRecipe::Random, {}, "", 32};
  for (bool IsProbe : {false, true}) {
    Other.IsProbe = IsProbe;
    Run.Alternatives = {Other};
    EXPECT_HAS(formatManifest(Job),
               IsProbe ? "\"version\": 1" : "\"version\": 3");
    Folder += "-next";
    ASSERT_TRUE(writeBundle(Job, Folder));
    EXPECT_TRUE(*readBundle(Folder) == Job);
  }
}

TEST_F(BundleFolder, ReplacesAnEarlierBundleWhole) {
  ASSERT_TRUE(writeBundle({"old", {twiceModule(), twiceModule()}}, Folder));
  ASSERT_TRUE(writeBundle(Job, Folder / ""));
  EXPECT_TRUE(*readBundle(Folder) == Job);
  EXPECT_EQ(std::distance(fs::recursive_directory_iterator(Parent->path()), {}),
            4);
}

TEST_F(BundleFolder, AFailureKeepsTheEarlierBundle) {
  ASSERT_TRUE(writeBundle(Job, Folder));
  Bundle Bad = Job;
  Bad.Modules[0].Runs[0].Grid.X = 0;
  EXPECT_FALSE(writeBundle(Bad, Folder));
  EXPECT_TRUE(*readBundle(Folder) == Job);
}

TEST_F(BundleFolder, NeverRemovesOtherFiles) {
  ASSERT_TRUE(writeBundle(Job, Folder));
  ASSERT_TRUE(writeFileAtomically(Folder / "mine.ptx", "mine"));
  EXPECT_HAS(messageOf(writeBundle(Job, Folder)), "would remove 'mine.ptx'");
  EXPECT_HAS(messageOf(writeBundle(Job, Parent->path())), "neither empty");
  EXPECT_HAS(messageOf(writeBundle(Job, Folder / "mine.ptx")), "not a folder");
  EXPECT_EQ(*readFile(Folder / "mine.ptx"), "mine");
}

TEST_F(BundleFolder, RefusesMissingFilesAndLinks) {
  EXPECT_HAS(messageOf(readBundle(Folder)), "is not a bundle");
  ASSERT_TRUE(writeBundle(Job, Folder));
  fs::rename(Folder / "0.ours.ptx", Parent->path() / "outside");
  EXPECT_HAS(messageOf(readBundle(Folder)), "cannot read");
  fs::create_symlink("../outside", Folder / "0.ours.ptx");
  EXPECT_HAS(messageOf(readBundle(Folder)), "not a plain file");
}
