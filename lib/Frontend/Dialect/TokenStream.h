// The preprocessor's whole output, taken before the parser sees any of it.
//
// Repairs edit this stream and not the user's text. So an edit applies to one
// expansion of a macro, and cannot reach a string, a comment or a stringified
// argument. Every parse of a file preprocesses the same text, so a token's
// index stays the same from one parse to the next.

#pragma once

#include "Frontend/ClangFwd.h"

#include "clang/Lex/Token.h"
#include "llvm/ADT/DenseMap.h"

#include <map>
#include <optional>
#include <vector>

namespace cuda2ir {

/// The tokens of Text, with no macro expanded.
llvm::SmallVector<clang::Token> lexText(clang::Preprocessor &PP,
                                        llvm::StringRef Text);
/// Gives a literal other text. Messages still point to where it was written.
void respell(clang::Preprocessor &PP, clang::Token &Tok,
             llvm::StringRef Spelling);

/// The tokens from First to Last, both included.
struct TokenRange {
  size_t First, Last;
  bool contains(size_t I) const { return First <= I && I <= Last; }
};

class TokenStream {
public:
  /// Preprocesses all that follows First, the parser's first token. The parser
  /// then gets the tokens with the edits of earlier parses.
  void capture(clang::Preprocessor &PP, clang::Token &First);

  // These show the tokens without any edit.

  size_t size() const { return Tokens.size(); }
  /// An index out of range gives the end of the file.
  const clang::Token &operator[](size_t I) const {
    return I < size() ? Tokens[I] : Tokens.back();
  }
  /// Empty for anything but an identifier.
  llvm::StringRef name(size_t I) const;
  std::string spell(TokenRange Range) const;
  /// The token at Loc, or else the last before it. Precompiled text has none.
  std::optional<size_t> find(clang::SourceLocation Loc);
  std::optional<TokenRange> find(clang::SourceRange Range);
  /// The bracket that pairs with the one at I, in either direction.
  std::optional<size_t> matchBracket(size_t I) const;
  /// The tokens from just after the previous `;`, `{` or `}` to the next one.
  TokenRange statementAround(size_t I) const;

  // These take effect in the next parse, and return false if the edit was
  // already made. Macros in Text are not expanded.

  bool insertBefore(size_t I, const llvm::Twine &Text);
  bool insertAfter(size_t I, const llvm::Twine &Text);
  bool remove(TokenRange Range);
  bool replace(TokenRange Range, const llvm::Twine &Text) {
    return remove(Range) && insertBefore(Range.First, Text);
  }

private:
  struct Edit {
    std::vector<std::string> Before, After;
    bool Removes = false;
  };
  void applyEdits();
  void appendText(llvm::StringRef Text, size_t At);

  std::map<size_t, Edit> Edits;

  // Of the current parse.
  clang::Preprocessor *PP = nullptr;
  std::vector<clang::Token> Tokens, Edited;
  llvm::DenseMap<clang::SourceLocation, size_t> Indices;
  bool IsIndexed = false;
};

} // namespace cuda2ir
