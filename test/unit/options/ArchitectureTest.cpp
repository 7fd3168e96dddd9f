#include "Target/Architecture.h"

#include <gtest/gtest.h>

using namespace cuda2ir;

namespace {

std::string nameOf(std::string_view Spelling) {
  Result<Architecture> Arch = parseArchitecture(Spelling);
  return Arch ? Arch->name() : "refused";
}

std::string ptxFor(std::string_view Requested, Architecture Arch,
                   Version Cuda) {
  Result<Version> Ptx = choosePtxVersion(Requested, Arch, Cuda);
  return Ptx ? versionName(*Ptx) : Ptx.failure().Message;
}

TEST(Architecture, Names) {
  EXPECT_EQ(nameOf("90"), "sm_90");
  EXPECT_EQ(nameOf("compute_90a"), "sm_90a");
  EXPECT_EQ(nameOf("lto_100f"), "sm_100f");
  for (const char *Wrong :
       {"", "sm_", "sm_90b", "sm_90aa", "sm_-1", "gfx90a", "sm_99999999999"})
    EXPECT_EQ(nameOf(Wrong), "refused") << Wrong;
}

TEST(Architecture, DependsOnTheToolkit) {
  EXPECT_TRUE(checkArchitecture({70}, 129));
  EXPECT_FALSE(checkArchitecture({70}, 130));
  EXPECT_FALSE(checkArchitecture({100}, 126));
  EXPECT_TRUE(checkArchitecture({100}, 128));
  EXPECT_FALSE(checkArchitecture({110}, 129));
  EXPECT_TRUE(checkArchitecture({110}, 130));
  EXPECT_FALSE(checkArchitecture({80, 'a'}, 130));
  EXPECT_EQ(defaultArchitecture(129).name(), "sm_52");
  EXPECT_EQ(defaultArchitecture(130).name(), "sm_75");
}

TEST(PtxVersion, DefaultsToTheToolkits) {
  EXPECT_EQ(ptxFor("", {90}, 120), "8.0");
  EXPECT_EQ(ptxFor("", {90}, 126), "8.5");
  EXPECT_EQ(ptxFor("", {90}, 128), "8.7");
  EXPECT_EQ(ptxFor("", {90}, 130), "9.0");
}

TEST(PtxVersion, MustExpressTheArchitecture) {
  EXPECT_EQ(ptxFor("7.8", {90}, 130), "7.8");
  EXPECT_EQ(ptxFor("85", {90}, 130), "8.5");
  EXPECT_EQ(ptxFor("7.8", {90, 'a'}, 130),
            "sm_90a needs PTX 8.0 or later, not 7.8");
  EXPECT_FALSE(choosePtxVersion("7.9", {75}, 130));
}

} // namespace
