#include "Support/Formula.h"

#include <gtest/gtest.h>
#include <random>

using namespace cuda2ir;

static constexpr NumberType Int, Unsigned = {NumberType::Unsigned, 32};

static std::optional<Numeric> compute(Formula::KindType Kind, NumberType Type,
                                      Numeric A, Numeric B) {
  FormulaRef F = makeFormula(Kind, Type,
                             {makeLeaf(Formula::Free, Type, 0, "a"),
                              makeLeaf(Formula::Constant, Type, B)});
  Evaluator::InputValues Inputs = {{"a", A}};
  return Evaluator(Inputs)(F);
}

TEST(Formula, UnsignedArithmeticWraps) {
  std::mt19937 Random(1);
  for (int I = 0; I < 200; ++I) {
    uint32_t A = Random(), B = Random() | 1;
    EXPECT_EQ(compute(Formula::Add, Unsigned, A, B), A + B);
    EXPECT_EQ(compute(Formula::Sub, Unsigned, A, B), A - B);
    EXPECT_EQ(compute(Formula::Mul, Unsigned, A, B), A * B);
    EXPECT_EQ(compute(Formula::Rem, Unsigned, A, B), A % B);
    EXPECT_EQ(compute(Formula::Shl, Unsigned, A, B % 32), A << B % 32);
  }
}

TEST(Formula, UndefinedResultsHaveNoValue) {
  EXPECT_EQ(compute(Formula::Div, Int, -7, 2), -3);
  EXPECT_FALSE(compute(Formula::Div, Int, 1, 0));
  EXPECT_FALSE(compute(Formula::Add, Int, INT32_MAX, 1));
  EXPECT_FALSE(compute(Formula::Shr, Int, 1, 32));
  EXPECT_FALSE(compute(Formula::Add, Unsigned, -1, 1));
}

TEST(Formula, SharedPartsAreEvaluatedOnce) {
  FormulaRef F = makeLeaf(Formula::Free, Unsigned, 0, "a");
  for (int I = 0; I < 200; ++I)
    F = makeFormula(Formula::Max, Unsigned, {F, F});
  Evaluator::InputValues Inputs = {{"a", 3}};
  EXPECT_EQ(Evaluator(Inputs)(F), 3);
}
