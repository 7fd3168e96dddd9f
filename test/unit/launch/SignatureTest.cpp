#include "Kernel/Signature.h"

#include <gtest/gtest.h>

using namespace cuda2ir;

namespace {

const KernelSignature Kernel{"outer::inner::scale<Pair<int>, 4>", "_Zsymbol"};

TEST(Selects, ANameInAnyDetail) {
  for (const char *Selector :
       {"_Zsymbol", "scale", "inner::scale", "::outer::inner::scale",
        "scale<Pair<int>, 4>", "scale< Pair<int>,4 >"})
    EXPECT_TRUE(selects(Selector, Kernel)) << Selector;
}

TEST(Selects, NoPartOfAName) {
  for (const char *Selector :
       {"", "_Zsym", "scal", "cale", "inner", "ner::scale", "::scale",
        "outer::scale", "scale<Pair<int>, 8>", "scale<Pair", "Pair"})
    EXPECT_FALSE(selects(Selector, Kernel)) << Selector;
}

} // namespace
