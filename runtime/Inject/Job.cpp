#include "Inject/Job.h"

#include "Bundle/Manifest.h"
#include "Support/Files.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace fs = std::filesystem;

namespace cuda2ir {

using Json = nlohmann::json;

static constexpr const char *FileName = "program.json";
static constexpr const char *FormatName = "cuda2ir-program";
static constexpr uint64_t Version = 1;
static constexpr uint64_t MaxElementBytes = uint64_t(1) << 40;

Status keepProgramKernel(ProgramJob &Job, const std::string &Selector) {
  // Reuse keepKernel and its message, on a bundle that holds only the names.
  Bundle Names;
  Names.Modules.emplace_back();
  for (const ProgramModule &Unit : Job.Modules)
    for (const ProgramKernel &Kernel : Unit.Kernels)
      Names.Modules[0].Runs.push_back({Kernel.Name, Kernel.Symbol});
  CUDA2IR_TRY(keepKernel(Names, Selector));
  for (ProgramModule &Unit : Job.Modules)
    std::erase_if(Unit.Kernels, [&](const ProgramKernel &Kernel) {
      return !std::ranges::count(Names.Modules[0].Runs, Kernel.Symbol,
                                 &KernelRun::Symbol);
    });
  return success();
}

//===-- Writing -----------------------------------------------------------===//

static Json toJson(const ProgramKernel &Kernel) {
  Json Parameters = Json::array();
  for (const ProgramParameter &Parameter : Kernel.Parameters) {
    Json Pointers = Json::array();
    for (const ProgramPointer &Pointer : Parameter.Pointers)
      Pointers.push_back({{"name", Pointer.Name},
                          {"offset", Pointer.Offset},
                          {"element", toJson(Pointer.Pointee)}});
    Parameters.push_back({{"size", Parameter.Size}, {"pointers", Pointers}});
  }
  return {{"kernel", Kernel.Name},
          {"symbol", Kernel.Symbol},
          {"skipped", Kernel.SkipReason},
          {"follows_pointers", Kernel.FollowsPointers},
          {"uses_atomics", Kernel.UsesAtomics},
          {"parameters", Parameters},
          {"variables", Kernel.Variables}};
}

Status writeProgramJob(const ProgramJob &Job, const fs::path &Folder) {
  Json Root = {{"format", FormatName},
               {"version", Version},
               {"producer", Job.Producer},
               {"modules", Json::array()}};
  if (Job.Tolerance.Relative)
    Root["rtol"] = *Job.Tolerance.Relative;
  if (Job.Tolerance.Absolute)
    Root["atol"] = *Job.Tolerance.Absolute;
  for (const ProgramModule &Unit : Job.Modules) {
    Json Variables = Json::array(), Kernels = Json::array();
    for (const ProgramVariable &Variable : Unit.Variables)
      Variables.push_back(
          {{"symbol", Variable.Symbol}, {"element", toJson(Variable.Element)}});
    for (const ProgramKernel &Kernel : Unit.Kernels)
      Kernels.push_back(toJson(Kernel));
    Root["modules"].push_back({{"source", Unit.Source},
                               {"ptx", Unit.Ptx},
                               {"variables", Variables},
                               {"kernels", Kernels}});
  }
  std::string Cannot = "cannot write a bundle to '" + Folder.string() + "': ";
  std::error_code Error;
  fs::create_directories(Folder, Error);
  if (Error)
    return inputError(Cannot + Error.message());
  if (!fs::is_empty(Folder, Error) && !readProgramJob(Folder))
    return inputError(Cannot +
                      "the folder is neither empty nor a bundle for --program");
  return writeFileAtomically(
      Folder / FileName,
      Root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

//===-- Reading -----------------------------------------------------------===//
// The JSON library throws for a missing key or a wrong type, so the checks here
// do too, and parseProgramJob catches both.

static void require(bool Holds, const std::string &Otherwise) {
  if (!Holds)
    throw std::invalid_argument(Otherwise);
}

static uint64_t number(const Json &Owner, const std::string &Key,
                       uint64_t Most) {
  const Json &Value = Owner.at(Key);
  require(Value.is_number_unsigned() && Value.get<uint64_t>() <= Most,
          "'" + Key + "' must be a whole number up to " + std::to_string(Most));
  return Value;
}

static const Json &list(const Json &Owner, const std::string &Key) {
  require(Owner.at(Key).is_array(), "'" + Key + "' must be an array");
  return Owner.at(Key);
}

static std::optional<double> tolerance(const Json &Root,
                                       const std::string &Key) {
  if (!Root.contains(Key))
    return std::nullopt;
  require(Root[Key].is_number() && Root[Key].get<double>() >= 0,
          "'" + Key + "' must be a number that is not negative");
  return Root[Key].get<double>();
}

static ElementLayout readElement(const Json &From) {
  ElementLayout Element{number(From, "size", MaxElementBytes)};
  uint64_t End = 0;
  for (const Json &Member : list(From, "members")) {
    auto Type = scalarTypeNamed(Member.at("type").get<std::string>());
    if (!Type)
      throw std::invalid_argument("a member has an unknown type");
    uint64_t Offset = number(Member, "offset", Element.Size);
    uint64_t Count = number(Member, "count", Element.Size);
    require(Count && Offset >= End, "members are empty or overlap");
    End = Offset + Count * scalarInfo(*Type).Size;
    require(End <= Element.Size, "a member lies outside its element");
    Element.Members.push_back({Member.at("path"), Offset, *Type, Count});
  }
  return Element;
}

static ProgramKernel readKernel(const Json &From, const ProgramModule &Unit) {
  ProgramKernel Kernel{From.at("kernel"), From.at("symbol"), From.at("skipped"),
                       From.at("follows_pointers"), From.at("uses_atomics")};
  for (const Json &Entry : list(From, "parameters")) {
    ProgramParameter Parameter{number(Entry, "size", MaxParameterBytes)};
    for (const Json &Pointer : list(Entry, "pointers")) {
      uint64_t Offset = number(Pointer, "offset", Parameter.Size);
      require(Offset + 8 <= Parameter.Size,
              "a pointer lies outside its parameter");
      Parameter.Pointers.push_back(
          {Pointer.at("name"), Offset, readElement(Pointer.at("element"))});
    }
    Kernel.Parameters.push_back(std::move(Parameter));
  }
  for (const Json &Symbol : list(From, "variables")) {
    Kernel.Variables.push_back(Symbol);
    require(std::ranges::count(Unit.Variables, Kernel.Variables.back(),
                               &ProgramVariable::Symbol) == 1,
            "a kernel names a variable that its module lacks");
  }
  return Kernel;
}

bool holdsProgramJob(const fs::path &Folder) {
  std::error_code Ignored;
  return fs::exists(fs::symlink_status(Folder / FileName, Ignored));
}

Result<ProgramJob> parseProgramJob(std::string_view Text) try {
  CUDA2IR_TRY(checkJsonDepth(Text));
  const Json Root = Json::parse(Text);
  require(Root.at("format").get<std::string>() == FormatName,
          "it is of another format");
  require(number(Root, "version", UINT32_MAX) == Version,
          "only version 1 is known; a newer cuda2ir-run may read it");
  ProgramJob Job{Root.at("producer"),
                 {tolerance(Root, "rtol"), tolerance(Root, "atol")}};
  for (const Json &Entry : list(Root, "modules")) {
    ProgramModule Unit{Entry.at("source"), Entry.at("ptx")};
    // The driver would stop reading at a NUL byte.
    require(Unit.Ptx.find('\0') == std::string::npos, "its PTX is not text");
    for (const Json &Variable : list(Entry, "variables"))
      Unit.Variables.push_back(
          {Variable.at("symbol"), readElement(Variable.at("element"))});
    for (const Json &Kernel : list(Entry, "kernels"))
      Unit.Kernels.push_back(readKernel(Kernel, Unit));
    Job.Modules.push_back(std::move(Unit));
  }
  return Job;
} catch (const std::exception &Wrong) {
  return inputError(Wrong.what());
}

Result<ProgramJob> readProgramJob(const fs::path &Folder) {
  if (!holdsProgramJob(Folder))
    return inputError("'" + Folder.string() +
                      "' is not a bundle from `cuda2ir validate --program`");
  fs::path File = Folder / FileName;
  std::string Cannot = "cannot use '" + File.string() + "': ";
  // A link could leave the folder, and a pipe could block for ever.
  if (std::error_code Ignored;
      !fs::is_regular_file(fs::symlink_status(File, Ignored)))
    return inputError(Cannot + "it is not a plain file");
  CUDA2IR_TRY_VALUE(Text, readText(File));
  Result<ProgramJob> Job = parseProgramJob(Text);
  if (!Job)
    return inputError(Cannot + Job.failure().Message);
  return Job;
}

} // namespace cuda2ir
