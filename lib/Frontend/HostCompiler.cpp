#include "Frontend/HostCompiler.h"

#include "Frontend/Cache/Layer.h"
#include "Frontend/Cache/Store.h"
#include "Options/HostFlags.h"
#include "Support/Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

using Words = std::vector<std::string>;

/// A compiler's answer is kept as lines that each begin with one of these.
enum LineKind : char { Macro = 'M', Folder = 'F', RefusedFlag = 'R' };

std::string findProgram(StringRef Name, ArrayRef<StringRef> Folders = {}) {
  ErrorOr<std::string> Found = sys::findProgramByName(Name, Folders);
  return Found ? *Found : "";
}

/// `-ccbin` takes a program on PATH, a path, or a folder that holds `gcc`.
std::string resolve(const std::string &Named, const CompileOptions &Options) {
  std::error_code Ignored;
  fs::path Path =
      fs::absolute(fs::path(Options.WorkingDirectory) / Named, Ignored);
  if (fs::is_directory(Path, Ignored))
    return Path / "gcc";
  return is_contained(Named, '/') ? Path.string() : findProgram(Named);
}

/// In nvcc's order, since a later flag overrides an earlier one.
Words flagsOf(const CompileOptions &Options) {
  Words Flags = {"-std=" + Options.Standard};
  for (const Words *Given : {&Options.HostFlags, &Options.ClangFlags})
    copy_if(*Given, std::back_inserter(Flags), mayChangePreprocessing);
  if (Options.HostOptLevel)
    Flags.push_back("-O" + std::to_string(Options.HostOptLevel));
  return Flags;
}

/// Reads the output of `-dM -E -v`. Empty if it has no macros or no folders.
std::string summarize(StringRef Output, const fs::path &WorkingDirectory) {
  std::string Folders;
  Words Macros;
  bool IsInList = false;
  for (StringRef Line : split(Output, '\n')) {
    if (Line.consume_front("#define ")) {
      auto [Name, Value] = Line.split(' ');
      Macros.push_back(char(Macro) + Name.str() + "=" + Value.str() + "\n");
    } else if (IsInList && Line.consume_front(" ")) {
      std::error_code Ignored;
      fs::path Path = fs::absolute(WorkingDirectory / Line.str(), Ignored);
      Folders += char(Folder) + Path.string() + "\n";
    } else {
      IsInList = Line.starts_with("#include <...>");
    }
  }
  llvm::sort(Macros);
  return Folders.empty() || Macros.empty() ? "" : Folders + join(Macros, "");
}

std::string run(const std::string &Compiler, const Words &Flags,
                const CompileOptions &Options) {
  Words Command = {Compiler, "-x", "c++", "-E", "-dM", "-v"};
  append_range(Command, Flags);
  Command.push_back("/dev/null");
  // Clang's driver reads the variables for include folders by itself.
  Result<ProcessOutput> Ran =
      runProcess(Command, Options.WorkingDirectory,
                 {"LC_ALL=C", "CPATH=", "CPLUS_INCLUDE_PATH="});
  return Ran && Ran->ExitCode == 0
             ? summarize(Ran->Text, Options.WorkingDirectory)
             : "";
}

/// A build's flags may be meant for another compiler than this machine has.
std::string runWithAcceptedFlags(const std::string &Compiler,
                                 const Words &Flags,
                                 const CompileOptions &Options) {
  std::string Answer = run(Compiler, Flags, Options);
  if (!Answer.empty() || Flags.size() == 1)
    return Answer;
  Words Accepted = {Flags[0]};
  Answer = run(Compiler, Accepted, Options);
  if (Answer.empty())
    return "";
  std::string Refused;
  for (const std::string &Flag : drop_begin(Flags)) {
    Accepted.push_back(Flag);
    if (std::string Next = run(Compiler, Accepted, Options); !Next.empty()) {
      Answer = std::move(Next);
    } else {
      Refused += char(RefusedFlag) + Flag + "\n";
      Accepted.pop_back();
    }
  }
  return Answer + Refused;
}

std::string keyOf(const std::string &Compiler, const Words &Flags,
                  const CompileOptions &Options) {
  std::string Key = Compiler + '\0' + fingerprint(Compiler, false) +
                    fingerprint("/proc/self/exe", false);
  // The program may be a wrapper, such as ccache, that looks for the real one.
  for (const char *Name : {"PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH"})
    Key += '\0' + StringRef(std::getenv(Name)).str();
  for (StringRef Flag : Flags) {
    Key += '\0' + Flag.str();
    if (Flag.ends_with("=native"))
      Key += sys::getHostCPUName();
    if (std::error_code Ignored; Flag.starts_with("--"))
      Key += fs::absolute(fs::path(Options.WorkingDirectory) / ".", Ignored);
  }
  return Key;
}

/// An upgrade behind a wrapper shows only in that the old folders are gone.
bool isCurrent(StringRef Answer) {
  return all_of(split(Answer, '\n'), [](StringRef Line) {
    return !Line.starts_with(Folder) || sys::fs::exists(Line.drop_front());
  });
}

std::string answerOf(const std::string &Compiler,
                     const CompileOptions &Options) {
  if (Compiler.empty())
    return "";
  Words Flags = flagsOf(Options);
  std::optional<CacheStore> Store =
      Options.UseCache ? CacheStore::open() : std::nullopt;
  if (!Store)
    return runWithAcceptedFlags(Compiler, Flags, Options);
  CacheStore Notes = Store->notes();
  std::string Key = keyOf(Compiler, Flags, Options);
  if (std::optional<StoredEntry> Entry = Notes.read(Key);
      Entry && isCurrent(Entry->Bytes))
    return std::string(Entry->Bytes);
  std::string Answer = runWithAcceptedFlags(Compiler, Flags, Options);
  if (!Answer.empty() && Notes.isWritable())
    Notes.write(Key, Answer);
  return Answer;
}

} // namespace

std::string defaultHostCompiler(const Toolkit &Kit) {
  std::string Found = findProgram("gcc");
  for (const char *Name :
       {"x86_64-conda-linux-gnu-g++", "aarch64-conda-linux-gnu-g++"})
    if (Found.empty())
      Found = findProgram(Name, {Kit.Root + "/bin"});
  return Found;
}

std::shared_ptr<const HostEnvironment>
askHostCompiler(const CompileOptions &Options, const Toolkit &Kit,
                Diagnostics &Messages) {
  TimeTraceScope Timed("Host compiler");
  auto Note = [&](const std::string &Text) {
    if (!Options.NoWarnings)
      Messages.push_back({Severity::Note, {}, Text});
  };
  std::string Named = Options.HostCompiler.empty()
                          ? StringRef(std::getenv("NVCC_CCBIN")).str()
                          : Options.HostCompiler;
  std::string Answer;
  if (!Named.empty()) {
    Answer = answerOf(resolve(Named, Options), Options);
    if (Answer.empty())
      Note("the host compiler '" + Named +
           "' does not run, so device code sees the default one's macros");
  }
  if (Answer.empty())
    Answer = answerOf(defaultHostCompiler(Kit), Options);
  if (Answer.empty())
    return nullptr;

  auto Host = std::make_shared<HostEnvironment>();
  for (StringRef Line : split(StringRef(Answer).drop_back(), '\n')) {
    std::string Text = Line.drop_front().str();
    if (Line.starts_with(Macro))
      Host->Macros.push_back(std::move(Text));
    else if (Line.starts_with(Folder))
      Host->SystemFolders.push_back(std::move(Text));
    else if (!is_contained(Options.ClangFlags, Text) &&
             !is_contained(Options.LanguageFlags, Text))
      Note("the host compiler refuses '" + Text +
           "', so device code sees none of that flag's macros");
  }
  return Host;
}

} // namespace cuda2ir
