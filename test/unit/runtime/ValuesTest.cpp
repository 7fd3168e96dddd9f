// Scalars, the inputs made of them, and their comparison.

#include "Bundle/Compare.h"
#include "Bundle/Inputs.h"
#include "Bundle/Judge.h"
#include "Support.h"

#include <cmath>
#include <random>
#include <set>

using namespace cuda2ir;
using enum ScalarType;

TEST(Scalar, ShortFloatsRoundTripAndTieToEven) {
  for (ScalarType Type : {F16, BF16})
    for (uint64_t Bits = 0; Bits < 0x10000; ++Bits) {
      double Value = decodeFloat(Type, Bits);
      if (!std::isfinite(Value))
        continue;
      ASSERT_EQ(encodeFloat(Type, Value), Bits);
      double Between = (Value + decodeFloat(Type, Bits + 1)) / 2;
      if (std::isfinite(Between)) {
        ASSERT_EQ(encodeFloat(Type, Between), Bits + Bits % 2);
      }
    }
}

TEST(Scalar, KnownValues) {
  EXPECT_EQ(encodeFloat(F16, 1), 0x3c00u);
  EXPECT_EQ(encodeFloat(F16, 0x1p-24), 1u);
  EXPECT_EQ(encodeFloat(F16, 65520), 0x7c00u);
  EXPECT_EQ(encodeFloat(BF16, -2), 0xc000u);
  EXPECT_TRUE(std::isnan(decodeFloat(BF16, encodeFloat(BF16, NAN))));
  EXPECT_EQ(formatScalar(I8, 0x80), "-128");
  EXPECT_EQ(formatScalar(F32, encodeFloat(F32, 0.1)), "0.1");
}

// Computed from the description in docs/formats.md, which old bundles rely on.
TEST(Inputs, AreFixedByTheFormat) {
  EXPECT_EQ(makeInput(bufferOf("a", I32, 3), 7), bytesOf<int>({-4, -99, -73}));
  EXPECT_EQ(makeInput(bufferOf("a", F64, 3), 7),
            bytesOf<double>({-0x1.f7eea45d9f1b6p-1, 0x1.40e308b1b18b4p-1,
                             -0x1.ae11a1012502cp-2}));
}

TEST(Inputs, FollowSeedAndName) {
  EXPECT_NE(makeInput(bufferOf("a", F32, 9), 0),
            makeInput(bufferOf("a", F32, 9), 1));
  EXPECT_NE(makeInput(bufferOf("a", F32, 9), 0),
            makeInput(bufferOf("b", F32, 9), 0));
}

TEST(Inputs, ARangeIsCoveredAndKept) {
  FillRecipe Fill{FillRecipe::Random, FillRange{-2, 1}};
  std::string Bytes = makeInput(bufferOf("a", I8, 500, Fill), 3);
  EXPECT_EQ(std::set<int8_t>(Bytes.begin(), Bytes.end()),
            (std::set<int8_t>{-2, -1, 0, 1}));
}

TEST(Inputs, NansReplaceSomeRandomFloats) {
  for (ScalarType Type : {F16, BF16, F32, F64}) {
    unsigned Size = scalarInfo(Type).Size, Nans = 0;
    std::string Plain = makeInput(bufferOf("a", Type, 1000), 7);
    std::string Holed = makeInput(
        bufferOf("a", Type, 1000, {FillRecipe::Random, {}, "", 10}), 7);
    for (size_t At = 0; At < Plain.size(); At += Size)
      if (std::isnan(decodeFloat(Type, loadBits(&Holed[At], Size))))
        ++Nans;
      else
        EXPECT_EQ(Holed.substr(At, Size), Plain.substr(At, Size));
    EXPECT_EQ(Nans, 104u); // From the description in docs/formats.md.
  }
}

static const ElementLayout Mixed = {12,
                                    {{".tag", 0, U8, 1}, {".v", 4, F32, 2}}};

TEST(Compare, FindsOneValueAmongUntouchedOnes) {
  BufferSpec Buffer = bufferOf("a", U8, 1000, {FillRecipe::Zeros});
  const std::string Input = makeInput(Buffer, 0);
  for (uint64_t At : {0, 255, 256, 511, 768, 999}) {
    std::string Changed = Input;
    Changed[At] = 1;
    for (auto Found : {compareBuffer(Buffer, {}, Input, Changed, Input),
                       compareBuffer(Buffer, {}, Input, Input, Changed)}) {
      ASSERT_TRUE(Found.Mismatch);
      EXPECT_EQ(Found.Mismatch->Index, At);
      EXPECT_EQ(Found.Mismatch->Total, 1000u);
    }
  }
}

TEST(Inputs, IotaCountsScalarsAndSkipsPadding) {
  EXPECT_EQ(makeInput({"a", Mixed, 2, {FillRecipe::Iota}}, 0),
            bytesOf<int>({0}) + bytesOf<float>({1, 2}) + bytesOf<int>({3}) +
                bytesOf<float>({4, 5}));
}

static bool agree(ScalarType Type, double A, double B, Tolerances Bound = {}) {
  return scalarsAgree(Type, encodeFloat(Type, A), encodeFloat(Type, B), Bound);
}

TEST(Compare, Tolerances) {
  EXPECT_TRUE(agree(F32, 1000.009, 1000));
  EXPECT_FALSE(agree(F32, 1000.011, 1000));
  EXPECT_TRUE(agree(F32, 9e-7, 0));
  EXPECT_FALSE(agree(F32, 2e-6, 0));
  EXPECT_FALSE(agree(F64, 1 + 1e-9, 1));
  EXPECT_TRUE(agree(F16, 1 + 0x1p-10, 1));
  EXPECT_FALSE(agree(F16, 1 + 0x3p-10, 1));
  EXPECT_FALSE(agree(F32, 1 + 0x1p-23, 1, {0.0, 0.0}));
  EXPECT_FALSE(scalarsAgree(U64, UINT64_MAX, UINT64_MAX - 1, {9.0, 9.0}));
}

static std::string asBytes(const std::vector<float> &Values) {
  return {reinterpret_cast<const char *>(Values.data()), Values.size() * 4};
}

TEST(Compare, SumsInAnotherOrderAgreeUnlessATermIsLost) {
  constexpr size_t Terms = 1000;
  for (size_t Rows : {1, 10, 100, 3000})
    for (uint64_t Seed = 0; Seed < 300 / Rows + 1; ++Seed) {
      KernelRun Run{.Seed = Seed,
                    .Buffers = {bufferOf("in", F32, Rows * Terms, {}),
                                bufferOf("out", F32, Rows, {})}};
      std::string In = makeInput(Run.Buffers[0], Seed);
      auto Term = [&](size_t I) {
        return float(decodeFloat(F32, loadBits(&In[4 * I], 4)));
      };
      std::vector<float> Up(Rows), Down(Rows);
      for (size_t I = 0; I < Rows * Terms; ++I) {
        Up[I / Terms] += Term(I);
        Down[I / Terms] += Term(I / Terms * Terms + Terms - 1 - I % Terms);
      }
      auto Differs = [&] {
        return compareInRun(Run, Run.Buffers[1], asBytes(Up), asBytes(Down))
            .Mismatch.has_value();
      };
      EXPECT_FALSE(Differs()) << Rows << " rows, seed " << Seed;
      Up[Seed % Rows] += 0.002f;
      EXPECT_TRUE(Differs()) << Rows << " rows, seed " << Seed;
    }
}

TEST(Compare, LargeValuesExcuseNoErrorInSmallOnes) {
  BufferSpec Buffer = bufferOf("a", F32, 1000, {FillRecipe::Zeros});
  std::vector<float> Masked(1000, -1e9f), Decaying(1000);
  std::fill_n(Masked.begin(), 20, 0.5f);
  for (size_t I = 0; I < 1000; ++I)
    Decaying[I] = 0.5f * std::exp(float(I) / 30);
  for (const std::vector<float> &Right : {Masked, Decaying}) {
    std::vector<float> Wrong = Right;
    Wrong[0] = 0.505f;
    EXPECT_TRUE(compareBuffer(Buffer, {}, makeInput(Buffer, 0), asBytes(Wrong),
                              asBytes(Right))
                    .Mismatch);
  }
}

TEST(Compare, NoToleranceCoversNanOrInfinity) {
  for (ScalarType Type : {F16, BF16, F32, F64})
    for (double Odd : {NAN, INFINITY})
      for (double Other : {1.0f, -INFINITY}) {
        EXPECT_FALSE(agree(Type, Odd, Other, {1e30, 1e30}));
        EXPECT_FALSE(agree(Type, Other, Odd, {1e30, 1e30}));
      }
}

TEST(Compare, AChangedByteIsFoundUnlessItIsPadding) {
  BufferSpec Buffer{"a", Mixed, 50};
  std::mt19937 Random(2);
  for (int Seed = 0; Seed < 500; ++Seed) {
    std::string Reference = makeInput(Buffer, Seed), Ours = Reference;
    size_t At = Random() % Ours.size(), Within = At % 12;
    Ours[At] ^= 1 << Random() % 8;
    auto Bad =
        compareBuffer(Buffer, {0.0, 0.0}, Reference, Ours, Reference).Mismatch;
    ASSERT_EQ(Bad.has_value(), Within == 0 || Within >= 4);
    if (Bad) {
      EXPECT_EQ(Bad->Index, At / 12);
      EXPECT_EQ(Bad->Member, Within == 0  ? ".tag"
                             : Within < 8 ? ".v[0]"
                                          : ".v[1]");
      EXPECT_EQ(Bad->Count, 1u);
    }
  }
}

/// The verdict when each side leaves these values in a buffer of zeros.
static Verdict judge(std::vector<float> Ours, std::vector<float> Reference) {
  KernelRun Run;
  Run.Buffers = {bufferOf("out", F32, 2, {FillRecipe::Zeros})};
  return judgeRun({}, Run, {Execution::Completed, "", {bytesOf(Ours)}},
                  {Execution::Completed, "", {bytesOf(Reference)}})
      .Kind;
}

TEST(Judge, AMatchNeedsEvidence) {
  EXPECT_EQ(judge({1, NAN}, {1, -NAN}), Verdict::Match);
  EXPECT_EQ(judge({1, NAN}, {1, 0}), Verdict::Mismatch);
  EXPECT_EQ(judge({0, 0}, {0, 0}), Verdict::Inconclusive);
  EXPECT_EQ(judge({NAN, INFINITY}, {NAN, INFINITY}), Verdict::Inconclusive);
  EXPECT_EQ(judge({0, 0}, {1e-9, 1e-9}), Verdict::Inconclusive);
  EXPECT_EQ(judge({1}, {1}), Verdict::Inconclusive);
}

TEST(Report, ExitStatus) {
  auto StatusOf = [](std::vector<Verdict> Kinds) {
    ValidationReport Report;
    for (Verdict Kind : Kinds)
      Report.Verdicts.push_back({.Kind = Kind});
    return int(exitStatusOf(Report));
  };
  EXPECT_EQ(StatusOf({}), 3);
  EXPECT_EQ(StatusOf({Verdict::Inconclusive, Verdict::Match}), 0);
  EXPECT_EQ(StatusOf({Verdict::Match, Verdict::Mismatch}), 1);
  EXPECT_EQ(StatusOf({Verdict::Inconclusive, Verdict::Fault}), 1);
}
