// The parsers that need no LLVM.

#include "Fuzz.h"

#include "Bundle/Inputs.h"
#include "Bundle/Manifest.h"
#include "Inject/Start.h"
#include "Ptx/Effects.h"
#include "Ptx/Rewriter.h"
#include "Ptx/Unfuse.h"
#include "Report/Baseline.h"
#include "Tune/Profile.h"
#include "Validate/LaunchFile.h"

#include <sstream>

namespace cuda2ir {
namespace {

/// What has passed checkRun is used without further checks.
void makeSmallInputs(const KernelRun &Run) {
  for (const BufferSpec &Buffer : Run.Buffers)
    if (Buffer.bytes() <= 256)
      require(makeInput(Buffer, Run.Seed).size() == Buffer.bytes(),
              "an input fills its buffer");
}

Result<std::string> anyFile(const std::string &Name) {
  require(Name.find('/') == Name.npos && Name != "..",
          "a bundle's files are in its folder");
  return std::string(32, 'x');
}

FuzzTarget Manifest("manifest", [](std::string_view Input) {
  Result<Bundle> Job = parseManifest(Input, anyFile);
  if (!Job)
    return;
  Result<Bundle> Again = parseManifest(formatManifest(*Job), anyFile);
  require(Again && *Again == *Job, "a bundle survives rewriting");
  for (const BundleModule &Unit : Job->Modules)
    for (const KernelRun &Run : Unit.Runs)
      makeSmallInputs(Run);
});

FuzzTarget Program("program", [](std::string_view Input) {
  if (Result<ProgramJob> Job = parseProgramJob(Input))
    (void)keepProgramKernel(*Job, "twice");
});

FuzzTarget Npy("npy", [](std::string_view Input) {
  for (const ElementLayout &Element :
       {ElementLayout{4, {{"", 0, ScalarType::F32, 1}}},
        ElementLayout{8, {{"", 0, ScalarType::F32, 2}}},
        ElementLayout{3, {{"", 0, ScalarType::I16, 1}}}})
    if (Result<std::string> Bytes = parseNpy(Input, Element)) {
      Result<std::string> Again = parseNpy(formatNpy(Element, *Bytes), Element);
      require(Again && *Again == *Bytes, "an array survives rewriting");
    }
});

FuzzTarget Ptx("ptx", [](std::string_view Input) {
  for (ptx::Syntax Form : {ptx::Syntax::Module, ptx::Syntax::Template}) {
    std::vector<ptx::Statement> Statements = ptx::parse(Input, Form);
    ptx::Rewriter Edits(Input);
    for (const ptx::Statement &S : Statements)
      Edits.replace(S.Text, std::string(S.Text));
    require(Edits.result() == Input, "statements do not overlap");
    effectsOf(Statements);
    functionsOf(Statements);
  }
  unfusePtx(Input);
});

FuzzTarget Baselines("baseline", [](std::string_view Input) {
  if (Result<Baseline> Known = parseBaseline(Input, "baseline.json")) {
    CheckReport Report = {{"twice.cu", "sm_90"}};
    applyBaseline(*Known, Report, /*CountsDeletedFiles=*/true);
  }
});

FuzzTarget Command("command", [](std::string_view Input) {
  auto Words = splitCommand(std::string(Input));
  if (!Words)
    return;
  OptionList Quoted;
  std::vector<std::string> Expected;
  for (const std::string &Word : *Words)
    if (!Word.empty() && Word.find('\0') == Word.npos) {
      Quoted.emplace_back("-x", Word);
      Expected.insert(Expected.end(), {"-x", Word});
    }
  auto Again = splitCommand(formatOptions(Quoted));
  require(Expected.empty() || (Again && *Again == Expected),
          "splitting undoes quoting");
});

/// `k(float *v, int *w, int n, struct { __half h; int a[3]; } s)`
KernelSignature signature() {
  ValueType Int{ValueType::Signed, "int", 4, 4};
  ValueType Float{ValueType::Float, "float", 4, 4};
  ValueType Half{ValueType::Float, "__half", 2, 2};
  ValueType Ints{ValueType::Array, "int[3]", 12, 4, false, {{"", 0, Int}}};
  auto PointerTo = [](const ValueType &To) {
    return ValueType{ValueType::Pointer, "T *", 8, 8, false, {{"", 0, To}}};
  };
  ValueType Mixed{
      ValueType::Struct, "S", 16, 4, false, {{"h", 0, Half}, {"a", 4, Ints}}};
  return {"k",
          "_Z1k",
          {},
          {{"v", 0, PointerTo(Float)},
           {"w", 8, PointerTo(Int)},
           {"n", 16, Int},
           {"s", 20, Mixed}}};
}

void tryRequest(const RunRequest &Request) {
  static const KernelSignature Kernel = signature();
  if (Result<KernelRun> Run = makeKernelRun(Kernel, Request)) {
    require(bool(checkRun(*Run)), "a request makes a consistent run");
    makeSmallInputs(*Run);
  }
}

FuzzTarget Launch("launch", [](std::string_view Input) {
  if (mayNameAnyFile(Input))
    return;
  if (auto Entries = parseLaunchFile(Input, "."))
    for (const LaunchEntry &Entry : *Entries)
      tryRequest(Entry.Request);
});

FuzzTarget Profiles("profile", [](std::string_view Input) {
  if (auto Entries = parseProfile(Input))
    (void)parseProfile(formatProfile(*Entries));
});

/// A line for each setting, and then one for each `--arg`.
FuzzTarget Arguments("arguments", [](std::string_view Input) {
  if (mayNameAnyFile(Input))
    return;
  std::istringstream Lines{std::string(Input)};
  RunRequest Request;
  for (std::string *Setting :
       {&Request.Grid, &Request.Block, &Request.SharedBytes, &Request.Seed,
        &Request.RelativeTolerance, &Request.AbsoluteTolerance})
    std::getline(Lines, *Setting);
  for (std::string Line; std::getline(Lines, Line);)
    Request.Arguments.push_back(Line);
  tryRequest(Request);
});

} // namespace
} // namespace cuda2ir
