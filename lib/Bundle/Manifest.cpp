#include "Bundle/Manifest.h"

#include "Ptx/Lexer.h"
#include "Support/Files.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace cuda2ir {

using Json = nlohmann::json;

static constexpr const char *FormatName = "cuda2ir-bundle";
/// In the order of FillRecipe::KindType.
static constexpr std::string_view FillNames[] = {"zeros", "iota", "random",
                                                 "data"};
static constexpr std::pair<const char *,
                           std::optional<uint32_t> AssemblerOptions::*>
    AssemblerKeys[] = {{"max_registers", &AssemblerOptions::MaxRegisters},
                       {"opt_level", &AssemblerOptions::OptLevel},
                       {"max_threads", &AssemblerOptions::MaxThreads},
                       {"min_blocks", &AssemblerOptions::MinBlocks},
                       {"caches_in_l1", &AssemblerOptions::CachesInL1}};

std::string ptxFileName(size_t ModuleIndex, bool IsReference) {
  return std::to_string(ModuleIndex) +
         (IsReference ? ".reference.ptx" : ".ours.ptx");
}

std::string dataFileName(std::string_view Bytes) {
  return std::to_string(std::hash<std::string_view>()(Bytes)) + ".data";
}

//===-- Writing -----------------------------------------------------------===//

Json toJson(const ElementLayout &Element) {
  Json Members = Json::array();
  for (const ElementMember &Member : Element.Members)
    Members.push_back({{"path", Member.Path},
                       {"offset", Member.Offset},
                       {"type", scalarInfo(Member.Type).Name},
                       {"count", Member.Count}});
  return {{"size", Element.Size}, {"members", Members}};
}

static Json toJson(const BufferSpec &Buffer) {
  Json Fill = {{"kind", std::string(FillNames[Buffer.Fill.Kind])}};
  if (const auto &Range = Buffer.Fill.Range)
    Fill["range"] = {{"low", Range->Low}, {"high", Range->High}};
  if (Buffer.Fill.NanPeriod)
    Fill["nan_period"] = Buffer.Fill.NanPeriod;
  if (Buffer.Fill.Kind == FillRecipe::Data)
    Fill["file"] = dataFileName(Buffer.Fill.Bytes);
  Json Out = {{"name", Buffer.Name},
              {"count", Buffer.Count},
              {"element", toJson(Buffer.Element)},
              {"fill", Fill}};
  if (!Buffer.Symbol.empty())
    Out["symbol"] = Buffer.Symbol;
  if (!Buffer.Expected.empty())
    Out["expected"] = dataFileName(Buffer.Expected);
  if (Buffer.IsIgnored)
    Out["ignored"] = 1;
  if (Buffer.IsOnlyOurs)
    Out["only_ours"] = 1;
  return Out;
}

static Json toJson(const RunParameter &Parameter) {
  std::string Hex;
  for (unsigned char Byte : Parameter.Bytes)
    for (int Digit : {Byte >> 4, Byte & 15})
      Hex += "0123456789abcdef"[Digit];
  Json Pointers = Json::array();
  for (const PointerPatch &Pointer : Parameter.Pointers) {
    Pointers.push_back(
        {{"offset", Pointer.Offset}, {"buffer", Pointer.Buffer}});
    if (Pointer.Start)
      Pointers.back()["start"] = Pointer.Start;
    if (!Pointer.Texture.empty())
      Pointers.back()["texture"] = Pointer.Texture;
  }
  return {{"name", Parameter.Name}, {"bytes", Hex}, {"pointers", Pointers}};
}

static Json toJson(const Geometry &Launch) {
  return {{"grid", {Launch.Grid.X, Launch.Grid.Y, Launch.Grid.Z}},
          {"block", {Launch.Block.X, Launch.Block.Y, Launch.Block.Z}},
          {"shared_bytes", Launch.SharedBytes}};
}

static Json toJson(const KernelRun &Run) {
  Json Out = {{"kernel", Run.Kernel}, {"symbol", Run.Symbol}};
  if (!Run.ReferenceSymbol.empty())
    Out["reference_symbol"] = Run.ReferenceSymbol;
  if (!Run.LaunchIsKnown)
    Out["launch_known"] = 0;
  if (!Run.SkipReason.empty()) {
    Out["skipped"] = Run.SkipReason;
    return Out;
  }
  Out.update(toJson(Run.geometry()));
  if (Run.IsCooperative)
    Out["cooperative"] = 1;
  if (Run.Cluster)
    Out["cluster"] = {Run.Cluster->X, Run.Cluster->Y, Run.Cluster->Z};
  for (auto [Key, Member] : AssemblerKeys)
    if (const auto &Value = Run.Assembler.*Member)
      Out["assembler"][Key] = *Value;
  if (Run.ReferenceLaunch)
    Out["reference_launch"] = toJson(*Run.ReferenceLaunch);
  if (!Run.Label.empty())
    Out["label"] = Run.Label;
  for (const Geometry &Trial : Run.Trials)
    Out["trials"].push_back(toJson(Trial));
  Out["seed"] = Run.Seed;
  if (Run.Tolerance.Relative)
    Out["rtol"] = *Run.Tolerance.Relative;
  if (Run.Tolerance.Absolute)
    Out["atol"] = *Run.Tolerance.Absolute;
  Out["parameters"] = Json::array();
  for (const RunParameter &Parameter : Run.Parameters)
    Out["parameters"].push_back(toJson(Parameter));
  Out["buffers"] = Json::array();
  for (const BufferSpec &Buffer : Run.Buffers)
    Out["buffers"].push_back(toJson(Buffer));
  if (Run.IsSynthetic) {
    Out["invented"] = Json::array();
    for (const auto &Setting : Run.Options) {
      Out["invented"].push_back(
          {{"option", Setting.first}, {"value", Setting.second}});
      if (std::ranges::count(Run.FromHost, Setting))
        Out["invented"].back()["from_host"] = 1;
    }
  }
  for (const KernelRun &Other : Run.Alternatives)
    Out[Other.IsProbe ? "probes" : "alternatives"].push_back(toJson(Other));
  return Out;
}

/// An older reader would ignore keys such as `start` and run a different
/// launch, so they raise the version. Ignoring a whole probe is harmless.
static uint64_t versionFor(const KernelRun &Run) {
  uint64_t Version = 1;
  for (const RunParameter &Parameter : Run.Parameters)
    for (const PointerPatch &Pointer : Parameter.Pointers)
      if (Pointer.Start)
        Version = 2;
  for (const BufferSpec &Buffer : Run.Buffers)
    if (Buffer.Fill.NanPeriod)
      Version = 3;
  if (Run.IsCooperative || Run.Cluster || Run.Assembler != AssemblerOptions())
    Version = 4;
  for (const RunParameter &Parameter : Run.Parameters)
    for (const PointerPatch &Pointer : Parameter.Pointers)
      if (!Pointer.Texture.empty())
        Version = 4;
  if (Run.ReferenceLaunch ||
      std::ranges::any_of(Run.Buffers, &BufferSpec::IsIgnored))
    Version = 4;
  for (const KernelRun &Other : Run.Alternatives)
    if (!Other.IsProbe)
      Version = std::max(Version, versionFor(Other));
  return Version;
}

std::string formatManifest(const Bundle &Job) {
  uint64_t Version = 1;
  Json Modules = Json::array();
  for (const BundleModule &Unit : Job.Modules) {
    Json Runs = Json::array();
    for (const KernelRun &Run : Unit.Runs) {
      Runs.push_back(toJson(Run));
      Version = std::max(Version, versionFor(Run));
    }
    size_t Index = Modules.size();
    Modules.push_back({{"source", Unit.Source},
                       {"architecture", Unit.Architecture},
                       {"ptx", ptxFileName(Index, false)},
                       {"runs", Runs}});
    if (Job.Task == Bundle::Validate)
      Modules.back()["reference"] = {{"name", Unit.ReferenceName},
                                     {"ptx", ptxFileName(Index, true)}};
  }
  Json Root = {{"format", FormatName},
               {"version", Version},
               {"producer", Job.Producer},
               {"task", Job.Task == Bundle::Tune ? "tune" : "validate"},
               {"modules", Modules}};
  return Root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

//===-- Reading -----------------------------------------------------------===//

namespace {
/// A JSON value and its path. The first error is recorded and reading goes on
/// with empty values, so that the code below needs no check after each step.
class Node {
public:
  Node(const Json *Value, std::string Path, std::string &Error)
      : Value(Value), Path(std::move(Path)), Error(Error) {}

  bool exists() const { return Value; }

  Node operator[](const char *Key) const {
    const Json *Child = nullptr;
    if (expect(&Json::is_object, "an object"))
      if (auto Found = Value->find(Key); Found != Value->end())
        Child = &*Found;
    return {Child, Path.empty() ? Key : Path + "." + Key, Error};
  }

  void forEach(const std::function<void(const Node &)> &Visit) const {
    if (expect(&Json::is_array, "an array"))
      for (size_t I = 0; I < Value->size() && Error.empty(); ++I)
        Visit({&(*Value)[I], Path + "[" + std::to_string(I) + "]", Error});
  }

  std::string text() const {
    return expect(&Json::is_string, "a string") ? Value->get<std::string>()
                                                : "";
  }

  double real() const {
    return expect(&Json::is_number, "a number") ? Value->get<double>() : 0;
  }

  uint64_t whole(uint64_t Max = UINT64_MAX) const {
    if (!expect(&Json::is_number_unsigned, "a whole number"))
      return 0;
    if (Value->get<uint64_t>() > Max)
      complain("must be at most " + std::to_string(Max));
    return Value->get<uint64_t>();
  }

  void complain(const std::string &What) const {
    if (Error.empty())
      Error = "'" + Path + "' " + What;
  }

private:
  bool expect(bool (Json::*Is)() const noexcept, const char *Kind) const {
    if (Value && (Value->*Is)())
      return true;
    complain(Value ? std::string("must be ") + Kind : "is missing");
    return false;
  }

  const Json *Value;
  std::string Path;
  std::string &Error;
};
} // namespace

static std::string readNamedFile(const Node &In,
                                 const BundleFileReader &ReadFile) {
  std::string Name = In.text();
  if (Name.empty() || Name == "." || Name == ".." ||
      Name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
    In.complain("must name a file directly in the bundle's folder");
    return "";
  }
  Result<std::string> Contents = ReadFile(Name);
  if (Contents)
    return std::move(*Contents);
  In.complain("names a bad file: " + Contents.failure().Message);
  return "";
}

/// PTX records no length, but most cuts leave a bracket open. After any other,
/// the driver finds an entry or a function missing.
static std::string readPtx(const Node &In, const BundleFileReader &ReadFile) {
  std::string Ptx = readNamedFile(In, ReadFile);
  int64_t Open = 0;
  ptx::Lexer Tokens(Ptx, ptx::Syntax::Module);
  for (int Kind; (Kind = Tokens.next().Kind) != ptx::Token::End;)
    Open += (Kind == '{' || Kind == '(') - (Kind == '}' || Kind == ')');
  if (Open > 0)
    In.complain("names a file that is truncated");
  return Ptx;
}

static Dim3 readSides(const Node &In) {
  std::vector<uint32_t> Sides;
  In.forEach([&](const Node &N) { Sides.push_back(N.whole(UINT32_MAX)); });
  if (Sides.size() == 3)
    return {Sides[0], Sides[1], Sides[2]};
  In.complain("must have three sides");
  return {};
}

static Geometry readGeometry(const Node &In) {
  return {readSides(In["grid"]), readSides(In["block"]),
          uint32_t(In["shared_bytes"].whole(UINT32_MAX))};
}

static FillRecipe readFill(const Node &In) {
  FillRecipe Fill;
  auto Kind =
      std::find(std::begin(FillNames), std::end(FillNames), In["kind"].text());
  if (Kind == std::end(FillNames))
    In["kind"].complain("is not a known fill");
  else
    Fill.Kind = FillRecipe::KindType(Kind - FillNames);
  if (Node Range = In["range"]; Range.exists())
    Fill.Range = {Range["low"].real(), Range["high"].real()};
  if (Node Period = In["nan_period"]; Period.exists())
    Fill.NanPeriod = Period.whole();
  return Fill;
}

static BufferSpec readBuffer(const Node &In, const BundleFileReader &ReadFile) {
  BufferSpec Buffer;
  Buffer.Name = In["name"].text();
  Buffer.Count = In["count"].whole();
  Buffer.Fill = readFill(In["fill"]);
  if (Buffer.Fill.Kind == FillRecipe::Data)
    Buffer.Fill.Bytes = readNamedFile(In["fill"]["file"], ReadFile);
  if (Node N = In["symbol"]; N.exists())
    Buffer.Symbol = N.text();
  if (Node N = In["expected"]; N.exists()) {
    Buffer.Expected = readNamedFile(N, ReadFile);
    if (Buffer.Expected.empty())
      N.complain("names an empty file");
  }
  if (Node N = In["ignored"]; N.exists())
    Buffer.IsIgnored = N.whole(1);
  if (Node N = In["only_ours"]; N.exists())
    Buffer.IsOnlyOurs = N.whole(1);
  Buffer.Element.Size = In["element"]["size"].whole();
  In["element"]["members"].forEach([&](const Node &N) {
    if (auto Type = scalarTypeNamed(N["type"].text()))
      Buffer.Element.Members.push_back(
          {N["path"].text(), N["offset"].whole(), *Type, N["count"].whole()});
    else
      N["type"].complain("is not a known type");
  });
  return Buffer;
}

static RunParameter readParameter(const Node &In) {
  RunParameter Parameter;
  Parameter.Name = In["name"].text();
  std::string Hex = In["bytes"].text();
  for (size_t I = 0; I + 1 < Hex.size(); I += 2) {
    unsigned char Byte = 0;
    const char *Pair = Hex.data() + I;
    if (std::from_chars(Pair, Pair + 2, Byte, 16).ptr != Pair + 2)
      break;
    Parameter.Bytes += char(Byte);
  }
  if (Parameter.Bytes.size() * 2 != Hex.size())
    In["bytes"].complain("must be pairs of hexadecimal digits");
  In["pointers"].forEach([&](const Node &N) {
    Parameter.Pointers.push_back({N["offset"].whole(), N["buffer"].whole()});
    if (Node Start = N["start"]; Start.exists())
      Parameter.Pointers.back().Start = Start.whole();
    if (Node Texture = N["texture"]; Texture.exists())
      Parameter.Pointers.back().Texture = Texture.text();
  });
  return Parameter;
}

static KernelRun readRun(const Node &In, const BundleFileReader &ReadFile) {
  KernelRun Run;
  Run.Kernel = In["kernel"].text();
  Run.Symbol = In["symbol"].text();
  if (Node N = In["reference_symbol"]; N.exists())
    Run.ReferenceSymbol = N.text();
  if (Node N = In["launch_known"]; N.exists())
    Run.LaunchIsKnown = N.whole(1);
  if (Node N = In["skipped"]; N.exists()) {
    Run.SkipReason = N.text();
    if (Run.SkipReason.empty())
      N.complain("must give a reason");
    return Run;
  }
  Run.setGeometry(readGeometry(In));
  if (Node N = In["cooperative"]; N.exists())
    Run.IsCooperative = N.whole(1);
  if (Node N = In["cluster"]; N.exists())
    Run.Cluster = readSides(N);
  if (Node Options = In["assembler"]; Options.exists())
    for (auto [Key, Member] : AssemblerKeys)
      if (Node N = Options[Key]; N.exists())
        Run.Assembler.*Member = N.whole(UINT32_MAX);
  if (Node N = In["reference_launch"]; N.exists())
    Run.ReferenceLaunch = readGeometry(N);
  if (Node N = In["label"]; N.exists())
    Run.Label = N.text();
  if (Node List = In["trials"]; List.exists())
    List.forEach([&](const Node &N) { Run.Trials.push_back(readGeometry(N)); });
  Run.Seed = In["seed"].whole();
  if (Node N = In["rtol"]; N.exists())
    Run.Tolerance.Relative = N.real();
  if (Node N = In["atol"]; N.exists())
    Run.Tolerance.Absolute = N.real();
  In["parameters"].forEach(
      [&](const Node &N) { Run.Parameters.push_back(readParameter(N)); });
  In["buffers"].forEach(
      [&](const Node &N) { Run.Buffers.push_back(readBuffer(N, ReadFile)); });
  if (Node List = In["invented"]; List.exists()) {
    Run.IsSynthetic = true;
    List.forEach([&](const Node &N) {
      Run.Options.emplace_back(N["option"].text(), N["value"].text());
      if (Node Flag = N["from_host"]; Flag.exists() && Flag.whole(1))
        Run.FromHost.push_back(Run.Options.back());
    });
  }
  for (bool IsProbe : {false, true})
    if (Node List = In[IsProbe ? "probes" : "alternatives"]; List.exists())
      List.forEach([&](const Node &N) {
        Run.Alternatives.emplace_back(readRun(N, ReadFile)).IsProbe = IsProbe;
      });
  return Run;
}

static Status parseDocument(std::string_view Text, Json &Root) {
  CUDA2IR_TRY(checkJsonDepth(Text));
  try {
    Root = Json::parse(Text);
  } catch (const Json::exception &Error) {
    return inputError(std::string("it is truncated or not JSON: ") +
                      Error.what());
  }
  if (!Root.is_object() || Root["format"] != FormatName)
    return inputError("it is not the manifest of a cuda2ir bundle");
  return success();
}

bool isManifest(std::string_view Text) {
  Json Document;
  return bool(parseDocument(Text, Document));
}

Result<Bundle> parseManifest(std::string_view Text,
                             const BundleFileReader &ReadFile) {
  Json Document;
  CUDA2IR_TRY(parseDocument(Text, Document));
  std::string Error;
  Node Root(&Document, "", Error);
  uint64_t Version = Root["version"].whole();
  if (Version > ManifestVersion)
    return inputError("it has version " + std::to_string(Version) +
                      ", and this program reads up to version " +
                      std::to_string(ManifestVersion) + "; use a newer one");
  if (Version == 0)
    Root["version"].complain("must be at least 1");

  Bundle Job;
  Job.Producer = Root["producer"].text();
  if (Node Task = Root["task"]; Task.exists() && Task.text() != "validate") {
    if (Task.text() != "tune")
      Task.complain("must be validate or tune");
    Job.Task = Bundle::Tune;
  }
  Root["modules"].forEach([&](const Node &In) {
    BundleModule &Unit = Job.Modules.emplace_back();
    Unit.Source = In["source"].text();
    Unit.Architecture = In["architecture"].text();
    Unit.Ptx = readPtx(In["ptx"], ReadFile);
    if (Job.Task == Bundle::Validate) {
      Unit.ReferenceName = In["reference"]["name"].text();
      Unit.ReferencePtx = readPtx(In["reference"]["ptx"], ReadFile);
    }
    In["runs"].forEach(
        [&](const Node &N) { Unit.Runs.push_back(readRun(N, ReadFile)); });
    if (Unit.Ptx.empty() ||
        (Job.Task == Bundle::Validate && Unit.ReferencePtx.empty()))
      for (const KernelRun &Run : Unit.Runs)
        if (Run.SkipReason.empty())
          In.complain("names a PTX file that is truncated to nothing");
  });
  if (!Error.empty())
    return inputError(Error);
  CUDA2IR_TRY(checkBundle(Job));
  return Job;
}

} // namespace cuda2ir
