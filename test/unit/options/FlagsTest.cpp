#include "Options/Flags.h"

#include "Support/Files.h"

#include <filesystem>
#include <gmock/gmock.h>
#include <random>

using namespace cuda2ir;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

namespace {

/// The options that a line of nothing but compiler flags gives.
CompileOptions parse(const Words &Line, CompileOptions Options = {}) {
  Result<Words> Rest = takeCompilerFlags(Line, Options);
  if (Rest)
    EXPECT_EQ(*Rest, Words());
  else
    ADD_FAILURE() << Rest.failure().Message;
  return Options;
}

std::string usageErrorOf(const Words &Line, CompileOptions Options = {}) {
  Result<Words> Rest = takeCompilerFlags(Line, Options);
  return !Rest && Rest.failure().Status == ExitStatus::Usage
             ? Rest.failure().Message
             : "";
}

TEST(Flags, ArchitectureSpellings) {
  for (const Words &Line : std::vector<Words>{
           {"-arch=sm_90a"},
           {"-arch", "compute_90a"},
           {"--gpu-architecture", "sm_90a"},
           {"--cuda-gpu-arch=sm_90a"},
           {"-gencode", "arch=compute_90a,code=sm_90a"},
           {"--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]"},
           {"-arch=sm_90a", "-arch=compute_90a"}})
    EXPECT_THAT(parse(Line).Architectures, ElementsAre(Architecture{90, 'a'}))
        << Line[0];
}

TEST(Flags, ValuesMayBeGluedSeparateOrListed) {
  EXPECT_THAT(
      parse({"-Ia", "-I", "b", "-I=c", "--include-path=d,e"}).IncludeDirs,
      ElementsAre("a", "b", "c", "d", "e"));
  EXPECT_THAT(parse({"-DA=1,B", "-U", "A", "-DF(x,y)=x", "-DC=1\\,2"}).Macros,
              ElementsAre("-DA=1", "-DB", "-UA", "-DF(x,y)=x", "-DC=1,2"));
}

TEST(Flags, AWholeSpellingWinsOverAGluedValue) {
  EXPECT_TRUE(parse({"-lineinfo"}).LineInfo);
  EXPECT_FALSE(parse({"-lineinfox"}).LineInfo);
  EXPECT_THAT(parse({"-t4", "--", "-trigraphs"}).ClangFlags,
              ElementsAre("-trigraphs"));
}

TEST(Flags, OtherWordsAreLeftInOrder) {
  CompileOptions Options;
  Result<Words> Rest = takeCompilerFlags({"validate", "-G", "a.cu", "-Werror",
                                          "--grid", "4", "--", "-fno-builtin"},
                                         Options);
  ASSERT_TRUE(Rest);
  EXPECT_THAT(*Rest, ElementsAre("validate", "a.cu", "--grid", "4"));
  EXPECT_THAT(Options.ClangFlags, ElementsAre("-fno-builtin"));
}

TEST(Flags, WerrorTakesOnlyNvccsKinds) {
  EXPECT_TRUE(parse({"-Werror"}).WarningsAsErrors);
  EXPECT_TRUE(parse({"-Werror", "all-warnings"}).WarningsAsErrors);
  EXPECT_FALSE(parse({"-Werror", "reorder"}).WarningsAsErrors);
}

TEST(Flags, Levels) {
  EXPECT_EQ(parse({}).optLevel(), 3u);
  EXPECT_EQ(parse({"-O1"}).optLevel(), 1u);
  EXPECT_EQ(parse({"-G"}).optLevel(), 0u);
  EXPECT_EQ(parse({"-G", "-dopt=on"}).optLevel(), 3u);
}

TEST(Flags, FastMathOnlyMovesDefaults) {
  MathOptions Math = parse({"--prec-div=true", "--use_fast_math"}).Math;
  EXPECT_TRUE(Math.dividesPrecisely());
  EXPECT_FALSE(Math.rootsPrecisely());
  EXPECT_TRUE(Math.flushesDenormals());
}

TEST(Flags, HostFlagsCountWhereDeviceCodeSeesThem) {
  CompileOptions Options = parse({"-Xcompiler=-fPIC,-DA,-funsigned-char,-O1"});
  EXPECT_THAT(Options.Macros, ElementsAre("-DA"));
  EXPECT_THAT(Options.HostFlags,
              ElementsAre("-fPIC", "-funsigned-char", "-O1"));
  EXPECT_THAT(Options.LanguageFlags, ElementsAre());
  EXPECT_EQ(Options.optLevel(), 3u);
}

TEST(Flags, HostFlagsComeBeforeNvccsOwn) {
  CompileOptions Options =
      parse({"-Ia", "-UA", "-Xcompiler", "-I", "-Xcompiler=b,-Wp\\,-DA"});
  EXPECT_THAT(Options.IncludeDirs, ElementsAre("b", "a"));
  EXPECT_THAT(Options.Macros, ElementsAre("-DA", "-UA"));
}

TEST(Flags, HostFlagsThatWriteOrLoadAreNotPassedOn) {
  EXPECT_THAT(parse({"-Xcompiler=-fplugin=p.so,-o,out,-MD,-fdump-tree-all,-B."})
                  .HostFlags,
              ElementsAre());
}

TEST(Flags, FastMathIsTheHostsOnlyWhenForwarded) {
  EXPECT_TRUE(parse({"-ffast-math"}).Math.Fast);
  EXPECT_FALSE(parse({"-ffast-math", "-forward-unknown-opts"}).Math.Fast);
}

TEST(Flags, WrongFlagsAreNamed) {
  for (std::string Flag :
       {"-arch", "-arch=ampere", "-std=c++99", "-O4", "-rdc=maybe", "-m32",
        "-gencode=code=sm_90", "-maxrregcount=many"})
    EXPECT_THAT(usageErrorOf({Flag}), HasSubstr("'" + Flag + "'"));
}

class OptionsFile : public testing::Test {
protected:
  void SetUp() override {
    Start.WorkingDirectory = testing::TempDir() + "cuda2ir-XXXXXX";
    ASSERT_TRUE(::mkdtemp(Start.WorkingDirectory.data()));
  }
  void TearDown() override {
    std::filesystem::remove_all(Start.WorkingDirectory);
  }
  void write(const std::string &Name, const std::string &Text) {
    ASSERT_TRUE(writeFileAtomically(Start.WorkingDirectory + "/" + Name, Text));
  }

  CompileOptions Start;
};

TEST_F(OptionsFile, IsReadInPlace) {
  write("outer", "-I\"b c\"\n-optf inner -Ie");
  write("inner", "-Id");
  EXPECT_THAT(
      parse({"-Ia", "--options-file", "outer", "-If"}, Start).IncludeDirs,
      ElementsAre("a", "b c", "d", "e", "f"));
}

TEST_F(OptionsFile, MustExistAndEnd) {
  write("loop", "-optf loop");
  EXPECT_THAT(usageErrorOf({"-optf=loop"}, Start), HasSubstr("without end"));
  EXPECT_FALSE(takeCompilerFlags({"-optf=absent"}, Start));
}

/// All that decides which program the reference compiles.
auto meaningOf(const CompileOptions &O) {
  return std::tuple(O.IncludeDirs, O.SystemIncludeDirs, O.PreIncludes, O.Macros,
                    O.HostFlags, O.HostOptLevel, O.Standard, O.HostCompiler,
                    O.ExtendedLambdas, O.RelaxedConstexpr, O.PerThreadStream,
                    O.DeviceDebug, O.Relocatable, O.Restrict, O.Math.Fast,
                    O.Math.Ftz, O.Math.PreciseDivision, O.Math.PreciseSqrt,
                    O.Math.Fmad);
}

Words randomLine(std::mt19937 &Random, const Words &Pool) {
  Words Line(Random() % 10);
  for (std::string &Word : Line)
    Word = Pool[Random() % Pool.size()];
  return Line;
}

TEST(NvccFlags, MeanWhatTheyWereMadeFrom) {
  const Words Pool = {"-Ia b",
                      "-Ia\\,b",
                      "-isystem=s",
                      "-include=p.h",
                      "-DA=1\\,2",
                      "-DF(x,y)=x",
                      "-DS=\"a,b\"",
                      "-UA",
                      "-std=c++20",
                      "-O2",
                      "-ccbin=g++",
                      "-fopenmp",
                      "-fshort-enums",
                      "-Xcompiler=-DH",
                      "--extended-lambda",
                      "--expt-relaxed-constexpr",
                      "-default-stream=per-thread",
                      "-G",
                      "-dc",
                      "-rdc=false",
                      "-restrict",
                      "-use_fast_math",
                      "-ftz=true",
                      "-ftz=false",
                      "-prec-div=false",
                      "-prec-sqrt=true",
                      "-fmad=false"};
  std::mt19937 Random(1);
  for (int Trial = 0; Trial < 300; ++Trial) {
    Words Line = randomLine(Random, Pool);
    CompileOptions Given = parse(Line);
    CompileOptions Again = parse(nvccFlags(Given, {86}));
    ASSERT_EQ(meaningOf(Again), meaningOf(Given))
        << testing::PrintToString(Line);
    ASSERT_THAT(Again.Architectures, ElementsAre(Architecture{86}));
  }
}

TEST(Flags, AnyLineIsTakenOrIsAUsageError) {
  const Words Pool = {
      "",      "-",   "--",         "=",       ",",       "\"",    "\\",
      "[",     "-I",  "-D",         "-D=",     "-O",      "-arch", "-gencode",
      "arch=", "sm_", "-Xcompiler", "-Xptxas", "-Werror", "-std=", "a.cu"};
  std::mt19937 Random(2);
  for (int Trial = 0; Trial < 1000; ++Trial) {
    Words Line = randomLine(Random, Pool);
    CompileOptions Options;
    if (!takeCompilerFlags(Line, Options)) {
      ASSERT_NE(usageErrorOf(Line), "") << testing::PrintToString(Line);
    }
  }
}

} // namespace
