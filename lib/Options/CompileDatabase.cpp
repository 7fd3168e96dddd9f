#include "Options/CompileDatabase.h"

#include "Options/ArchitectureFlags.h"
#include "Options/FlagTable.h"
#include "Options/Flags.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

using Words = std::vector<std::string>;

/// One entry. Clang's JSONCompilationDatabase is not used: it refuses an entry
/// with a key that it does not know, and prints syntax errors itself, where we
/// must return them.
struct Command {
  std::string Directory, File;
  Words Arguments;
};

bool fromJSON(const json::Value &Value, Command &Out, json::Path Where) {
  json::ObjectMapper Entry(Value, Where);
  if (!Entry || !Entry.map("directory", Out.Directory) ||
      !Entry.map("file", Out.File))
    return false;
  if (Value.getAsObject()->get("arguments"))
    return Entry.map("arguments", Out.Arguments);
  std::string Line;
  if (!Entry.map("command", Line))
    return false;
  Out.Arguments = splitWords(Line);
  return true;
}

/// Launchers such as ccache come first. Bear also records the programs that
/// nvcc itself starts, which are none of these.
bool isCudaCompiler(StringRef Word) {
  StringRef Name = sys::path::filename(Word);
  return Name.starts_with("nvcc") || Name.contains("clang");
}

bool compilesCuda(ArrayRef<std::string> Flags, StringRef File) {
  bool IsCuda = File.ends_with(".cu");
  for (size_t I = 0; I < Flags.size(); ++I) {
    StringRef Flag = Flags[I];
    if (is_contained<StringRef>(
            {"-E", "-M", "-MM", "-cc1", "-dlink", "--device-link"}, Flag))
      return false;
    if (Flag.consume_front("-x") || Flag.consume_front("--x"))
      IsCuda = (Flag.empty() && I + 1 < Flags.size() ? StringRef(Flags[I + 1])
                                                     : Flag.ltrim('='))
                   .starts_with("cu");
  }
  return IsCuda;
}

/// Leaves out what only says how to package the result or build the host's
/// side, and spells the rest as our own command line takes it.
Words deviceFlags(ArrayRef<std::string> Flags, Words &Unknown) {
  Words Kept;
  for (size_t I = 0; I < Flags.size(); ++I) {
    StringRef Flag = Flags[I];
    bool HasNext = I + 1 < Flags.size();
    if (Flag == "&&" || Flag == ";")
      break;
    if (Flag == "-Xarch_host")
      ++I;
    else if ((Flag == "-Xclang" || Flag == "-mllvm") && HasNext)
      Unknown.push_back(Flag.str() + " " + Flags[++I]);
    else if (Flag.consume_front("@"))
      Kept.push_back("--options-file=" + Flag.str());
    else if (HasNext && is_contained<StringRef>(
                            {"-Xcompiler", "--compiler-options"}, Flag))
      Kept.push_back("-Xcompiler=" + Flags[++I]);
    else if (!is_contained<StringRef>({"--", "-Xarch_device", "-fatbin",
                                       "--fatbin", "-optix-ir", "--optix-ir",
                                       "-ltoir", "--ltoir"},
                                      Flag))
      Kept.push_back(Flag.str());
  }
  return Kept;
}

/// -fPIC and -fPIE. Two entries that differ only in these are checked once.
bool isAboutLinking(StringRef Flag) {
  return Flag.starts_with_insensitive("-fpi");
}

/// Puts back what our own command line set, which wins over the entry's flags.
void restoreGiven(CompileOptions &Options, const CompileOptions &Given) {
  Options.OptLevel = Given.OptLevel;
  Options.Emit = Given.Emit;
  Options.Output = Given.Output;
  Options.OutputDirectory = Given.OutputDirectory;
  Options.Dependencies = Given.Dependencies;
  Options.NoWarnings = Given.NoWarnings;
  Options.WarningsAsErrors = Given.WarningsAsErrors;
  Options.ShowPtxasMessages = Given.ShowPtxasMessages;
  Options.Enabled = Given.Enabled;
  Options.Errors = Given.Errors;
  append_range(Options.Macros, Given.Macros);
  if (Given.Standard != CompileOptions().Standard)
    Options.Standard = Given.Standard;
  if (!Given.ToolkitPath.empty())
    Options.ToolkitPath = Given.ToolkitPath;
  if (!Given.Architectures.empty() || Given.NativeArchitecture ||
      Given.AllArchitectures) {
    Options.Architectures = Given.Architectures;
    Options.NativeArchitecture = Given.NativeArchitecture;
    Options.AllArchitectures = Given.AllArchitectures;
    Options.LastArchFlag = Given.LastArchFlag;
    Options.Generated = Given.Generated;
    Options.CodeFlags = Given.CodeFlags;
  }
  for (auto Mode : {&MathOptions::Ftz, &MathOptions::PreciseDivision,
                    &MathOptions::PreciseSqrt, &MathOptions::Fmad})
    if ((Given.Math.*Mode).has_value())
      Options.Math.*Mode = Given.Math.*Mode;
}

DatabaseEntry readEntry(const fs::path &Directory, const std::string &File,
                        ArrayRef<std::string> Line,
                        const CompileOptions &Given) {
  DatabaseEntry Entry{File, Given, Line[0]};
  Entry.Options.WorkingDirectory = Directory;
  Result<Words> Rest =
      takeCommandFlags(deviceFlags(Line.drop_front(), Entry.Unknown),
                       Entry.Options, FlagOrigin::Nvcc);
  restoreGiven(Entry.Options, Given);
  if (!Rest)
    Entry.Problem =
        inputError("in its compile command, " + Rest.failure().Message);
  else
    copy_if(*Rest, std::back_inserter(Entry.Unknown),
            [](StringRef Word) { return Word.starts_with("-"); });
  return Entry;
}

} // namespace

Result<std::vector<DatabaseEntry>> readCompileDatabase(const std::string &Path,
                                                       CompileOptions Given) {
  std::error_code Ignored;
  fs::path File = fs::absolute(Path, Ignored);
  if (fs::is_directory(File, Ignored))
    File /= "compile_commands.json";
  noteInput(File);
  CUDA2IR_TRY_VALUE(Text, readText(File));
  return parseCompileDatabase(Text, File, std::move(Given));
}

Result<std::vector<DatabaseEntry>> parseCompileDatabase(std::string_view Text,
                                                        const std::string &Path,
                                                        CompileOptions Given) {
  std::error_code Ignored;
  fs::path File = Path;
  if (!checkJsonDepth(Text))
    return inputError("'" + Path +
                      "' is no compilation database: it nests too deeply");
  Expected<std::vector<Command>> Commands =
      json::parse<std::vector<Command>>(Text, "entries");
  if (!Commands)
    return inputError("'" + File.string() + "' is no compilation database: " +
                      toString(Commands.takeError()));

  // Our own relative paths must not start at each entry's working folder.
  for (auto *Paths :
       {&Given.IncludeDirs, &Given.SystemIncludeDirs, &Given.PreIncludes})
    for (std::string &Relative : *Paths)
      if (fs::exists(Relative, Ignored))
        Relative = fs::absolute(Relative, Ignored);

  std::vector<DatabaseEntry> Entries;
  std::set<Words> Seen;
  for (const Command &Each : *Commands) {
    ArrayRef<std::string> Line =
        ArrayRef(Each.Arguments).drop_until(isCudaCompiler);
    if (Line.empty() || !compilesCuda(Line, Each.File))
      continue;
    fs::path Directory = File.parent_path() / Each.Directory;
    DatabaseEntry Entry = readEntry(
        Directory, (Directory / Each.File).lexically_normal(), Line, Given);
    // Several targets often compile one file in one way.
    CompileOptions Compared = Entry.Options;
    erase_if(Compared.HostFlags, isAboutLinking);
    Words Meaning = nvccFlags(Compared, {});
    Meaning.push_back(Entry.File);
    for (Architecture Arch : Entry.Options.Architectures) {
      Meaning.push_back(Arch.name());
      for (Architecture Real : realArchitectures(Entry.Options, Arch))
        if (Real != Arch)
          Meaning.push_back("code=" + Real.name());
    }
    append_range(Meaning, Entry.Options.PtxasFlags);
    if (Entry.Problem || Seen.insert(Meaning).second)
      Entries.push_back(std::move(Entry));
  }
  return Entries;
}

} // namespace cuda2ir
