// Trials against the mock driver, where "PTX" and "cubins" are words that say
// how the kernel behaves.

#include "Inject/Trial.h"
#include "Inject/Cubins.h"
#include "Support/Files.h"

#include <cstring>
#include <dlfcn.h>
#include <gtest/gtest.h>

using namespace cuda2ir;
using namespace std::string_literals;

namespace {

template <class T> std::string bytesOf(T Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof Value};
}

class Trial : public testing::Test {
protected:
  enum Behaviour { NeedsInput, Illegal, Hang, Crash };

  void SetUp() override {
    // Once it is loaded, the workers find it by its name.
    ASSERT_TRUE(::dlopen(MOCK_DRIVER_FOLDER "/libcuda.so.1", RTLD_NOW));
    for (const char *Ptx : {"needs-21", "illegal", "hang", "crash"})
      Job.Modules.push_back({"twice.cu", Ptx, {}, {{"twice", "twice"}}});
    auto Started = serveTrials(Job, Folder->path());
    ASSERT_TRUE(Started);
    Server = std::move(*Started);
  }

  /// The input is at Address, and the output follows it.
  TrialRequest request(Behaviour Ours, const char *Original = "good",
                       CUdeviceptr Address = 0x3000'0000'0100) const {
    TrialRequest Request{size_t(Ours), 0, "twice", Original,
                         std::string(16, 'u')};
    Request.Seconds = 60;
    Request.Config = {1, 1, 1, 1, 1, 1};
    Request.Arguments = {bytesOf(Address), bytesOf(Address + 4), bytesOf(1)};
    Request.Memory.Regions = {{Address, 4, 4}, {Address + 4, 4, 0}};
    const float *Saved = Store;
    std::memcpy(&Request.Memory.Handle, &Saved, sizeof(const float *));
    return Request;
  }

  void expect(const TrialRequest &Request, TrialAnswer::KindType Kind,
              const char *Part = "") {
    Result<TrialAnswer> Answer = askForTrial(Folder->path(), Request);
    ASSERT_TRUE(Answer);
    EXPECT_EQ(Answer->Kind, Kind) << Answer->Message;
    EXPECT_NE(Answer->Message.find(Part), std::string::npos) << Answer->Message;
  }

  float Store[2] = {0, 21};
  ProgramJob Job;
  Result<TemporaryFolder> Folder = TemporaryFolder::create();
  std::unique_ptr<Worker> Server;
};

TEST_F(Trial, CarriesMemoryOver) {
  expect(request(NeedsInput), TrialAnswer::Passed);
  TrialRequest Other = request(NeedsInput);
  Other.Memory.Regions[0].Offset = 0;
  expect(Other, TrialAnswer::Faulted);
}

TEST_F(Trial, MovesMemoryWhoseAddressIsTaken) {
  expect(request(NeedsInput, "good", reinterpret_cast<CUdeviceptr>(Store)),
         TrialAnswer::Passed);
}

TEST_F(Trial, AFaultCostsOnlyItsOwnAnswer) {
  expect(request(Illegal), TrialAnswer::Faulted,
         "our kernel gave CUDA_ERROR_ILLEGAL_ADDRESS");
  expect(request(Crash), TrialAnswer::Faulted, "signal 9");
  TrialRequest Endless = request(Hang);
  Endless.Seconds = 1;
  expect(Endless, TrialAnswer::Faulted, "did not finish in the time limit");
  expect(request(NeedsInput), TrialAnswer::Passed);
}

TEST_F(Trial, BlamesOnlyWhereTheOriginalPasses) {
  expect(request(Illegal, "illegal"), TrialAnswer::Impossible, "original too");
  expect(request(Illegal, ""), TrialAnswer::Unclear, "code was not seen");
}

TEST_F(Trial, SaysWhyItCannotBeHeld) {
  TrialRequest Large = request(NeedsInput), Elsewhere = Large;
  Large.Memory.Regions[1].Size = 2 << 20;
  expect(Large, TrialAnswer::Impossible, "CUDA_ERROR_OUT_OF_MEMORY");
  Elsewhere.Gpu = "another";
  expect(Elsewhere, TrialAnswer::Impossible, "not visible");
  Server.reset();
  EXPECT_FALSE(askForTrial(Folder->path(), Large));
}

TEST_F(Trial, KeepsOnlyTheJobsCubins) {
  Cubins Kept(Job);
  std::string Wanted = "\0.text.other\0.text.twice\0"s;
  Kept.add(Wanted);
  Kept.add("\0.rela.text.twice\0.text.twice2\0.text."s);
  EXPECT_EQ(Kept.find("twice"), Wanted);
  EXPECT_EQ(Kept.find("twice2"), "");
}

} // namespace
