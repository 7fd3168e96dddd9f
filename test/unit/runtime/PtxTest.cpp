#include "Ptx/Effects.h"
#include "Ptx/Rewriter.h"
#include "Ptx/Unfuse.h"

#include <gtest/gtest.h>

#include <algorithm>

using namespace cuda2ir;
using namespace cuda2ir::ptx;

namespace {

using Texts = std::vector<std::string_view>;

Statement only(std::string_view Text) {
  std::vector<Statement> All = parse(Text, Syntax::Template);
  EXPECT_EQ(All.size(), 1u) << Text;
  return All.at(0);
}

Texts textsOf(const auto &Parts) {
  Texts Found;
  for (const auto &Part : Parts)
    Found.push_back(Part.Text);
  return Found;
}

Texts namesOf(const auto &Parts) {
  Texts Found;
  for (const auto &Part : Parts)
    Found.push_back(Part.Name);
  return Found;
}

TEST(PtxParser, Instruction) {
  Statement S = only("@!p ld.global.L1::no_allocate .v2.f32 {a, b}, [$2+8-4];");
  EXPECT_EQ(S.Name, "ld.global.L1::no_allocate.v2.f32");
  EXPECT_EQ(S.mnemonic(), "ld");
  EXPECT_TRUE(S.has("global") && S.has("f32"));
  EXPECT_FALSE(S.has("ld") || S.has("glob"));
  EXPECT_EQ(S.Guard.value().Name, "p");
  EXPECT_EQ(S.Guard.value().Prefix, '!');
  ASSERT_EQ(textsOf(S.Operands), (Texts{"{a, b}", "[$2+8-4]"}));
  ASSERT_EQ(namesOf(S.Operands[1].Terms), (Texts{"$2", "8", "4"}));
  EXPECT_EQ(S.Operands[1].Terms[2].Prefix, '-');
}

TEST(PtxParser, KindsOfOperand) {
  Statement S =
      only("op -1.5e-3, p|q, {a, _}, [a+-4], [t, {x}], (a, b), v[1];");
  std::vector<Operand::KindType> Kinds;
  for (const Operand &Each : S.Operands)
    Kinds.push_back(Each.Kind);
  EXPECT_EQ(Kinds, (std::vector{Operand::Single, Operand::List, Operand::List,
                                Operand::Address, Operand::Other,
                                Operand::Other, Operand::Other}));
}

TEST(PtxParser, Template) {
  auto All = parse("$( .reg.b32 r<3>; // st [a];\n"
                   "L${:uid}: /* ; */ add.s32 $0, ${12:r}, $$1; $)",
                   Syntax::Template);
  ASSERT_EQ(textsOf(All), (Texts{"$(", ".reg.b32 r<3>;", "L${:uid}:",
                                 "add.s32 $0, ${12:r}, $$1;", "$)"}));
  EXPECT_EQ(All[0].Kind, Statement::Open);
  EXPECT_EQ(All[1].Words, (Texts{".b32", "r", "<", "3"}));
  EXPECT_TRUE(!All[1].StartsLine && All[1].EndsLine && All[2].StartsLine);
  EXPECT_EQ(All[2].Kind, Statement::Label);
  EXPECT_EQ(All[3].Operands[0].Terms[0].templateOperand(), 0u);
  EXPECT_EQ(All[3].Operands[1].Terms[0].templateOperand(), 12u);
  EXPECT_EQ(All[3].Operands[2].Terms[0].templateOperand(), std::nullopt);
}

TEST(PtxParser, Module) {
  auto All = parse(R"(.version 9.0
.extern .func (.param .b32 r) vprintf
(.param .b64 a)
;
.global .b8 table[2] = {1, 2};
.visible .entry k(.param .u64 p) // .entry other(
.maxntid 128
{
  .loc 1 4 0
  { call.uni (r), vprintf, (a); }
  ret;
}
.section .debug_info {
.b8 1
}
.file 1 "a;\"b.cu")",
                   Syntax::Module);
  EXPECT_EQ(std::ranges::count(All, Statement::Unknown, &Statement::Kind), 0);
  EXPECT_EQ(All.back().Words, (Texts{"1", R"("a;\"b.cu")"}));
  std::vector<Function> Functions = functionsOf(All);
  ASSERT_EQ(namesOf(Functions), (Texts{"vprintf", "k"}));
  EXPECT_TRUE(!Functions[0].IsKernel && Functions[0].Body.empty());
  EXPECT_TRUE(Functions[1].IsKernel);
  EXPECT_EQ(textsOf(Functions[1].Body),
            (Texts{"{", ".loc 1 4 0", "{", "call.uni (r), vprintf, (a);", "}",
                   "ret;", "}"}));
}

TEST(PtxParser, GoesOnAfterUnknownText) {
  auto All = parse("{ # x; add a, b } ret;", Syntax::Module);
  ASSERT_EQ(textsOf(All), (Texts{"{", "# x;", "add a, b", "}", "ret;"}));
  EXPECT_EQ(All[2].Kind, Statement::Unknown);
  EXPECT_EQ(All[4].Kind, Statement::Instruction);
}

TEST(PtxEffects, OfInstructions) {
  for (auto [Text, Expected] : std::vector<std::pair<const char *, Effects>>{
           {"add.s32 st, bar, sync; // atom.add [a]", 0},
           {"ld.shared.u32 $0, [$1];", ReadsMemory},
           {"ld.global.nc.u32 $0, [$1];", ReadsInvariantMemory},
           {"st.u32 [$0], $1;", WritesMemory},
           {"newer.op $0, [$1];", ReadsMemory | WritesMemory},
           {"sust.b.1d.b32.trap [$0, {$1}], {$2};",
            WritesMemory | WritesSurface},
           {"red.add.u32 [$0], 1;", ReadsMemory | WritesMemory | Atomic},
           {"ld.acquire.gpu.u32 $0, [$1];", ReadsMemory | AcquiresFromDevice},
           {"membar.gl;", AcquiresFromDevice},
           {"fence.sc.sys;", AcquiresFromDevice},
           {"fence.sc.cta;", 0},
           {"bar.red.popc.u32 $0, 0, p;", InvolvesOtherThreads},
           {"redux.sync.add.s32 $0, $1, -1;", InvolvesOtherThreads},
           {"mov.u64 $0, %clock64;", ReadsClock},
           {"mov.u32 $0, %pm3;", ReadsPerformanceCounter},
           {"cvta.shared::cta.u64 $0, $1;", MakesAddress},
           {"cvta.to.shared.u64 $0, $1;", 0},
           {"call f;", Calls}})
    EXPECT_EQ(effectsOf(only(Text)), Expected) << Text;
}

TEST(PtxEffects, UnknownTextHasAll) {
  for (const char *Text : {"add.s32 $0, $1", "ld.u32 $0, [$1;", "@p", "$0 a;",
                           "add.s32 $0,, $1;", ".reg .b32 a"})
    EXPECT_EQ(effectsOf(only(Text)), ~Effects()) << Text;
}

TEST(PtxEffects, Registers) {
  Statement Compare = only("setp.lt.s32 p|q, a, 1;");
  EXPECT_EQ(namesOf(resultsOf(Compare)), (Texts{"p", "q"}));
  EXPECT_EQ(textsOf(sourcesOf(Compare)), (Texts{"a", "1"}));
  for (const char *Text :
       {"st.u32 [a], b;", "bar.sync a, b;", "call f, (a);"}) {
    Statement S = only(Text);
    EXPECT_TRUE(resultsOf(S).empty()) << Text;
    EXPECT_EQ(sourcesOf(S).size(), 2u) << Text;
  }
}

TEST(PtxRewriter, EditsInAnyOrder) {
  std::string_view Text = "a;\n  b; // note\nc;";
  auto All = parse(Text, Syntax::Module);
  Rewriter Edits(Text);
  Edits.replace(Edits.linesOf(All[1].Text), "B;");
  Edits.insertBefore(Edits.linesOf(All[1].Text), "x;\n");
  Edits.replace(All[0].Text, "A;");
  EXPECT_EQ(Edits.result(), "A;\nx;\nB;\nc;");
}

TEST(Unfuse, SplitsAndPins) {
  EXPECT_EQ(unfusePtx("fma.rn.ftz.f32 %d, %a, %b, %c;\n"),
            "{ .reg .f32 %product; mul.rn.ftz.f32 %product, %a, %b; "
            "add.rn.ftz.f32 %d, %product, %c; }\n");
  EXPECT_EQ(unfusePtx("mul.f64 d, a, b;"), "mul.rn.f64 d, a, b;");
  const char *Kept = "\nmul.rz.f32 d, a, b;\nfma.rm.f32 d, a, b, c;\nret;\n";
  EXPECT_EQ(unfusePtx(Kept), Kept);
}

} // namespace
