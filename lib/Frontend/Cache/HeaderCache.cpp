#include "Frontend/Cache/HeaderCache.h"

#include "Frontend/Cache/Libraries.h"
#include "Frontend/Invocation.h"

#include "clang/Basic/Version.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

#include "Support/Assert.h"

using namespace clang;

namespace cuda2ir {
namespace {

using Steps = std::span<const PreambleStep>;

/// Of `-DNAME=VALUE`, `-UNAME` or `NAME VALUE`.
StringRef nameOf(StringRef Macro) {
  return Macro.drop_front(Macro.starts_with("-") ? 2 : 0)
      .take_while([](char C) { return isAsciiIdentifierContinue(C, true); });
}

/// Guesses whether the prelude uses a macro. A wrong guess costs only time.
bool mayConcernPrelude(StringRef Macro) {
  StringRef Name = nameOf(Macro);
  return Name.size() < 3 || Name.starts_with("_") || Name.starts_with("CU") ||
         Name == "NDEBUG";
}

std::vector<std::string> systemFoldersOf(const CompilerInvocation &Invocation) {
  std::vector<std::string> Folders;
  for (const auto &Entry : Invocation.getHeaderSearchOpts().UserEntries)
    if (Entry.Group > frontend::Angled)
      Folders.push_back(Entry.Path);
  return Folders;
}

/// Whether the meaning of the invocation depends on the working folder.
bool hasRelativePath(const CompilerInvocation &Invocation) {
  const HeaderSearchOptions &Search = Invocation.getHeaderSearchOpts();
  const PreprocessorOptions &Preprocessor = Invocation.getPreprocessorOpts();
  auto IsRelative = [](StringRef Path) { return !Path.starts_with("/"); };
  return llvm::any_of(
             Search.UserEntries,
             [&](const auto &Entry) { return IsRelative(Entry.Path); }) ||
         llvm::any_of(Preprocessor.Includes, IsRelative) ||
         llvm::any_of(Preprocessor.MacroIncludes, IsRelative);
}

class ChainBuilder {
public:
  ChainBuilder(const CacheStore &Store, const CompilerInvocation &Base,
               const Source &Input, const CompileOptions &Options)
      : Store(Store), Base(Base), Options(Options), ForSource(Base),
        Searched(Options, systemFoldersOf(Base)) {
    addSource(ForSource, Input.Path, Options);
  }

  void addPrelude();
  /// Adds layers for steps of a file in Folder, and returns how many of the
  /// steps they stand for.
  size_t addLayers(Steps All, const std::string &Folder, bool OpensWrappers);

  /// The same, after layers for the libraries that the file begins with. If
  /// that might change the file's meaning, it adds none and gives nothing.
  std::optional<size_t> addLibrariesFirst(Steps All, const std::string &Folder);

  Chain Made;

private:
  /// Extends Key to that of the layer for our include folders.
  std::optional<Layer> follow(std::string &Key) const;
  std::optional<Layer> find(std::string Key) const;
  Layer store(std::string Key, std::string Encoded) const;
  std::optional<Layer> findPrelude(ArrayRef<std::string> Macros,
                                   bool WithPrefixMaps);
  std::string keyOf(Steps Held, const std::string &Folder) const;
  // These three return how many steps they have added, or 0 for none. Left
  // loses the steps from the first that cannot be precompiled.
  size_t addExisting(Steps &Left, const std::string &Folder);
  size_t addNew(Steps &Left, const std::string &Folder);
  size_t addWrapper(Steps &Left, const std::string &Folder);

  const CacheStore &Store;
  const CompilerInvocation &Base;
  const CompileOptions &Options;
  CompilerInvocation ForSource;
  UserFolders Searched;
  std::string PreludeKey;
};

// Two sets of include folders may find different headers for the same key. The
// second layer is then stored under a key that adds what its folders hold of
// the first one's headers, so folders that hold none of them do not matter.
std::optional<Layer> ChainBuilder::follow(std::string &Key) const {
  while (std::optional<StoredEntry> Entry = Store.read(Key)) {
    Layer Found = Layer::decode(*Entry);
    if (Searched.agreeWith(Found))
      return Found;
    Key += "\n" + Searched.describe(Found);
  }
  return std::nullopt;
}

std::optional<Layer> ChainBuilder::find(std::string Key) const {
  std::optional<Layer> Found = follow(Key);
  if (Found && Found->hasUnchangedFiles())
    return Found;
  return std::nullopt;
}

Layer ChainBuilder::store(std::string Key, std::string Encoded) const {
  follow(Key);
  return Layer::decode(Store.write(Key, std::move(Encoded)));
}

std::optional<Layer> ChainBuilder::findPrelude(ArrayRef<std::string> Macros,
                                               bool WithPrefixMaps) {
  CompilerInvocation Invocation(Base);
  addMacros(Invocation, Macros);
  for (const PrefixMap &Map : Options.PrefixMaps)
    if (WithPrefixMaps && Map.ForMacros)
      Invocation.getLangOpts().MacroPrefixMap[Map.From] = Map.To;
  Invocation.getCodeGenOpts().DebugCompilationDir.clear();
  Invocation.getCodeGenOpts().CoverageCompilationDir.clear();
  std::string Key =
      fingerprint("/proc/self/exe", false) + getClangFullVersion();
  for (const std::string &Argument : Invocation.getCC1CommandLine())
    Key += '\0' + Argument;
  // Flags after `--` may name files in other ways too.
  if (hasRelativePath(Invocation) || !Options.ClangFlags.empty())
    Key += absolutePath(Options, ".");
  PreludeKey = Key;
  if (std::optional<Layer> Found = find(Key); Found || !Store.isWritable())
    return Found;
  CacheStore::Lock Making(Store, Key);
  if (std::optional<Layer> Found = Making.HasWaited ? find(Key) : std::nullopt)
    return Found;
  addIncludeFolders(Invocation, Options);
  // These come after the prelude.
  Invocation.getPreprocessorOpts().Includes.clear();
  return store(Key,
               precompile(Invocation, Made, {}, "", Searched, Options).Encoded);
}

void ChainBuilder::addPrelude() {
  std::vector<std::string> Early, Late;
  for (const std::string &Macro : Options.Macros)
    (mayConcernPrelude(Macro) ? Early : Late).push_back(Macro);
  std::optional<Layer> Found = findPrelude(Early, /*WithPrefixMaps=*/false);
  auto IsMentioned = [&](StringRef Macro) {
    return Found->mayMention(nameOf(Macro));
  };
  if (Found && (llvm::any_of(Late, IsMentioned) ||
                (Found->ExpandsFileMacro && !Options.PrefixMaps.empty()))) {
    Found = findPrelude(Options.Macros, /*WithPrefixMaps=*/true);
    Late.clear();
  }
  if (Found && !Found->Pch.empty())
    Made = {{std::move(*Found)}, Late};
  else
    Made.LateMacros = Options.Macros;
}

std::string ChainBuilder::keyOf(Steps Held, const std::string &Folder) const {
  assert(!Made.Layers.empty() && "every other layer builds on the prelude");
  // The lower layer's checksum misses settings that had no effect on it.
  std::string Key =
      PreludeKey + '\0' + std::to_string(Made.Layers.back().Entry.Checksum);
  for (const PrefixMap &Map : Options.PrefixMaps)
    Key += Map.ForMacros ? '\0' + Map.From + '\0' + Map.To : "";
  auto AddPath = [&](const std::string &Path) {
    Key += '\0' + Path + '\0' +
           absolutePath(Options, std::filesystem::path(Path) / ".").string();
  };
  if (Made.Layers.size() == 1) {
    for (const std::string &Macro : Made.LateMacros)
      Key += '\0' + Macro;
    llvm::for_each(Options.PreIncludes, AddPath);
  }
  if (llvm::any_of(Held, std::mem_fn(&PreambleStep::SearchesSourceFolder)))
    AddPath(Folder);
  for (const PreambleStep &Step : Held)
    Key += '\0' + Step.Text;
  return Key;
}

size_t ChainBuilder::addExisting(Steps &Left, const std::string &Folder) {
  // The longest layer that exists, short of any step that is known to fail.
  for (size_t Count = Left.size(); Count; --Count) {
    std::optional<Layer> Found = find(keyOf(Left.first(Count), Folder));
    if (Found && !Found->Pch.empty()) {
      Made.Layers.push_back(std::move(*Found));
      return Count;
    }
    if (Found)
      Left = Left.first(Count - 1);
  }
  while (!Left.empty() && !Left.back().Includes)
    Left = Left.first(Left.size() - 1);
  return 0;
}

size_t ChainBuilder::addNew(Steps &Left, const std::string &Folder) {
  if (Left.empty() || !Store.isWritable())
    return 0;
  CacheStore::Lock Making(Store, keyOf(Left, Folder));
  size_t Count = Making.HasWaited ? addExisting(Left, Folder) : 0;
  while (!Count && !Left.empty()) {
    Precompiled Next =
        precompile(ForSource, Made, Left, Folder, Searched, Options);
    assert(Next.Steps && Next.Steps <= Left.size() &&
           "each try makes progress");
    Layer Stored =
        store(keyOf(Left.first(Next.Steps), Folder), std::move(Next.Encoded));
    if (!Next.HasFailed) {
      Made.Layers.push_back(std::move(Stored));
      return Next.Steps;
    }
    Left = Left.first(Next.Steps - 1);
    Count = addExisting(Left, Folder);
  }
  return Count;
}

size_t ChainBuilder::addWrapper(Steps &Left, const std::string &Folder) {
  std::optional<Wrapper> Found =
      Wrapper::find(Left.front(), Folder, Base.getLangOpts(), Options);
  if (!Found || Made.holds(Found->Path))
    return 0;
  size_t First = Made.Layers.size(), Count = 0;
  std::string Inner = llvm::sys::path::parent_path(Found->Path).str();
  addLayers(Found->Includes, Inner, /*OpensWrappers=*/false);
  // The wrapper will repeat its includes, which must then do nothing.
  if (Made.Layers.size() > First && Found->mayFollow(Made, First) &&
      countIdleSteps(ForSource, Made, Found->Includes, Inner, Options) ==
          Found->Includes.size()) {
    Count = addExisting(Left, Folder);
    Count = Count ? Count : addNew(Left, Folder);
  }
  if (Count && Found->isFirstOf(Made.Layers.back(), Options))
    return Count;
  Made.Layers.resize(First);
  return 0;
}

size_t ChainBuilder::addLayers(Steps All, const std::string &Folder,
                               bool OpensWrappers) {
  size_t Held = 0;
  for (size_t Done = 0; Done < All.size();) {
    Steps Left = All.subspan(Done);
    size_t Count = addExisting(Left, Folder);
    if (!Count && !Left.empty() && OpensWrappers)
      Count = addWrapper(Left, Folder);
    if (!Count && !Left.empty())
      if (size_t Idle =
              countIdleSteps(ForSource, Made, Left, Folder, Options)) {
        Done += Idle;
        continue;
      }
    if (!Count && !(Count = addNew(Left, Folder)))
      break;
    Held = Done += Count;
  }
  return Held;
}

std::optional<size_t>
ChainBuilder::addLibrariesFirst(Steps All, const std::string &Folder) {
  auto Leading =
      LeadingLibraries::find(All, Folder, Base.getLangOpts(), Options);
  // Debug information lists `using` declarations in the order of the parse.
  if (Leading.Steps.empty() || Options.DeviceDebug)
    return std::nullopt;
  std::set<std::string> Added;
  for (const PreambleStep &Step : Leading.Steps) {
    Steps Left(&Step, 1);
    std::string Ending = "/" + Step.Header.substr(1, Step.Header.size() - 2);
    bool IsHeld = llvm::any_of(Made.Layers, [&](const Layer &Each) {
      return llvm::any_of(Each.AllHeaders, [&](StringRef Path) {
        return Path.consume_back(Ending) && !Path.ends_with("/std");
      });
    });
    if (!IsHeld && (addExisting(Left, Folder) || addNew(Left, Folder)))
      Added.insert(Step.Header);
    if (Left.empty())
      break;
  }
  bool MayFollow = llvm::all_of(Leading.Wrappers, [&](const Wrapper &Each) {
    return Each.mayFollow(Made, 1) &&
           llvm::none_of(Options.Macros, [&](StringRef Macro) {
             return nameOf(Macro) == Each.Guard;
           });
  });

  std::vector<PreambleStep> Rest;
  llvm::copy_if(All, std::back_inserter(Rest), [&](const PreambleStep &Step) {
    return !Added.contains(Step.Header);
  });
  size_t Done = MayFollow ? addLayers(Rest, Folder, /*OpensWrappers=*/true) : 0;
  // Only the layers show that Clang has found the same wrappers as we did.
  auto WasRead = [&](const Wrapper &Each) {
    return llvm::any_of(Made.Layers, [&](const Layer &Own) {
      return llvm::is_contained(
          Own.UserHeaders, llvm::sys::path::remove_leading_dotslash(Each.Path));
    });
  };
  if (MayFollow && llvm::all_of(Leading.Wrappers, WasRead))
    return llvm::count_if(All, [&](const PreambleStep &Step) {
      return Done && Step.End <= Rest[Done - 1].End;
    });
  Made.Layers.resize(1);
  return std::nullopt;
}

} // namespace

CachedPreamble loadHeaders(const CompilerInvocation &Invocation,
                           const Source &Input, const CompileOptions &Options) {
  llvm::TimeTraceScope Scope("Header cache");
  std::optional<CacheStore> Store =
      Options.UseCache ? CacheStore::open(CacheStore::PrecompiledHeaders)
                       : std::nullopt;
  if (!Store)
    return {{{}, Options.Macros}, Input.Text};
  ChainBuilder Builder(*Store, Invocation, Input, Options);
  Builder.addPrelude();
  std::vector<PreambleStep> All;
  if (!Builder.Made.Layers.empty())
    All = splitPreamble(Input.Text, Invocation.getLangOpts());
  for (PreambleStep &Step : All)
    if (llvm::any_of(Options.Macros, [&](StringRef Macro) {
          return nameOf(Macro) == Step.Defines;
        }))
      keepPosition(Step, Input.Path, Input.Text);
  std::string Folder = llvm::sys::path::parent_path(Input.Path).str();
  std::optional<size_t> Reordered = Builder.addLibrariesFirst(All, Folder);
  size_t Done = Reordered
                    ? *Reordered
                    : Builder.addLayers(All, Folder, /*OpensWrappers=*/true);
  // A header may include the file itself, whose first lines we are to blank.
  if (Done && Builder.Made.holds(Input.Path)) {
    Builder.Made.Layers.resize(1);
    Done = 0;
  }
  return {std::move(Builder.Made),
          withoutSteps(Input.Text, Steps(All).first(Done))};
}

} // namespace cuda2ir
