// A layer is one precompiled header, with the facts that show whether it is up
// to date, and whatever else than the AST a parse of its text would give us.

#pragma once

#include "Frontend/Cache/Store.h"
#include "Frontend/Internals/PrecompiledState.h"
#include "Frontend/Launches/ArchDependence.h"
#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"

namespace cuda2ir {

struct Layer {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  StoredEntry Entry;
  /// Empty where the text cannot be precompiled, so that nobody tries again.
  std::string_view Pch;

  /// Every path that the parse looked at, found or not, with its fingerprint.
  Pairs Files;
  /// Every name that it searched for, with the user's folders that held it.
  Pairs Names;
  /// The sorted hashes of its identifiers.
  std::vector<uint32_t> Identifiers;
  /// Whether it expands `__FILE__`, and so depends on the prefix maps.
  bool ExpandsFileMacro = false;
  bool ExpandsIncludeLevel = false;
  /// The path of the first header that its steps read, if that is the user's.
  std::string FirstHeader;

  // Declarations and locations are numbered as within this layer.
  std::vector<uint64_t> Definitions;
  /// Functions with deferred device-only errors, which Clang does not store.
  std::vector<uint64_t> WithDeferredErrors;
  /// The lambdas that have taken a number from their namespace.
  std::vector<uint64_t> Lambdas;
  /// The types of lower layers whose definitions it needs. Clang stores that
  /// fact only for a layer's own types.
  std::vector<uint64_t> RequiredTypes;
  WrittenPaths Paths;
  PragmaState Pragmas;
  ArchDependence::Saved Arch;
  Diagnostics Messages;
  size_t FromPreprocessor = 0; ///< As in MessageCollector.
  std::vector<std::string> AllHeaders, UserHeaders;

  std::string encode() const;
  static Layer decode(StoredEntry Entry);
  bool hasUnchangedFiles() const;
  /// False only if its text is certain not to have this identifier.
  bool mayMention(std::string_view Name) const;
};

/// A string that changes whenever the file does. For a directory it records
/// only that it exists. By default, only a file that was just written is
/// hashed.
std::string fingerprint(const std::string &Path,
                        std::optional<bool> WithContents = {});

/// Which of the user's include folders hold a header. Two sets of folders that
/// agree on that for every name give the same parse, and so share a layer.
class UserFolders {
public:
  /// Ours lists the system folders, which are searched in any case.
  UserFolders(const CompileOptions &Options,
              const std::vector<std::string> &Ours);

  std::string holding(const std::string &Name) const;
  bool agreeWith(const Layer &Made) const;
  /// Which of them hold each of the headers that a layer asked for.
  std::string describe(const Layer &Made) const;

private:
  struct Folder {
    std::filesystem::path Path;
    std::string Description;
  };
  std::vector<Folder> Folders;
};

} // namespace cuda2ir
