// Many files begin by including what the prelude has already read, each in its
// own order. Leaving those steps out lets the files share the next layer:
//
//   #include <stdlib.h>       #include <cmath>
//   #include <stdio.h>        #include <iostream>    ->    #include <iostream>
//   #include <iostream>
//
// To find them, this runs the preprocessor alone until something happens.

#include "Frontend/Cache/Chain.h"

#include "Frontend/Cache/StepSource.h"
#include "Frontend/Dialect/Dialect.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Finds the first place in the steps' text that has an effect.
class EffectWatcher : public PPCallbacks {
public:
  EffectWatcher(Preprocessor &PP, const Chain &Below,
                const ArchDependence &Arch)
      : PP(PP), SM(PP.getSourceManager()), Below(Below), Arch(Arch) {}

  /// Ignores a place before the steps, such as a `-D`.
  void noteEffect(SourceLocation At) {
    if (FirstEffect)
      return;
    FirstEffect = offsetInSteps(Pending.isValid() ? Pending : At, SM);
    // These two do not say which step they come from.
    const DiagnosticConsumer &Messages = *PP.getDiagnostics().getClient();
    if (Messages.getNumErrors() || Messages.getNumWarnings() ||
        !Arch.save().Marked.empty())
      FirstEffect = 0;
  }

  std::optional<size_t> FirstEffect;

private:
  /// Outside its include guard, <cmath> has `#pragma GCC system_header`, and
  /// defines a macro that it removes again. So in a system header, a pragma or
  /// a new macro is pending until the next effect shows what it was.
  void notePending(SourceLocation At, const IdentifierInfo *Macro) {
    if (Pending.isValid() || !SM.isInSystemHeader(At) || !offsetInSteps(At, SM))
      return noteEffect(At);
    Pending = At;
    PendingMacro = Macro;
  }

  void PragmaDirective(SourceLocation At, PragmaIntroducerKind) override {
    notePending(At, nullptr);
  }
  void MacroDefined(const Token &Name, const MacroDirective *Made) override {
    if (Made->getPrevious() && Made->getPrevious()->isDefined())
      noteEffect(Name.getLocation());
    else
      notePending(Name.getLocation(), Name.getIdentifierInfo());
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    if (Pending.isValid() && PendingMacro == Name.getIdentifierInfo() &&
        SM.isWrittenInSameFile(Pending, Name.getLocation()))
      Pending = {};
    else
      noteEffect(Name.getLocation());
  }
  /// `__COUNTER__` counts, and others depend on the parser or the position.
  void MacroExpands(const Token &, const MacroDefinition &Macro,
                    SourceRange Range, const MacroArgs *) override {
    if (Macro.getMacroInfo()->isBuiltinMacro())
      noteEffect(Range.getBegin());
  }

  void InclusionDirective(SourceLocation At, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    auto IsDependency = [&](const Layer &Each) {
      return llvm::is_contained(
          SrcMgr::isSystem(Kind) ? Each.AllHeaders : Each.UserHeaders,
          llvm::sys::path::remove_leading_dotslash(File->getName()));
    };
    if (!File || llvm::none_of(Below.Layers, IsDependency))
      noteEffect(At);
  }

  void FileChanged(SourceLocation, FileChangeReason Why,
                   SrcMgr::CharacteristicKind, FileID) override {
    if (Why == SystemHeaderPragma)
      Pending = {};
    else if (Why != RenameFile && FirstEffect)
      skipRestOfFile(PP);
  }

  Preprocessor &PP;
  const SourceManager &SM;
  const Chain &Below;
  const ArchDependence &Arch;
  SourceLocation Pending;
  const IdentifierInfo *PendingMacro = nullptr;
};

class FindEffectAction : public ASTFrontendAction {
public:
  explicit FindEffectAction(const Chain &Below) : Below(Below) {}

  size_t FirstEffect = 0;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    allowNvccExtensions(CI.getDiagnostics());
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    ArchDependence &Arch = ArchDependence::attach(PP);
    Below.restore(getCompilerInstance(), Arch);
    auto *Watcher = new EffectWatcher(PP, Below, Arch);
    PP.addPPCallbacks(std::unique_ptr<PPCallbacks>(Watcher));
    PP.EnterMainSourceFile();
    Token First;
    PP.Lex(First);
    const SourceManager &SM = PP.getSourceManager();
    Watcher->noteEffect(First.is(tok::eof)
                            ? SM.getLocForEndOfFile(SM.getMainFileID())
                            : First.getLocation());
    FirstEffect = Watcher->FirstEffect.value_or(0);
  }

  const Chain &Below;
};

} // namespace

size_t countIdleSteps(const CompilerInvocation &Invocation, const Chain &Below,
                      std::span<const PreambleStep> Steps,
                      const std::string &Folder,
                      const CompileOptions &Options) {
  // The files of `-include` come before the first layer's steps.
  if (Below.Layers.size() == 1 && !Options.PreIncludes.empty())
    return 0;
  llvm::TimeTraceScope Scope("Find idle steps");
  CompilerInstance CI(std::make_shared<CompilerInvocation>(Invocation));
  RecordingFileSystem &Files = openSteps(CI, Below, Steps, Folder, Options);
  CI.createDiagnostics(new DiagnosticConsumer);
  FindEffectAction Action(Below);
  CI.ExecuteAction(Action);
  if (!Files.IsRepeatable)
    return 0;
  return Action.FirstEffect == textOf(Steps).size()
             ? Steps.size()
             : stepsUpTo(Action.FirstEffect + 1, Steps) - 1;
}

} // namespace cuda2ir
