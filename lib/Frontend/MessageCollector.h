// Turns Clang's diagnostics into plain values at the places that the user
// wrote, and lets the repairs look at each one while Sema's state is live.

#pragma once

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/Repairs.h"
#include "Support/Diagnostic.h"

#include "clang/Basic/Diagnostic.h"

namespace cuda2ir {

/// The rule of a message about code that nvcc accepts and Clang alone does not.
inline constexpr const char *LeniencyRule = "-Wnvcc-dialect";

class MessageCollector : public clang::DiagnosticConsumer {
public:
  MessageCollector(clang::CompilerInstance &CI, Repairs &Fixes)
      : CI(CI), Fixes(Fixes) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  Diagnostics Messages;
  /// How many of the first Messages came from the preprocessor.
  size_t FromPreprocessor = 0;

  struct Error {
    clang::SourceLocation Loc;
    unsigned ID;
    size_t Message; ///< An index into Messages.
  };
  std::vector<Error> Errors;

  void noteOnFirstError(clang::SourceLocation Loc, std::string Text);
  void turnErrorsIntoWarnings(const char *Rule);

private:
  Diagnostic at(clang::SourceLocation Loc, Severity Level, std::string Text);
  void addContext(Diagnostic &Message, clang::SourceLocation Loc);

  clang::CompilerInstance &CI;
  Repairs &Fixes;
  bool Dropping = false; ///< The last message was dropped; so are its notes.
};

} // namespace cuda2ir
