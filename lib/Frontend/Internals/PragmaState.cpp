// Clang has no public interface to its stacks of macros and diagnostics, so
// this file alone is compiled with -fno-access-control.

#include "Frontend/Internals/PrecompiledState.h"

#include "clang/Basic/DiagnosticLex.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

template <class Stack> bool isInForce(const Stack &Pragmas) {
  return Pragmas.hasValue() || !Pragmas.Stack.empty();
}

/// Clang serialises some of these, but would warn that they are unterminated.
bool hasUncarriedPragma(Sema &S) {
  return isInForce(S.AlignPackStack) || isInForce(S.FpPragmaStack) ||
         S.VisContext || S.MSStructPragmaOn ||
         !S.PragmaAttributeStack.empty() ||
         !S.ExtnameUndeclaredIdentifiers.empty() ||
         S.PragmaClangBSSSection.Valid || S.PragmaClangDataSection.Valid ||
         S.PragmaClangRodataSection.Valid || S.PragmaClangRelroSection.Valid ||
         S.PragmaClangTextSection.Valid || !S.PP.AnnotationInfos.empty();
}

/// The definition that each directive made, or null; the latest comes first.
std::vector<MacroInfo *> historyOf(Preprocessor &PP, IdentifierInfo &Name) {
  if (Name.isOutOfDate())
    PP.updateOutOfDateIdentifier(Name);
  std::vector<MacroInfo *> History;
  for (MacroDirective *Each = PP.getLocalMacroDirectiveHistory(&Name); Each;
       Each = Each->getPrevious()) {
    auto *Definition = dyn_cast<DefMacroDirective>(Each);
    History.push_back(Definition ? Definition->getInfo() : nullptr);
  }
  return History;
}

PragmaState::Mappings changesIn(const DiagnosticsEngine::DiagState &State) {
  PragmaState::Mappings Changes;
  for (auto [Id, Mapping] : State)
    if (Mapping.isPragma())
      Changes.emplace_back(Id, Mapping.serialize());
  return Changes;
}

DiagnosticsEngine::DiagState *stateWith(const PragmaState::Mappings &Changes,
                                        DiagnosticsEngine &Diags) {
  auto &State =
      Diags.DiagStates.emplace_back(*Diags.DiagStatesByLoc.FirstDiagState);
  for (auto [Id, Bits] : Changes)
    State.setMapping(Id, DiagnosticMapping::deserialize(Bits));
  return &State;
}

class InitialDiagnostics : public PPCallbacks {
public:
  explicit InitialDiagnostics(Preprocessor &PP) : PP(PP) {}

  /// A layer has two files that nothing includes: first the predefined text
  /// with `-include`, and then its own source.
  void LexedFileChanged(FileID File, LexedFileChangeReason Why,
                        SrcMgr::CharacteristicKind, FileID Left,
                        SourceLocation) override {
    if ((Why == LexedFileChangeReason::EnterFile ? File : Left) !=
        PP.getPredefinesFileID())
      return;
    // Force a state change with no effect: this remark is off already.
    PP.getDiagnostics().setSeverity(
        diag::remark_pp_search_path_usage, diag::Severity::Ignored,
        PP.getSourceManager().getLocForStartOfFile(File));
  }

private:
  Preprocessor &PP;
};

} // namespace

std::optional<PragmaState> PragmaState::take(Sema &S) {
  if (hasUncarriedPragma(S))
    return std::nullopt;
  PragmaState State;
  State.Counter = S.PP.getCounterValue();
  for (const auto &[Name, Stack] : S.PP.PragmaPushMacroInfo) {
    std::vector<MacroInfo *> History = historyOf(S.PP, *Name);
    std::vector<uint32_t> Positions;
    for (const MacroInfo *Pushed : Stack) {
      auto Found = llvm::find(History, Pushed);
      // Clang does not store a built-in macro's history.
      if (Pushed && (Found == History.end() || Pushed->isBuiltinMacro()))
        return std::nullopt;
      Positions.push_back(Pushed ? Found - History.begin() + 1 : 0);
    }
    State.PushedMacros.emplace_back(Name->getName(), std::move(Positions));
  }
  llvm::sort(State.PushedMacros);
  for (const auto *Pushed : S.Diags.DiagStateOnPushStack)
    State.PushedDiagnostics.push_back(changesIn(*Pushed));
  // Clang loads the layers from the top down, and would apply the last state of
  // each to all the headers below it.
  auto &States = S.Diags.DiagStatesByLoc;
  State.Diagnostics =
      changesIn(*std::exchange(States.CurDiagState, States.FirstDiagState));
  return State;
}

void PragmaState::restore(Preprocessor &PP) const {
  PP.setCounterValue(Counter);
  for (const auto &[Spelling, Positions] : PushedMacros) {
    IdentifierInfo *Name = PP.getIdentifierInfo(Spelling);
    std::vector<MacroInfo *> History = historyOf(PP, *Name);
    for (uint32_t Position : Positions) {
      MacroInfo *Pushed = Position ? History.at(Position - 1) : nullptr;
      if (Pushed)
        Pushed->setIsAllowRedefinitionsWithoutWarning(true);
      PP.PragmaPushMacroInfo[Name].push_back(Pushed);
    }
  }

  DiagnosticsEngine &Diags = PP.getDiagnostics();
  for (const Mappings &Changes : PushedDiagnostics)
    Diags.DiagStateOnPushStack.push_back(stateWith(Changes, Diags));
  // A file that nothing includes begins in the state of the null file.
  auto &States = Diags.DiagStatesByLoc;
  States.CurDiagState = stateWith(Diagnostics, Diags);
  States.Files[FileID()].StateTransitions = {{States.CurDiagState, 0}};
}

void recordInitialDiagnostics(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<InitialDiagnostics>(PP));
}

} // namespace cuda2ir
