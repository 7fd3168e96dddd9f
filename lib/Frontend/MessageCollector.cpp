#include "Frontend/MessageCollector.h"

#include "Frontend/Internals/Internals.h"
#include "Frontend/NvccWarnings.h"
#include "Frontend/Positions.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Lexer.h"
#include "clang/Sema/Sema.h"

#include "Support/Assert.h"

using namespace clang;

namespace cuda2ir {

static bool isInHostCode(Sema &S, SourceLocation Loc) {
  const FunctionDecl *F = functionBeingDiagnosed(S, Loc);
  return F && !declaredSpace(*F).Device;
}

/// Two errors name the execution space of the function that they are in. To
/// Sema that is always `__host__ __device__`, which the user may not have
/// written.
static std::string textOf(const clang::Diagnostic &Info) {
  auto Is = [&](unsigned ID, unsigned SpaceArgument) {
    return Info.getID() == ID && Info.getRawArg(SpaceArgument) ==
                                     uint64_t(CUDAFunctionTarget::HostDevice);
  };
  StringRef Format;
  if (Is(diag::err_cuda_device_exceptions, 1))
    Format = "cannot use '%0' in device code";
  else if (Is(diag::err_ref_bad_target, 3))
    Format = "reference to %select{__device__|__global__|__host__|__host__ "
             "__device__}0 %select{function|variable}1 %2 in device code";
  SmallString<128> Text;
  if (Format.empty())
    Info.FormatDiagnostic(Text);
  else
    Info.FormatDiagnostic(Format.begin(), Format.end(), Text);
  return std::string(Text);
}

Diagnostic MessageCollector::at(SourceLocation Loc, Severity Level,
                                std::string Text) {
  if (Loc.isInvalid() || !CI.hasSourceManager())
    return {Level, {}, std::move(Text)};
  const SourceManager &SM = CI.getSourceManager();
  return {Level, positionOf(SM, Loc), std::move(Text), "", lineOf(SM, Loc)};
}

/// Says which macro made the code, and which line included its file.
void MessageCollector::addContext(Diagnostic &Message, SourceLocation Loc) {
  const SourceManager &SM = CI.getSourceManager();
  if (SourceLocation Written = SM.getSpellingLoc(Loc);
      Written != SM.getFileLoc(Loc) && !SM.isWrittenInScratchSpace(Written))
    Message.Notes.push_back(
        at(Written, Severity::Note,
           "expanded from macro '" +
               Lexer::getImmediateMacroName(Loc, SM, CI.getLangOpts()).str() +
               "'"));
  SourceLocation Include;
  for (SourceLocation Next = SM.getFileLoc(Loc);
       (Next = SM.getIncludeLoc(SM.getFileID(Next))).isValid();)
    Include = Next;
  if (Include.isValid() && SM.isWrittenInMainFile(Include))
    Message.Notes.push_back(at(Include, Severity::Note, "included from here"));
}

void MessageCollector::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                        const clang::Diagnostic &Info) {
  DiagnosticConsumer::HandleDiagnostic(Level, Info);
  Diagnostic Message = at(Info.getLocation(), Severity::Note, textOf(Info));
  if (CI.hasSema())
    Fixes.consider(CI.getSema(), Level, Info, Message);
  if (Level == DiagnosticsEngine::Note) {
    // Sema gives this note even while it holds back the error before it.
    bool IsStray =
        Info.getID() == diag::note_cuda_host_var &&
        (Errors.empty() || Errors.back().ID != diag::err_ref_bad_target);
    if (!Messages.empty() && !Dropping && !IsStray)
      Messages.back().Notes.push_back(std::move(Message));
    return;
  }

  Message.Level = Level >= DiagnosticsEngine::Error     ? Severity::Error
                  : Level == DiagnosticsEngine::Warning ? Severity::Warning
                                                        : Severity::Remark;
  StringRef Flag =
      CI.getDiagnostics().getDiagnosticIDs()->getWarningOptionForDiag(
          Info.getID());
  if (Flag.empty())
    Flag = nvccWarningKind(CI.getDiagnostics(), Info.getID());
  if (isLeniency(CI.getDiagnostics(), Info.getID()))
    Message.Rule = LeniencyRule;
  else if (!Flag.empty())
    Message.Rule = "-W" + Flag.str();
  // Warnings on host code are left to the host compiler, and spare -Werror.
  Dropping = Message.Level == Severity::Warning &&
             Message.Rule != LeniencyRule && CI.hasSema() &&
             Info.getID() < diag::DIAG_UPPER_LIMIT &&
             isInHostCode(CI.getSema(), Info.getLocation());
  Dropping |=
      Message.Level == Severity::Warning && explainsFolding(Info.getID());
  if (Dropping)
    return;
  if (Message.Level == Severity::Error)
    Errors.push_back({Info.getLocation(), Info.getID(), Messages.size()});
  if (Message.Level == Severity::Error && Message.Position.Line)
    addContext(Message, Info.getLocation());
  Messages.push_back(std::move(Message));
  if (!Fixes.Tokens.size() || !CI.hasPreprocessor() ||
      !CI.getPreprocessor().getTokenCount())
    FromPreprocessor = Messages.size();
}

void MessageCollector::noteOnFirstError(SourceLocation Loc, std::string Text) {
  assert(!Errors.empty() && "a note needs an error to belong to");
  Messages[Errors.front().Message].Notes.push_back(
      at(Loc, Severity::Note, std::move(Text)));
}

void MessageCollector::turnErrorsIntoWarnings(const char *Rule) {
  for (const Error &Each : std::exchange(Errors, {})) {
    Diagnostic &Message = Messages[Each.Message];
    Message.Level = Severity::Warning;
    Message.Rule = Rule;
    Message.Message += "; this is host code, which is not translated";
  }
  clear();
}

} // namespace cuda2ir
