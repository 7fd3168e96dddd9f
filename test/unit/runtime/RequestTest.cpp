#include "Validate/Request.h"
#include "Support.h"
#include "Validate/Values.h"

#include <random>

using namespace cuda2ir;

static const ValueType Int{ValueType::Signed, "int", 4, 4};
static const ValueType Float{ValueType::Float, "float", 4, 4};
static const ValueType Half{ValueType::Float, "__half", 2, 2};

static ValueType pointerTo(const ValueType &Type) {
  return {ValueType::Pointer, Type.Spelling + " *", 8, 8, false,
          {{"", 0, Type}}};
}

static ValueType structOf(uint64_t Size, std::vector<Field> Members) {
  return {ValueType::Struct, "S", Size, 8, false, Members};
}

static const ValueType Mixed = structOf(
    16, {{"h", 0, Half},
         {"v", 4, {ValueType::Array, "int[3]", 12, 4, false, {{"", 0, Int}}}}});

static Result<KernelRun> make(std::vector<Field> Parameters,
                              const RunRequest &Request) {
  return makeKernelRun({"k", "_Z1k", {}, Parameters}, Request);
}

static Result<KernelRun> makeOne(const ValueType &Type,
                                 std::vector<std::string> Arguments) {
  return make({{"s", 0, Type}},
              {.Grid = "1", .Block = "1", .Arguments = Arguments});
}

static const std::vector<Field> Scale = {{"v", 0, pointerTo(Float)},
                                         {"n", 8, Int}};

static std::string refusal(std::vector<std::string> Arguments) {
  auto Run = make(Scale, {.Grid = "1", .Block = "1", .Arguments = Arguments});
  EXPECT_TRUE(!Run && Run.failure().Status == ExitStatus::Usage);
  return messageOf(Run);
}

TEST(Request, AllOptions) {
  auto Run = make(Scale, {"4,2",
                          "8, 8, 2",
                          "512",
                          "9",
                          "1e-3",
                          "0",
                          {"n=-2", "v=[10]:random(0, 9)"}});
  ASSERT_TRUE(Run) << messageOf(Run);
  EXPECT_HAS(formatOptions(std::exchange(Run->Options, {})),
             "--kernel k --grid 4,2 ");
  EXPECT_TRUE(*Run ==
              KernelRun({"k",
                         "_Z1k",
                         "",
                         "",
                         {4, 2, 1},
                         {8, 8, 2},
                         512,
                         9,
                         {1e-3, 0.0},
                         {{"v", std::string(8, '\0'), {{0, 0}}},
                          {"n", bytesOf<int>({-2})}},
                         {bufferOf("v", ScalarType::F32, 10,
                                   {FillRecipe::Random, FillRange{0, 9}})}}));
}

TEST(Request, WrongArguments) {
  EXPECT_HAS(refusal({"m=1"}), "no parameter 'm' in k(float *v, int n)");
  EXPECT_HAS(refusal({}), "missing --arg v=[COUNT] --arg n=VALUE for k(");
  EXPECT_HAS(refusal({"n"}), "expected NAME=VALUE");
  EXPECT_HAS(refusal({"n=1", "n=1"}), "given twice");
  EXPECT_HAS(refusal({"n="}), "not an integer");
  EXPECT_HAS(refusal({"n=1.5"}), "--arg n=1.5: '1.5' is not an integer");
  EXPECT_HAS(refusal({"n=2147483648"}), "(-2147483648 to 2147483647)");
  EXPECT_HAS(refusal({"n=[4]"}), "takes a scalar");
  EXPECT_HAS(refusal({"v=4"}), "takes a buffer");
  EXPECT_HAS(refusal({"v=[0]"}), "number of elements");
  EXPECT_HAS(refusal({"v=[4"}), "expected a buffer");
  EXPECT_HAS(refusal({"v=[4]:ones"}), "is not one of");
  EXPECT_HAS(refusal({"v=[4]:nans(0)"}), "N is 1 or more");
  EXPECT_HAS(refusal({"v=[4]:random(2,1)"}), "range is empty");
  EXPECT_HAS(refusal({"v=[4]:random(0,1e39)"}), "does not fit in f32");
  EXPECT_HAS(refusal({"v=[99999999999999]"}), "limit of 4 GiB");
  EXPECT_HAS(refusal({"v=@absent.npy"}), "No such file");
}

TEST(Request, WrongOptions) {
  for (std::string Bad :
       {"0", "1,0", "1,", "1,2,3,4", "-1", "4294967296", "2x2"})
    EXPECT_HAS(messageOf(make({}, {Bad, "1"})), "--grid " + Bad + ": expected");
  EXPECT_HAS(messageOf(make({}, {"1"})), "missing --block");
  EXPECT_HAS(messageOf(make({}, {.Seed = "-1"})), "--seed -1");
  EXPECT_HAS(messageOf(make({}, {.RelativeTolerance = "nan"})), "--rtol");
  EXPECT_HAS(messageOf(make({}, {.AbsoluteTolerance = "inf"})), "--atol");
}

TEST(Request, StructByValue) {
  auto Run = makeOne(Mixed, {"s.h=1", "s.v=7", "s.v[1]=8"});
  ASSERT_TRUE(Run) << messageOf(Run);
  EXPECT_EQ(Run->Parameters[0].Bytes, bytesOf<int>({0x3c00, 7, 8, 7}));
  EXPECT_HAS(messageOf(makeOne(Mixed, {"s=1"})), "as in --arg s.h=VALUE");
  EXPECT_HAS(messageOf(makeOne(Mixed, {"s.h=1"})),
             "missing --arg s.v=VALUE for");
  EXPECT_HAS(messageOf(makeOne(Mixed, {"s.h=7e4"})), "out of range for f16");
}

TEST(Request, PointerInAStruct) {
  ValueType Span = structOf(16, {{"n", 0, Int}, {"p", 8, pointerTo(Mixed)}});
  auto Run = makeOne(Span, {"s.n=1", "s.p=[5]"});
  ASSERT_TRUE(Run) << messageOf(Run);
  EXPECT_EQ(Run->Parameters[0].Pointers.at(0).Offset, 8u);
  EXPECT_TRUE(
      Run->Buffers.at(0) ==
      BufferSpec(
          {"s.p",
           {16, {{".h", 0, ScalarType::F16, 1}, {".v", 4, ScalarType::I32, 3}}},
           5}));
  EXPECT_TRUE(makeOne(Span, {"s.n=1", "s.p=null"})->Buffers.empty());
}

TEST(Request, VoidIsBytes) {
  auto Run = makeOne(pointerTo({ValueType::Opaque, "void"}), {"s=[5]"});
  EXPECT_TRUE(Run->Buffers.at(0) == bufferOf("s", ScalarType::U8, 5));
}

TEST(Request, SkipsWhatNoOptionCanExpress) {
  EXPECT_HAS(makeOne({ValueType::Handle, "Texture", 8, 8}, {})->SkipReason,
             "'s' has type 'Texture'");
  EXPECT_HAS(makeOne(pointerTo(pointerTo(Int)), {})->SkipReason,
             "holds pointers");
}

TEST(Request, EveryPrintedScalarParsesBack) {
  std::mt19937_64 Random(3);
  for (int Kind = int(ScalarType::I8); Kind <= int(ScalarType::F64); ++Kind)
    for (int Round = 0; Round < 500; ++Round) {
      auto Type = ScalarType(Kind);
      uint64_t Bits = Random() >> (64 - 8 * scalarInfo(Type).Size);
      std::string Text = formatScalar(Type, Bits);
      auto Parsed = parseScalar(Text, Type);
      ASSERT_TRUE(Parsed) << messageOf(Parsed);
      EXPECT_TRUE(*Parsed == Bits || Text.ends_with("nan")) << Text;
    }
}
