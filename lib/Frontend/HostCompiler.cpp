#include "Frontend/HostCompiler.h"

#include "Frontend/Cache/Layer.h"
#include "Frontend/Cache/Store.h"
#include "Frontend/Invocation.h"
#include "Options/FlagTable.h"
#include "Support/Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace cuda2ir {
namespace {

using Strings = std::vector<std::string>;

/// A compiler's answer is kept as lines that each begin with one of these.
enum LineKind : char { Macro = 'M', Folder = 'F', RefusedFlag = 'R' };

std::string findProgram(StringRef Name, ArrayRef<StringRef> Folders = {}) {
  ErrorOr<std::string> Found = sys::findProgramByName(Name, Folders);
  return Found ? *Found : "";
}

/// `-ccbin` takes a program on PATH, a path, or a folder that holds `gcc`.
std::string resolve(const std::string &Named, const CompileOptions &Options) {
  std::filesystem::path Path = absolutePath(Options, Named);
  if (sys::fs::is_directory(Path.string()))
    return Path / "gcc";
  return is_contained(Named, '/') ? Path.string() : findProgram(Named);
}

/// In nvcc's order, since a later flag overrides an earlier one.
Strings flagsOf(const CompileOptions &Options) {
  Strings Flags = {"-std=" + Options.Standard};
  for (const Strings *Given : {&Options.HostFlags, &Options.ClangFlags})
    copy_if(*Given, std::back_inserter(Flags), mayChangePreprocessing);
  if (Options.HostOptLevel)
    Flags.push_back("-O" + std::to_string(Options.HostOptLevel));
  return Flags;
}

/// Reads the output of `-dM -E -v`. Empty if it has no macros or no folders.
std::string summarize(StringRef Output, const CompileOptions &Options) {
  std::string Folders;
  Strings Macros;
  bool IsInList = false;
  for (StringRef Line : split(Output, '\n')) {
    if (Line.consume_front("#define ")) {
      auto [Name, Value] = Line.split(' ');
      Macros.push_back(char(Macro) + Name.str() + "=" + Value.str() + "\n");
    } else if (IsInList && Line.consume_front(" ")) {
      Folders +=
          char(Folder) + absolutePath(Options, Line.str()).string() + "\n";
    } else {
      IsInList = Line.starts_with("#include <...>");
    }
  }
  llvm::sort(Macros);
  return Folders.empty() || Macros.empty() ? "" : Folders + join(Macros, "");
}

std::string run(const std::string &Compiler, const Strings &Flags,
                const CompileOptions &Options) {
  Strings Command = {Compiler, "-x", "c++", "-E", "-dM", "-v"};
  append_range(Command, Flags);
  Command.push_back("/dev/null");
  // Clang's driver reads the variables for include folders by itself.
  Result<ProcessOutput> Ran =
      runProcess(Command, Options.WorkingDirectory,
                 {"LC_ALL=C", "CPATH=", "CPLUS_INCLUDE_PATH="});
  return Ran && Ran->ExitCode == 0 ? summarize(Ran->Text, Options) : "";
}

/// Drops the flags that the compiler refuses; they may be meant for another.
std::string runWithAcceptedFlags(const std::string &Compiler,
                                 const Strings &Flags,
                                 const CompileOptions &Options) {
  std::string Answer = run(Compiler, Flags, Options);
  if (!Answer.empty() || Flags.size() == 1)
    return Answer;
  Strings Accepted = {Flags[0]};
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

std::string keyOf(const std::string &Compiler, const Strings &Flags,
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
    if (Flag.starts_with("--"))
      Key += absolutePath(Options, ".");
  }
  return Key;
}

/// When a wrapper hides an upgrade, the only sign is that old folders are gone.
bool isCurrent(StringRef Answer) {
  return all_of(split(Answer, '\n'), [](StringRef Line) {
    return !Line.starts_with(Folder) || sys::fs::exists(Line.drop_front());
  });
}

std::string answerOf(const std::string &Compiler,
                     const CompileOptions &Options) {
  if (Compiler.empty())
    return "";
  Strings Flags = flagsOf(Options);
  std::optional<CacheStore> Store =
      Options.UseCache ? CacheStore::open(CacheStore::HostCompilerAnswers)
                       : std::nullopt;
  if (!Store)
    return runWithAcceptedFlags(Compiler, Flags, Options);
  std::string Key = keyOf(Compiler, Flags, Options);
  if (std::optional<StoredEntry> Entry = Store->read(Key);
      Entry && isCurrent(Entry->Bytes))
    return std::string(Entry->Bytes);
  std::string Answer = runWithAcceptedFlags(Compiler, Flags, Options);
  if (!Answer.empty() && Store->isWritable())
    Store->write(Key, Answer);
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
