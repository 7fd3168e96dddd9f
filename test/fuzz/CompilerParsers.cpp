// The parsers that need LLVM or Clang.

#include "Fuzz.h"

#include "Frontend/Cache/Preamble.h"
#include "Options/CompileDatabase.h"
#include "Options/Flags.h"

#include "clang/Basic/LangOptions.h"

#include <algorithm>
#include <fstream>

namespace cuda2ir {
namespace {

/// As an options file, which may then name itself.
FuzzTarget Flags("flags", [](std::string_view Input) {
  if (mayNameAnyFile(Input))
    return;
  require(bool(std::ofstream("options") << Input << std::flush),
          "the working folder is writable");
  CompileOptions Options;
  if (takeCompilerFlags({"-optf", "options"}, Options)) {
    (void)checkForNvccShell(Options, {});
    nvccFlags(Options, {90});
  }
});

FuzzTarget Database("database", [](std::string_view Input) {
  if (!mayNameAnyFile(Input))
    (void)parseCompileDatabase(Input, "compile_commands.json", {});
});

FuzzTarget Preamble("preamble", [](std::string_view Input) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.Digraphs = Language.RawStringLiterals = true;
  std::string Text(Input);
  std::vector<PreambleStep> Steps = splitPreamble(Text, Language);
  for (size_t Count = 0; Count <= Steps.size(); ++Count)
    require(std::ranges::equal(
                withoutSteps(Text, std::span(Steps).first(Count)), Text,
                [](char A, char B) { return (A == '\n') == (B == '\n'); }),
            "no line or column moves");
});

} // namespace
} // namespace cuda2ir
