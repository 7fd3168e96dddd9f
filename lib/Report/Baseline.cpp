#include "Report/Baseline.h"

#include "Report/DiagnosticJson.h"
#include "Report/Rules.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

constexpr uint64_t FormatVersion = 1;

std::string folderOf(const std::string &Path) {
  std::error_code Ignored;
  return fs::absolute(Path, Ignored).parent_path();
}

/// Paths are stored relative to the baseline, so that it suits any checkout.
std::string relativeTo(const std::string &Folder, const std::string &Path) {
  std::error_code Ignored;
  return Path.empty()
             ? fs::path()
             : fs::proximate(fs::absolute(Path, Ignored), Folder, Ignored);
}

/// The text as JSON stores it: bytes that are not UTF-8 are replaced.
std::string asStored(const std::string &Text) {
  return Json::parse(formatJson(Text));
}

KnownFinding identify(const Diagnostic &Message, const std::string &Folder) {
  std::string Line = Message.SourceLine;
  std::erase_if(Line, [](char C) { return C == ' ' || C == '\t'; });
  return {Message.Rule.empty() ? Message.Message : Message.Rule,
          asStored(relativeTo(Folder, Message.Position.File)), asStored(Line)};
}

// Left to itself, the JSON library takes -1 for a count and null for a list.
const Json &listAt(const Json &Owner, const std::string &Key) {
  if (!Owner.at(Key).is_array())
    throw std::invalid_argument("'" + Key + "' must be an array");
  return Owner.at(Key);
}

uint64_t countAt(const Json &Owner, const std::string &Key) {
  if (!Owner.at(Key).is_number_unsigned())
    throw std::invalid_argument("'" + Key + "' must be a whole number");
  return Owner.at(Key);
}

BaselineFile parseFile(const Json &File) {
  BaselineFile Out{File.at("file"), File.at("architecture")};
  for (const Json &Finding : listAt(File, "findings"))
    Out.Findings.push_back(
        {Finding.at("rule"), Finding.at("file"), Finding.at("text")});
  for (const Json &Kernel : listAt(File, "kernels"))
    Out.Kernels.push_back({Kernel.at("name"),
                           Kernel.at("symbol"),
                           {},
                           countAt(Kernel, "registers"),
                           countAt(Kernel, "spill_bytes"),
                           countAt(Kernel, "local_bytes")});
  return Out;
}

const CheckedKernel *findKernel(const CheckedFile &File,
                                const std::string &Symbol) {
  auto Found = std::ranges::find(File.Kernels, Symbol, &CheckedKernel::Symbol);
  return Found == File.Kernels.end() ? nullptr : &*Found;
}

void compareKernel(const CheckedKernel &Before, const CheckedKernel &Now,
                   CheckedFile &File) {
  auto Compare = [&](Rule Which, uint64_t CheckedKernel::*Amount,
                     const char *What) {
    if (Now.*Amount > Before.*Amount)
      File.Messages.push_back(
          makeFinding(Which, Now.Position,
                      "'" + Now.Name + "' has " + std::to_string(Now.*Amount) +
                          " " + What + " on " + File.Architecture + ", and " +
                          std::to_string(Before.*Amount) + " in the baseline"));
  };
  Compare(Rule::MoreRegisters, &CheckedKernel::Registers, "registers");
  Compare(Rule::MoreSpills, &CheckedKernel::SpillBytes,
          "bytes of spill loads and stores");
  Compare(Rule::MoreLocalMemory, &CheckedKernel::LocalBytes,
          "bytes of local memory");
}

void compareKernels(const BaselineFile &Before, CheckedFile &File,
                    const CheckReport &Report) {
  for (const CheckedKernel &Kernel : Before.Kernels) {
    const CheckedKernel *Now = findKernel(File, Kernel.Symbol);
    // The kernel may have moved to another file.
    for (const CheckedFile &Other : Report)
      if (!Now && Other.Architecture == File.Architecture)
        Now = findKernel(Other, Kernel.Symbol);
    if (Now)
      compareKernel(Kernel, *Now, File);
    else
      File.Messages.push_back(
          makeFinding(Rule::KernelRemoved, {File.Path},
                      "the baseline has the kernel '" + Kernel.Name + "' (" +
                          Kernel.Symbol + ") for " + File.Architecture +
                          ", and it is gone"));
  }
}

size_t dropKnown(std::multiset<KnownFinding> Known, CheckedFile &File,
                 const std::string &Folder) {
  size_t Dropped = std::erase_if(File.Messages, [&](const Diagnostic &Message) {
    return !Known.extract(identify(Message, Folder)).empty();
  });
  if (File.Status == ExitStatus::Error && !hasErrors(File.Messages))
    File.Status = ExitStatus::Success;
  return Dropped;
}

} // namespace

Status writeBaseline(const CheckReport &Report, const std::string &Path) {
  std::string Folder = folderOf(Path);
  Json Files = Json::array();
  for (const CheckedFile &File : Report) {
    Json Findings = Json::array(), Kernels = Json::array();
    for (const Diagnostic &Message : File.Messages) {
      KnownFinding Known = identify(Message, Folder);
      Findings.push_back(
          {{"rule", Known.Rule}, {"file", Known.File}, {"text", Known.Text}});
    }
    for (const CheckedKernel &Kernel : File.Kernels)
      if (File.Status == ExitStatus::Success)
        Kernels.push_back(toJson(Kernel));
    Files.push_back({{"file", relativeTo(Folder, File.Path)},
                     {"architecture", File.Architecture},
                     {"findings", Findings},
                     {"kernels", Kernels}});
  }
  return writeFileAtomically(Path, formatJson({{"format", "cuda2ir-baseline"},
                                               {"version", FormatVersion},
                                               {"files", Files}}));
}

Result<Baseline> parseBaseline(std::string_view Text, const std::string &Path) {
  if (Status Shallow = checkJsonDepth(Text); !Shallow)
    return inputError("'" + Path +
                      "' is no baseline: " + Shallow.failure().Message);
  try {
    Json Whole = Json::parse(Text);
    if (Whole.at("format") != "cuda2ir-baseline")
      return inputError("'" + Path + "' is no baseline");
    if (uint64_t Version = countAt(Whole, "version"); Version != FormatVersion)
      return inputError(
          "'" + Path + "' is a baseline of version " + std::to_string(Version) +
          ", and this release reads version " + std::to_string(FormatVersion));
    Baseline Known{folderOf(Path)};
    for (const Json &File : listAt(Whole, "files"))
      Known.Files.push_back(parseFile(File));
    return Known;
  } catch (const std::exception &Wrong) {
    return inputError("'" + Path + "' is no baseline: " + Wrong.what());
  }
}

Result<Baseline> openBaseline(const std::string &Path,
                              const std::string &NewPath) {
  if (Path.empty())
    return Baseline();
  if (std::error_code Ignored; !fs::equivalent(Path, NewPath, Ignored))
    noteInput(Path);
  CUDA2IR_TRY_VALUE(Text, readText(Path));
  return parseBaseline(Text, Path);
}

size_t applyBaseline(const Baseline &Known, CheckReport &Report,
                     bool CountsDeletedFiles) {
  // A file that is compiled in several ways has an entry for each, in order.
  std::multimap<std::pair<std::string, std::string>, const BaselineFile *>
      Entries;
  for (const BaselineFile &Before : Known.Files)
    Entries.emplace(std::pair(Before.Path, Before.Architecture), &Before);

  size_t Dropped = 0;
  for (CheckedFile &File : Report) {
    std::pair Key(asStored(relativeTo(Known.Folder, File.Path)),
                  File.Architecture);
    auto Found = Entries.lower_bound(Key);
    if (Found == Entries.end() || Found->first != Key)
      continue;
    const BaselineFile &Before = *Entries.extract(Found).mapped();
    bool Assembled = File.Status == ExitStatus::Success;
    Dropped += dropKnown({Before.Findings.begin(), Before.Findings.end()}, File,
                         Known.Folder);
    if (Assembled)
      compareKernels(Before, File, Report);
  }
  std::error_code Ignored;
  for (const auto &[Key, Before] : Entries)
    if (fs::path Path = fs::path(Known.Folder) / Key.first;
        CountsDeletedFiles && !fs::exists(Path, Ignored)) {
      CheckedFile Deleted{Path.lexically_normal(), Key.second};
      compareKernels(*Before, Deleted, Report);
      Report.push_back(std::move(Deleted));
    }
  return Dropped;
}

/// A verdict is stored like a finding, with the kernel's name for its line.
static Diagnostic asFinding(const RunVerdict &Run) {
  return {Severity::Error, {Run.Source}, "", verdictName(Run.Kind), Run.Kernel};
}

void addToBaseline(const RunVerdict &Run, CheckReport &Accepted) {
  if (Accepted.empty() || Accepted.back().Path != Run.Source)
    Accepted.push_back({Run.Source});
  Diagnostics &Messages = Accepted.back().Messages;
  Messages.insert(Messages.end(), Run.Findings.begin(), Run.Findings.end());
  if (isFailure(Run.Kind))
    Messages.push_back(asFinding(Run));
}

void applyBaseline(const Baseline &Known, RunVerdict &Run) {
  std::string Source = asStored(relativeTo(Known.Folder, Run.Source));
  auto IsKnown = [&](const Diagnostic &Message) {
    KnownFinding Wanted = identify(Message, Known.Folder);
    return std::ranges::any_of(Known.Files, [&](const BaselineFile &File) {
      return File.Path == Source && std::ranges::count(File.Findings, Wanted);
    });
  };
  size_t Hidden = std::erase_if(Run.Findings, IsKnown);
  Run.IsInBaseline = isFailure(Run.Kind) ? IsKnown(asFinding(Run)) : Hidden > 0;
  if (Run.IsInBaseline && isFailure(Run.Kind))
    Run.Message += "\nthe baseline accepts this verdict";
  if (Hidden)
    Run.Message += "\nfindings not shown, as they are in the baseline: " +
                   std::to_string(Hidden);
}

} // namespace cuda2ir
