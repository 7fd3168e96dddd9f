#include "Frontend/Cache/Wrapper.h"

#include "Frontend/Invocation.h"
#include "Support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda2ir {

std::string findUserHeader(StringRef Header, const std::string &Folder,
                           const CompileOptions &Options) {
  std::vector<std::string> Folders = Options.IncludeDirs;
  if (Header.consume_front("\"") && Header.consume_back("\""))
    Folders.insert(Folders.begin(), Folder.empty() ? "." : Folder);
  else if (!Header.consume_front("<") || !Header.consume_back(">"))
    return "";
  for (const std::string &Each : Folders) {
    SmallString<256> Path(sys::path::is_absolute(Header) ? "" : Each);
    sys::path::append(Path, Header);
    if (sys::fs::is_regular_file(absolutePath(Options, Path.c_str()).string()))
      return Path.c_str();
  }
  return "";
}

/// These two act each time that they are included, so they must stay in place.
static bool mayMove(const PreambleStep &Step) {
  return !Step.Header.empty() && Step.Header != "<assert.h>" &&
         Step.Header != "<cassert>";
}

std::optional<Wrapper> Wrapper::find(const PreambleStep &Step,
                                     const std::string &Folder,
                                     const clang::LangOptions &Language,
                                     const CompileOptions &Options) {
  Wrapper Found{findUserHeader(Step.Header, Folder, Options)};
  if (Found.Path.empty())
    return std::nullopt;
  Result<std::string> Text = readFile(absolutePath(Options, Found.Path));
  if (!Text)
    return std::nullopt;
  Found.Text = std::move(*Text);
  std::vector<PreambleStep> All = splitPreamble(Found.Text, Language);
  ArrayRef<PreambleStep> Rest = All;
  if (!All.empty() && All[0].OpensGuard) {
    Found.Guard = All[1].Defines;
    Rest = Rest.drop_front(2);
  }
  // The step of `#pragma once` has no text.
  Found.Includes = Rest.drop_while([](const PreambleStep &Each) {
                         return Each.Text.empty();
                       })
                       .take_while(mayMove);
  return Found.Includes.empty() ? std::nullopt : std::optional(Found);
}

bool Wrapper::mayFollow(const Chain &Headers, size_t First) const {
  // Inside the wrapper they would see its guard defined, be one level deeper,
  // and give their messages after those of its first lines.
  return (Guard.empty() ||
          none_of(Headers.Layers,
                  [&](const Layer &Each) { return Each.mayMention(Guard); })) &&
         none_of(drop_begin(Headers.Layers, First), [](const Layer &Each) {
           return Each.ExpandsIncludeLevel || Each.FromPreprocessor;
         });
}

bool Wrapper::isFirstOf(const Layer &Made,
                        const CompileOptions &Options) const {
  Result<std::string> Now = readFile(absolutePath(Options, Path));
  return Made.FirstHeader == Path && Now && *Now == Text;
}

} // namespace cuda2ir
