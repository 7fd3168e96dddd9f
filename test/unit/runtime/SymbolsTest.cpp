#include "Target/NvccSymbols.h"

#include <gtest/gtest.h>

using cuda2ir::comparableName;

// In each pair the first symbol is nvcc's and the second is ours.
TEST(ComparableName, IgnoresTheIdentifierOfTheFile) {
  const std::pair<const char *, const char *> Pairs[] = {
      {"_ZN34_GLOBAL__N__c2de202b_4_a_cu__Z1gPi4anonEPi",
       "_ZN12_GLOBAL__N_14anonEPi"},
      {"_Z2tkIXadL_ZN32_INTERNAL_c2de202b_4_a_cu__Z1gPi1fEiEEEvPi",
       "_Z2tkIXadL_ZL1fiEEEvPi"},
      {"_Z2lkIZN32_INTERNAL_c2de202b_4_a_cu__Z1gPi2shEPiEUlvE_EvT_S1_",
       "_Z2lkIZL2shPiEUlvE_EvT_S0_"},
      {"_ZN32_INTERNAL_c2de202b_4_a_cu__Z1gPi2ns3nsvE", "_ZN2ns3nsvE"},
      {"__nv_static_23__c2de202b_4_a_cu__Z1gPi__Z2stcdPi", "_ZL2stcdPi"},
      {"__nv_static_23__c2de202b_4_a_cu__Z1gPi_sv", "_ZL2sv"}};
  for (auto [Theirs, Ours] : Pairs)
    EXPECT_EQ(comparableName(Theirs), comparableName(Ours));
}

TEST(ComparableName, TellsDifferentThingsApart) {
  EXPECT_NE(comparableName("_Z2tkIXadL_ZL1fiEEEvPi"),
            comparableName("_Z2tkIXadL_ZL1giEEEvPi"));
  EXPECT_EQ(comparableName("_ZN13MY_INTERNAL_X1kEv"), "MY_INTERNAL_X::k()");
  // Alone, these letters would be the type `int`.
  EXPECT_EQ(comparableName("i"), "i");
  EXPECT_EQ(comparableName("__nv_static_99_short"), "__nv_static_99_short");
}
