#include "Options/Flags.h"

#include "Options/ArchitectureFlags.h"
#include "Options/FlagTable.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr size_t MaxOptionsFileBytes = 4 << 20;

struct Match {
  const Flag *Entry = nullptr;
  std::optional<StringRef> Value;
};

/// A whole spelling wins over a glued value, so `-lineinfo` is no library.
Match matchFlag(StringRef Word) {
  auto [Name, Attached] = Word.split('=');
  Match Glued;
  for (const Flag &Entry : flagTable())
    for (StringRef Spelling : split(Entry.Spellings, ' ')) {
      bool Glues = Spelling.consume_back("*");
      if (Word == Spelling)
        return {&Entry};
      if (Name == Spelling && Entry.Shape != FlagShape::Switch)
        return {&Entry, Attached};
      // `-t4` is a number of threads, and Clang's `-target` is not.
      if (Glues && Word.starts_with(Spelling) &&
          (Spelling != "-t" || isDigit(Word[2])))
        Glued = {&Entry, Word.drop_front(Spelling.size())};
    }
  return Glued;
}

/// The warnings that nvcc gives only when a flag such as `-Wreorder` asks.
bool isOptionalWarning(StringRef Kind) {
  return is_contained<StringRef>({"reorder", "default-stream-launch",
                                  "missing-launch-bounds",
                                  "ext-lambda-captures-this"},
                                 Kind);
}

bool isWarningKind(StringRef Kind) {
  return isOptionalWarning(Kind) ||
         is_contained<StringRef>({"all-warnings", "cross-execution-space-call",
                                  "deprecated-declarations"},
                                 Kind);
}

bool asksToForward(StringRef Word) {
  return Word.starts_with("-") &&
         is_contained<StringRef>(
             {"forward-unknown-to-host-compiler", "forward-unknown-opts"},
             Word.ltrim('-'));
}

class FlagParser {
public:
  explicit FlagParser(CompileOptions &Options)
      : Options(Options), Includes(Options.IncludeDirs.size()),
        SystemIncludes(Options.SystemIncludeDirs.size()),
        PreIncludes(Options.PreIncludes.size()), Macros(Options.Macros.size()) {
  }

  /// Returns the words that are no compiler flags.
  Result<std::vector<std::string>> read(ArrayRef<std::string> Words,
                                        FlagOrigin From) {
    Origin = From;
    PastDashes = false;
    prepend(Words);
    while (!Pending.empty())
      CUDA2IR_TRY(take(next()));
    return std::exchange(Rest, {});
  }

  /// Like nvcc, puts what `-Xcompiler` gave before the flags of the same kind.
  Status finish() {
    CompileOptions Host;
    CUDA2IR_TRY(applyHostFlags(Host, HostWords));
    auto Merge = [&](auto Member, size_t At) {
      auto &List = Options.*Member;
      List.insert(List.begin() + At, (Host.*Member).begin(),
                  (Host.*Member).end());
    };
    Merge(&CompileOptions::IncludeDirs, Includes);
    Merge(&CompileOptions::SystemIncludeDirs, SystemIncludes);
    Merge(&CompileOptions::PreIncludes, PreIncludes);
    Merge(&CompileOptions::Macros, Macros);
    append_range(Options.PrefixMaps, Host.PrefixMaps);
    for (StringRef Word : Host.HostFlags)
      // nvcc's own -std decides how the source is parsed, if there is one.
      if (Word.starts_with("-std=") &&
          (!HasStandard || Word.split("++").second ==
                               StringRef(Options.Standard).split("++").second))
        CUDA2IR_TRY(takeCompilerFlags({Word.str()}, Options));
      else
        Options.HostFlags.push_back(Word.str());
    return success();
  }

private:
  void prepend(ArrayRef<std::string> Words) {
    Pending.insert(Pending.begin(), Words.begin(), Words.end());
    Options.ForwardsUnknownFlags |= any_of(Words, asksToForward);
  }

  std::string next() {
    std::string Word = std::move(Pending.front());
    Pending.pop_front();
    return Word;
  }

  Result<std::string> valueOf(StringRef Word,
                              std::optional<StringRef> Attached) {
    if (Attached)
      return Attached->str();
    if (Pending.empty())
      return usageError("'" + Word.str() + "' needs a value");
    return next();
  }

  Status take(const std::string &Text) {
    StringRef Word = Text;
    auto [Name, Attached] = Word.split('=');
    if (Word == "--") {
      PastDashes = true;
      return success();
    }
    std::optional<StringRef> Value;
    if (Name != Word)
      Value = Attached;
    if (Name == "-optf" || Name == "--options-file") {
      CUDA2IR_TRY_VALUE(Files, valueOf(Word, Value));
      std::vector<std::string> Paths = splitList(Files);
      for (const std::string &Path : reverse(Paths))
        CUDA2IR_TRY(readOptionsFile(Path));
      return success();
    }
    if (Name == "-Xcompiler" || Name == "--compiler-options") {
      CUDA2IR_TRY_VALUE(List, valueOf(Word, Value));
      for (StringRef Part : splitList(StringRef(List).trim('"')))
        append_range(HostWords, splitWords(Part.trim('"')));
      return success();
    }
    if (Name == "-Werror" || Name == "--Werror") {
      takeWerror(Value);
      return success();
    }
    if (Word == "--library" && Origin == FlagOrigin::Cuda2ir &&
        !isLibraryNameNext()) {
      Options.Library = true;
      return success();
    }
    // nvcc's `--run` builds a program, and ours is an option of `inspect`.
    if (Word == "--run" && Origin == FlagOrigin::Cuda2ir && !Rest.empty() &&
        Rest.front() == "inspect") {
      Rest.push_back(Text);
      return success();
    }
    if (takeWarning(Word))
      return success();

    bool Forwards = Options.ForwardsUnknownFlags && !PastDashes;
    // These two are Clang's flags for device code, but not nvcc's.
    bool IsClangs = Name == "-ffast-math" || Name == "-ffp-contract";
    if (Match Found = Word.starts_with("-") ? matchFlag(Word) : Match();
        Found.Entry && !(Forwards && IsClangs))
      return Origin != FlagOrigin::Cuda2ir && isLevel(Found)
                 ? takeHostLevel(Word, Found)
                 : apply(Word, Found);
    if (PastDashes)
      Options.ClangFlags.push_back(Text);
    else if (Forwards && isForwarded(Word))
      HostWords.push_back(Text);
    else if (!applyBareHostFlag(Options, Word))
      Rest.push_back(Text);
    return success();
  }

  /// Our `--library` stands alone, and nvcc's takes a name, as `-l` does.
  bool isLibraryNameNext() const {
    if (Pending.empty() || Pending.front().starts_with('-'))
      return false;
    std::filesystem::path Next = Pending.front();
    std::error_code Ignored;
    return !std::filesystem::is_regular_file(Next, Ignored) &&
           Next.extension().string().find_first_not_of(".0123456789") ==
               std::string::npos;
  }

  /// Unlike nvcc's, our `-Werror` may stand alone.
  void takeWerror(std::optional<StringRef> Attached) {
    std::string Kinds = Attached.value_or("all-warnings").str();
    if (!Attached && !Pending.empty() &&
        isWarningKind(StringRef(Pending.front()).split(',').first))
      Kinds = next();
    for (StringRef Kind : split(Kinds, ',')) {
      if (Kind == "all-warnings")
        Options.WarningsAsErrors = true;
      else if (isWarningKind(Kind))
        Options.Errors.push_back(Kind.str());
      if (isOptionalWarning(Kind))
        Options.Enabled.push_back(Kind.str());
    }
  }

  bool takeWarning(StringRef Word) {
    if (!Word.consume_front("-W") && !Word.consume_front("--W"))
      return false;
    if (isOptionalWarning(Word))
      Options.Enabled.push_back(Word.str());
    else if (Word == "no-deprecated-declarations")
      Options.Disabled.push_back("deprecated-declarations");
    else
      return false;
    return true;
  }

  static bool isLevel(Match Found) {
    return Found.Entry->Spellings.starts_with("-O* ");
  }

  Status takeHostLevel(StringRef Word, Match Found) {
    CUDA2IR_TRY_VALUE(Level, valueOf(Word, Found.Value));
    // Clang's command lines have -Os and its kin too.
    if (!to_integer(Level, Options.HostOptLevel, 10))
      HostWords.push_back("-O" + Level);
    Options.HostOptLevel = std::min(Options.HostOptLevel, 3u);
    return success();
  }

  Status apply(StringRef Word, Match Found) {
    std::vector<std::string> Values(1);
    if (Found.Entry->Shape != FlagShape::Switch) {
      CUDA2IR_TRY_VALUE(Value, valueOf(Word, Found.Value));
      Values = Found.Entry->Shape == FlagShape::List ? splitList(Value)
                                                     : std::vector{Value};
    }
    if (Origin == FlagOrigin::DropIn && Found.Entry->IsLeftToNvcc)
      return success();
    if (!Found.Entry->Apply) {
      if (Origin != FlagOrigin::Nvcc)
        Options.IneffectiveFlags.push_back("'" + Word.str() +
                                           "' has no effect in cuda2ir");
      return success();
    }
    HasStandard |= Found.Entry->Spellings.starts_with("-std ");
    for (const std::string &Value : Values)
      if (Status Applied = Found.Entry->Apply(Options, Value); !Applied)
        return usageError("'" + Word.str() + "': " + Applied.failure().Message);
    return success();
  }

  Status readOptionsFile(const std::string &Path) {
    auto File = std::filesystem::path(Options.WorkingDirectory) / Path;
    noteInput(File);
    CUDA2IR_TRY_VALUE(Text, readText(File, MaxOptionsFileBytes));
    if (++FilesRead > 100 ||
        (BytesRead += Text.size()) > 2 * MaxOptionsFileBytes)
      return usageError("options files include each other without end, or are "
                        "too long together, at '" +
                        Path + "'");
    prepend(splitWords(Text));
    return success();
  }

  std::deque<std::string> Pending;
  std::vector<std::string> Rest, HostWords;
  CompileOptions &Options;
  /// How many of each the options held before this command line.
  size_t Includes, SystemIncludes, PreIncludes, Macros;
  FlagOrigin Origin = FlagOrigin::Cuda2ir;
  bool PastDashes = false, HasStandard = false;
  unsigned FilesRead = 0;
  size_t BytesRead = 0;
};

/// Returns whether the variable has an `-arch`.
Result<bool> readVariable(FlagParser &Parser, CompileOptions &Options,
                          const std::string &Name) {
  std::string Before = std::exchange(Options.LastArchFlag, "");
  Result<std::vector<std::string>> Rest =
      Parser.read(splitWords(std::getenv(Name.c_str())), FlagOrigin::Nvcc);
  if (!Rest)
    return usageError("in $" + Name + ", " + Rest.failure().Message);
  if (!Rest->empty())
    return usageError("in $" + Name + ", unknown flag '" + Rest->front() + "'");
  bool HasArch = !Options.LastArchFlag.empty();
  if (!HasArch)
    Options.LastArchFlag = Before;
  return HasArch;
}

} // namespace

Result<std::vector<std::string>>
takeCompilerFlags(std::vector<std::string> Words, CompileOptions &Options) {
  FlagParser Parser(Options);
  CUDA2IR_TRY_VALUE(Rest, Parser.read(Words, FlagOrigin::Cuda2ir));
  CUDA2IR_TRY(Parser.finish());
  return std::move(Rest);
}

Result<std::vector<std::string>>
takeCommandFlags(std::vector<std::string> Words, CompileOptions &Options,
                 FlagOrigin Origin) {
  FlagParser Parser(Options);
  CUDA2IR_TRY_VALUE(ArchBefore,
                    readVariable(Parser, Options, "NVCC_PREPEND_FLAGS"));
  CUDA2IR_TRY_VALUE(Rest, Parser.read(Words, Origin));
  CUDA2IR_TRY_VALUE(ArchAfter,
                    readVariable(Parser, Options, "NVCC_APPEND_FLAGS"));
  CUDA2IR_TRY(Parser.finish());
  if (Origin != FlagOrigin::Cuda2ir || ArchBefore || ArchAfter)
    keepLastArchFlag(Options);
  return std::move(Rest);
}

} // namespace cuda2ir
