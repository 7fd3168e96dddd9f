#include "Options/Flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace llvm;

namespace cuda2ir {
namespace {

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
  // nvcc does not even quote these.
  std::vector<std::string> Bare = Options.HostFlags;
  Bare.push_back(std::filesystem::path(Options.HostCompiler).filename());
  for (StringRef Word : Bare)
    if (size_t At = Word.find_first_of("$`\"\\'|&;<>()*?[ \t\n");
        At != Word.npos)
      return Refuse(Word, Word[At]);
  return success();
}

std::vector<std::string> nvccFlags(const CompileOptions &Options,
                                   Architecture Arch) {
  StringRef Year = StringRef(Options.Standard).split("++").second;
  std::vector<std::string> Flags = {"-arch=" + Arch.name(),
                                    "-std=c++" + Year.str()};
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
  When(Options.Standard.starts_with("gnu"),
       "-Xcompiler=-std=" + Options.Standard);
  Each("-Xcompiler=", Options.HostFlags);
  When(Options.HostOptLevel, "-O" + std::to_string(Options.HostOptLevel));
  When(Options.TemplateDepth,
       "-ftemplate-depth=" + std::to_string(Options.TemplateDepth));
  When(!Options.HostCompiler.empty(), "-ccbin=" + Options.HostCompiler);
  When(Options.ExtendedLambdas, "--extended-lambda");
  When(Options.RelaxedConstexpr, "--expt-relaxed-constexpr");
  When(Options.PerThreadStream, "--default-stream=per-thread");
  When(Options.DeviceDebug, "-G");
  When(Options.DeviceDebug && Options.OptimizeDebug, "-dopt=on");
  When(Options.Relocatable, Options.ExtensibleProgram ? "-ewp" : "-rdc=true");
  When(Options.Restrict, "--restrict");
  When(Options.Math.Fast, "--use_fast_math");
  Setting(Options.Math.Ftz, "--ftz");
  Setting(Options.Math.PreciseDivision, "--prec-div");
  Setting(Options.Math.PreciseSqrt, "--prec-sqrt");
  Setting(Options.Math.Fmad, "--fmad");
  return Flags;
}

} // namespace cuda2ir
