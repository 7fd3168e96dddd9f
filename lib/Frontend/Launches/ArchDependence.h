// We parse host code with __CUDA_ARCH__ defined, and the host compiler does
// not. This follows the preprocessor to learn where the two may disagree.

#pragma once

#include "Frontend/ClangFwd.h"

#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/StringSet.h"

namespace cuda2ir {

class ArchDependence : public clang::PPCallbacks {
public:
  /// The preprocessor owns the result.
  static ArchDependence &attach(clang::Preprocessor &PP);
  explicit ArchDependence(clang::Preprocessor &PP);

  /// What this parse itself has found, for a precompiled header to keep.
  struct Saved {
    std::vector<std::string> Macros;
    std::vector<std::pair<uint32_t, uint32_t>> Marked;
    std::vector<std::pair<std::string, uint32_t>> SkippedNames;
  };
  Saved save() const;
  void restore(const Saved &State,
               llvm::function_ref<clang::SourceLocation(uint32_t)> Translate);

  /// Treats code that Clang could not parse as code that only the host sees.
  void markUnparsed(clang::SourceRange Range,
                    llvm::ArrayRef<llvm::StringRef> Names);

  /// Whether the host may see other text somewhere in Range.
  bool touches(clang::SourceRange Range) const;
  /// The same, through every declaration and type that the node names.
  bool affects(const clang::Stmt *Node);
  bool affects(const clang::Decl *D);

  /// Whether text that only the host sees has this name, within Range if given.
  bool isNamedInSkippedText(llvm::StringRef Name,
                            clang::SourceRange Range = {}) const;

private:
  using Loc = clang::SourceLocation;
  void If(Loc, clang::SourceRange Condition, ConditionValueKind) override;
  void Elif(Loc, clang::SourceRange Condition, ConditionValueKind,
            Loc) override;
  void Ifdef(Loc, const clang::Token &,
             const clang::MacroDefinition &) override;
  void Ifndef(Loc, const clang::Token &,
              const clang::MacroDefinition &) override;
  void Endif(Loc End, Loc Begin) override;
  void SourceRangeSkipped(clang::SourceRange Range, Loc) override;
  void MacroDefined(const clang::Token &,
                    const clang::MacroDirective *) override;
  void MacroExpands(const clang::Token &, const clang::MacroDefinition &,
                    clang::SourceRange Range,
                    const clang::MacroArgs *) override;

  bool affects(clang::QualType T);
  bool isMarked(clang::SourceRange Range) const;
  bool isDependent(llvm::StringRef Macro) const;
  void test(Loc At, llvm::StringRef Condition);
  void mark(clang::SourceRange Range);
  void noteSkipped(clang::SourceRange Range);
  llvm::StringRef textOf(clang::SourceRange Range) const;

  const clang::SourceManager &SM;
  /// For each open `#if`, whether host and device may take different branches.
  llvm::SmallVector<bool> Open;
  llvm::StringSet<> Macros;
  llvm::DenseMap<clang::FileID, std::vector<std::pair<unsigned, unsigned>>>
      Marked;
  /// Assumes that Clang reports the last skipped part of a conditional after
  /// its `#endif`. Tested by sides.cu in test/launch/reading.test.
  Loc LastDependentEnd;
  llvm::StringMap<llvm::SmallVector<Loc, 1>> SkippedNames;
  llvm::DenseMap<const clang::Decl *, bool> Results;
  /// The answers of `touches`. A place in a precompiled header is slow to look
  /// up, and each instance of a template asks about the same places.
  mutable llvm::DenseMap<std::pair<Loc, Loc>, bool> Touched;
};

} // namespace cuda2ir
