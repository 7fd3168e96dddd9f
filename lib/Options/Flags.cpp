#include "Options/Flags.h"

#include "Core/InputFiles.h"
#include "Core/Text.h"
#include "Options/FlagTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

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
      if (Glues && Word.starts_with(Spelling))
        Glued = {&Entry, Word.drop_front(Spelling.size())};
    }
  return Glued;
}

bool isWarningKind(StringRef Word) {
  return is_contained<StringRef>(
      {"all-warnings", "cross-execution-space-call", "reorder",
       "default-stream-launch", "missing-launch-bounds",
       "ext-lambda-captures-this", "deprecated-declarations"},
      Word.split(',').first);
}

class FlagParser {
public:
  FlagParser(std::vector<std::string> Words, CompileOptions &Options)
      : Pending(Words.begin(), Words.end()), Options(Options) {}

  Result<std::vector<std::string>> run() {
    while (!Pending.empty())
      CUDA2IR_TRY(take(next()));
    return std::move(Rest);
  }

private:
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
    if (Name == "-optf" || Name == "--options-file") {
      CUDA2IR_TRY_VALUE(
          Files,
          valueOf(Word, Name == Word ? std::nullopt : std::optional(Attached)));
      std::vector<std::string> Paths = splitList(Files);
      for (const std::string &Path : reverse(Paths))
        CUDA2IR_TRY(readOptionsFile(Path));
      return success();
    }
    if (Name == "-Werror" || Name == "--Werror") {
      // The kinds name warnings of nvcc's own, which are not ours.
      if (Name == Word && !Pending.empty() && isWarningKind(Pending.front()))
        return take("-Werror=" + next());
      Options.WarningsAsErrors |=
          Name == Word || Attached.contains("all-warnings");
      return success();
    }
    if (Match Found = Word.starts_with("-") ? matchFlag(Word) : Match();
        Found.Entry)
      return apply(Word, Found);
    if (PastDashes)
      Options.ClangFlags.push_back(Text);
    else if (!applyHostFlag(Options, Word))
      Rest.push_back(Text);
    return success();
  }

  Status apply(StringRef Word, Match Found) {
    std::vector<std::string> Values(1);
    if (Found.Entry->Shape != FlagShape::Switch) {
      CUDA2IR_TRY_VALUE(Value, valueOf(Word, Found.Value));
      Values = Found.Entry->Shape == FlagShape::List ? splitList(Value)
                                                     : std::vector{Value};
    }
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
    BumpPtrAllocator Allocator;
    StringSaver Saver(Allocator);
    SmallVector<const char *> Words;
    cl::TokenizeGNUCommandLine(Text, Saver, Words);
    Pending.insert(Pending.begin(), Words.begin(), Words.end());
    return success();
  }

  std::deque<std::string> Pending;
  std::vector<std::string> Rest;
  CompileOptions &Options;
  bool PastDashes = false;
  unsigned FilesRead = 0;
  size_t BytesRead = 0;
};

/// nvcc splits a value at its commas.
std::string escapeCommas(StringRef Value) {
  return join(split(Value, ','), "\\,");
}

/// nvcc takes one level of backslashes off a macro, and then gives it to a
/// shell between double quotes, having escaped only the quotes in it.
std::string escapeMacro(StringRef Macro) {
  bool HasStrayQuote = Macro.count('"') % 2;
  std::string Escaped;
  for (char C : Macro) {
    if (C == '\\')
      Escaped += R"(\\\)";
    else if (C == '$' || C == '`')
      Escaped += R"(\\)";
    else if (C == ',' || (C == '"' && HasStrayQuote))
      Escaped += '\\';
    Escaped += C;
  }
  return Escaped;
}

} // namespace

Status checkForNvccShell(const CompileOptions &Options,
                         std::vector<std::string> Paths) {
  auto Refuse = [](StringRef Text, char Letter) {
    return unavailable("nvcc would let a shell interpret the " +
                       std::string(1, Letter) + " in '" + Text.str() + "'");
  };
  for (const auto *More :
       {&Options.IncludeDirs, &Options.SystemIncludeDirs, &Options.PreIncludes})
    append_range(Paths, *More);
  Paths.push_back(Options.HostCompiler);
  for (StringRef Path : Paths)
    if (size_t At = Path.find_first_of("$`\"\\"); At != Path.npos)
      return Refuse(Path, Path[At]);
  // These it does not even quote.
  std::vector<std::string> Bare = Options.HostFlags;
  Bare.push_back(std::filesystem::path(Options.HostCompiler).filename());
  for (StringRef Word : Bare)
    if (size_t At = Word.find_first_of("$`\"\\'|&;<>()*?[ \t\n");
        At != Word.npos)
      return Refuse(Word, Word[At]);
  return success();
}

Result<std::vector<std::string>>
takeCompilerFlags(std::vector<std::string> Words, CompileOptions &Options) {
  return FlagParser(std::move(Words), Options).run();
}

std::vector<std::string> nvccFlags(const CompileOptions &Options,
                                   Architecture Arch) {
  std::vector<std::string> Flags = {"-arch=" + Arch.name(),
                                    "-std=" + Options.Standard};
  auto Each = [&](StringRef Prefix, ArrayRef<std::string> Values) {
    for (const std::string &Value : Values)
      Flags.push_back(Prefix.str() + escapeCommas(Value));
  };
  auto When = [&](bool Condition, std::string Flag) {
    if (Condition)
      Flags.push_back(std::move(Flag));
  };
  auto Setting = [&](std::optional<bool> Value, const std::string &Flag) {
    When(Value.has_value(), Flag + (Value == true ? "=true" : "=false"));
  };
  Each("-I", Options.IncludeDirs);
  Each("-isystem=", Options.SystemIncludeDirs);
  Each("-include=", Options.PreIncludes);
  append_range(Flags, map_range(Options.Macros, escapeMacro));
  Each("-Xcompiler=", Options.HostFlags);
  When(!Options.HostCompiler.empty(), "-ccbin=" + Options.HostCompiler);
  When(Options.ExtendedLambdas, "--extended-lambda");
  When(Options.RelaxedConstexpr, "--expt-relaxed-constexpr");
  When(Options.PerThreadStream, "--default-stream=per-thread");
  When(Options.DeviceDebug, "-G");
  When(Options.DeviceDebug && Options.OptimizeDebug, "-dopt=on");
  When(Options.Relocatable, "-rdc=true");
  When(Options.Restrict, "--restrict");
  When(Options.Math.Fast, "--use_fast_math");
  Setting(Options.Math.Ftz, "--ftz");
  Setting(Options.Math.PreciseDivision, "--prec-div");
  Setting(Options.Math.PreciseSqrt, "--prec-sqrt");
  Setting(Options.Math.Fmad, "--fmad");
  return Flags;
}

} // namespace cuda2ir
