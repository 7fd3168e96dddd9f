#include "Cpu/Api/Findings.h"

#include "Cpu/Api/Call.h"
#include "Cpu/Api/CallSite.h"
#include "Cpu/Api/Memory.h"
#include "Report/CiReports.h"
#include "Report/DiagnosticJson.h"
#include "Support/Files.h"

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace cuda2ir::cpu {
namespace {

struct Record {
  /// Not the API's lock, which another thread may hold when the program exits.
  std::recursive_mutex Lock;
  std::map<std::string, Diagnostics> ByGroup;
  std::set<std::tuple<std::string, std::string, unsigned>> Lines;
  std::set<std::pair<Rule, CallSite>> Calls;
  unsigned Errors = 0, Warnings = 0;
  pid_t Process = getpid();
};

constexpr const char *HostGroup = "host code";

} // namespace

static void print(const std::string &Text) {
  std::fflush(stdout);
  std::fputs(Text.c_str(), stderr);
}

[[noreturn]] static void exitWith(ExitStatus Status) {
  std::fflush(nullptr);
  _exit(int(Status));
}

const Settings &settings() {
  static const Settings &Chosen = *[] {
    const char *Words = std::getenv("CUDA2IR_CPU");
    Result<Settings> Parsed = parseSettings(Words ? Words : "");
    if (Parsed)
      return new Settings(*Parsed);
    print("cuda2ir: error: in CUDA2IR_CPU: " + Parsed.failure().Message + "\n");
    exitWith(Parsed.failure().Status);
  }();
  return Chosen;
}

static std::string formatReport(const Record &Run) {
  std::vector<ReportedCase> Cases;
  Diagnostics All;
  std::string Text;
  for (const auto &[Group, Messages] : Run.ByGroup) {
    Cases.push_back({program_invocation_short_name, Group, Messages});
    for (const Diagnostic &Each : Messages)
      Text += formatDiagnostic(All.emplace_back(Each));
  }
  switch (settings().Format) {
  case Settings::Json:
    return formatDiagnosticsJson(All);
  case Settings::Sarif:
    return formatSarif(Cases);
  case Settings::JUnit:
    return formatJUnit(program_invocation_short_name, Cases);
  case Settings::Text:
    break;
  }
  return Text;
}

/// Resolved once, since the program may change its working folder.
static const std::string &reportPath() {
  static const std::string &Path = *[] {
    std::string Name = settings().Output;
    for (const auto &[Key, Value] : {std::pair("%p", std::to_string(getpid())),
                                     {"%n", program_invocation_short_name}})
      for (size_t At = 0; (At = Name.find(Key, At)) != Name.npos;
           At += Value.size())
        Name.replace(At, 2, Value);
    std::error_code Ignored;
    return new std::string(std::filesystem::absolute(Name, Ignored));
  }();
  return Path;
}

/// Called after each finding too, since the program may crash later.
static void writeReport(const Record &Run) {
  if (settings().Output.empty())
    return;
  if (Status Done = writeFileAtomically(reportPath(), formatReport(Run));
      !Done) {
    print("cuda2ir: error: " + Done.failure().Message + "\n");
    exitWith(Done.failure().Status);
  }
}

static void add(const std::string &Group, Diagnostic Finding) {
  if (settings().Disabled.contains(Finding.Rule) || isSuppressed(Finding))
    return;
  if (settings().WarningsAreErrors)
    Finding.Level = Severity::Error;
  Record &Run = lasting<Record>();
  std::lock_guard Held(Run.Lock);
  ++(Finding.Level == Severity::Error ? Run.Errors : Run.Warnings);
  print(formatDiagnostic(Finding));
  Run.ByGroup[Group].push_back(std::move(Finding));
  writeReport(Run);
}

void report(const std::string &Group, Diagnostic Finding) {
  Record &Run = lasting<Record>();
  std::lock_guard Held(Run.Lock);
  const SourcePosition &At = Finding.Position;
  if (Run.Lines.emplace(Finding.Rule, At.Line ? At.File : Group, At.Line)
          .second)
    add(Group, std::move(Finding));
}

void reportCall(Rule Which, const std::string &Phrase) {
  Record &Run = lasting<Record>();
  std::lock_guard Held(Run.Lock);
  CallSite Site = CallSite::current();
  if (settings().Checks && Run.Calls.emplace(Which, Site).second)
    add(HostGroup, Site.finding(Which, currentCall() + " " + Phrase));
}

void noteKernel(const std::string &Name) {
  Record &Run = lasting<Record>();
  std::lock_guard Held(Run.Lock);
  Run.ByGroup[Name];
}

void stop(const std::string &Message) {
  Record &Run = lasting<Record>();
  std::lock_guard Held(Run.Lock);
  print("cuda2ir: error: " + Message + "\n");
  Run.ByGroup[HostGroup].push_back({Severity::Error, {}, Message});
  writeReport(Run);
  exitWith(Run.Errors ? ExitStatus::Error : ExitStatus::Inconclusive);
}

void stopUnsupported(const std::string &What) {
  stop("the program calls " + currentCall() + " " + What +
       ", which the CPU device does not support");
}

static std::string counted(unsigned Count, const std::string &Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

static void finish(int, void *) {
  Record &Run = lasting<Record>();
  // A forked child must not repeat its parent's report.
  if (Run.Process != getpid())
    return;
  std::lock_guard Held(Run.Lock);
  if (settings().Checks && !settings().Disabled.contains("leak") &&
      !deviceFailure())
    for (Diagnostic &Leak : findLeaks())
      add(HostGroup, std::move(Leak));
  writeReport(Run);
  if (Run.Errors || Run.Warnings)
    print("cuda2ir: " + counted(Run.Errors, "error") + ", " +
          counted(Run.Warnings, "warning") + "\n");
  if (Run.Errors)
    exitWith(ExitStatus::Error);
}

[[gnu::constructor]] static void begin() {
  Record &Run = lasting<Record>();
  Run.ByGroup[HostGroup];
  writeReport(Run);
}

/// A handler that is added now runs after the destructors of every library, any
/// of which may still free memory.
[[gnu::destructor]] static void end() { on_exit(finish, nullptr); }

} // namespace cuda2ir::cpu
