// What nvcc accepts and Clang cannot recover from is repaired in the stream of
// tokens, at the place of Clang's error, and the file is parsed again.
//
// A repair must give nvcc's meaning or another error. That holds for every
// instantiation of a template, and not only for the one that failed.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Frontend/Dialect/TokenStream.h"
#include "Support/Diagnostic.h"

#include "clang/Basic/Diagnostic.h"

#include <set>

namespace cuda2ir {

/// An error, or a note on one, while Sema is still where it was raised.
struct RepairSite {
  clang::Sema &S;
  const clang::Diagnostic &Info;
  TokenStream &Tokens;
  size_t At; ///< The token that the diagnostic points to.

  bool is(std::initializer_list<unsigned> IDs) const {
    return llvm::is_contained(IDs, Info.getID());
  }
  const clang::Token &token(int Offset = 0) const {
    return Tokens[At + Offset];
  }
  std::optional<TokenRange> range(unsigned Index) const;
  /// Null if the diagnostic's argument is of another kind.
  const clang::NamedDecl *declaration(unsigned Index) const;
  clang::QualType type(unsigned Index) const;
  /// Whether the error is in a function that only the host runs.
  bool isInHostFunction() const;
};

/// A row of the tables in SyntaxRepairs.cpp and ExpressionRepairs.cpp. Apply,
/// like the functions below, returns whether it made a new edit.
struct Repair {
  bool (*Apply)(const RepairSite &Error);
  std::initializer_list<unsigned> Errors; ///< Their IDs; empty means any.
};
/// Tries the rows for this error in order, until one makes an edit.
bool tryRepairs(llvm::ArrayRef<Repair> Table, const RepairSite &Error);

// ExpressionRepairs.cpp

bool repairExpression(const RepairSite &Error);

// SyntaxRepairs.cpp

bool repairSyntax(const RepairSite &Error);

/// Finds the attribute of `using V = int __align__(16);`, which Clang ignores
/// without a word.
class AliasWatcher {
public:
  /// Must be given every token.
  bool isIgnoredAlignment(const clang::Token &Tok);

private:
  enum { Outside, AfterUsing, AfterName, InType } State = Outside;
  int Angles = 0, Parentheses = 0;
  bool InAttribute = false;
};
bool moveAliasAlignment(TokenStream &Tokens, size_t Aligned);

// Constants.cpp

/// Note explains why the expression Whole is not a constant.
bool repairConstant(const RepairSite &Note, std::optional<TokenRange> Whole);
/// For a call whose candidates reject an explicit template argument.
bool repairTemplateArguments(TokenStream &Tokens, size_t Callee);
/// For an error that points at the variable or shift itself, with no note.
bool repairConstant(const RepairSite &Error);
/// Clang folds a shift by the type's width or more to another value than nvcc,
/// and says nothing. These raise an error there, which is then repaired.
void rejectWideShifts(const clang::TagDecl &Tag);
void rejectWideShifts(const clang::VarDecl &Var);

/// Sema takes a template's `static const` float for a host variable, as it
/// instantiates the initialiser only at the end of the file.
void expectConstantMembers(clang::TagDecl &Tag);
/// Checks that expectation for a variable that device code uses.
void rejectDynamicMember(const clang::VarDecl &Var);

// RemovedApi.cpp

inline constexpr const char *RemovedApiRule = "-Wremoved-cuda-api";
/// If the error is about a host function or member that the toolkit no longer
/// has, puts a stand-in there and returns the warning.
std::optional<std::string> replaceRemovedApi(const RepairSite &Error);

/// Collects repairs from the errors of one parse, and applies them in the next.
class Repairs {
public:
  void consider(clang::Sema &S, clang::DiagnosticsEngine::Level Level,
                const clang::Diagnostic &Info, const Diagnostic &Message);
  /// Whether the current parse has found anything new to try.
  bool hasNewRepair() const { return Progress || !DelayCandidates.empty(); }
  /// Prepares for another parse, and returns whether there is a reason for one.
  bool advance();

  void onToken(clang::Sema &S, const clang::Token &Tok);
  void onTagDefinition(clang::TagDecl &Tag);
  void onEndOfFile(clang::Sema &S);

  TokenStream Tokens;
  /// The errors that were repaired.
  Diagnostics Repaired;

private:
  bool repair(const RepairSite &Site, clang::DiagnosticsEngine::Level Level);

  bool Progress = false;
  bool WidenEnums = false;
  bool ToleratedError = false;

  /// The diagnostic that the next notes belong to, if it may need a repair.
  struct Problem {
    Diagnostic Message;
    bool IsError;
    std::optional<size_t> At;
    std::optional<TokenRange> Range;
  };
  std::optional<Problem> Current;
  AliasWatcher Aliases;
  /// Where Clang raised no error, but gave code another meaning than nvcc does.
  clang::SourceLocation SilentMismatch;

  /// Templates, by the token of their names, that are parsed only if they are
  /// instantiated.
  std::set<size_t> Delayed;
  std::map<size_t, Diagnostic> DelayCandidates;
};

} // namespace cuda2ir
