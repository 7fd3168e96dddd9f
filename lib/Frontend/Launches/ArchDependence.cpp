#include "Frontend/Launches/ArchDependence.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda2ir {

/// The identifiers of Text. Counting those in comments and strings is harmless.
static SmallVector<StringRef> namesIn(StringRef Text) {
  auto InName = [](char C) { return isAsciiIdentifierContinue(C); };
  SmallVector<StringRef> Names;
  while (!(Text = Text.drop_until(InName)).empty()) {
    Names.push_back(Text.take_while(InName));
    Text = Text.drop_while(InName);
  }
  return Names;
}

ArchDependence::ArchDependence(Preprocessor &PP) : SM(PP.getSourceManager()) {}

ArchDependence &ArchDependence::attach(Preprocessor &PP) {
  auto Made = std::make_unique<ArchDependence>(PP);
  ArchDependence &Kept = *Made;
  PP.addPPCallbacks(std::move(Made));
  return Kept;
}

ArchDependence::Saved ArchDependence::save() const {
  Saved State;
  for (StringRef Name : Macros.keys())
    State.Macros.push_back(Name.str());
  for (const auto &[File, Ranges] : Marked)
    if (SM.isLocalFileID(File))
      for (auto [From, To] : Ranges)
        State.Marked.emplace_back(
            SM.getComposedLoc(File, From).getRawEncoding(), To - From);
  for (const auto &[Name, Locations] : SkippedNames)
    for (Loc At : Locations)
      if (SM.isLocalSourceLocation(At))
        State.SkippedNames.emplace_back(Name, At.getRawEncoding());
  return State;
}

void ArchDependence::restore(const Saved &State,
                             llvm::function_ref<Loc(uint32_t)> Translate) {
  Macros.insert_range(State.Macros);
  Touched.clear();
  for (auto [Begin, Length] : State.Marked) {
    auto [File, From] = SM.getDecomposedLoc(Translate(Begin));
    Marked[File].emplace_back(From, From + Length);
  }
  for (const auto &[Name, At] : State.SkippedNames)
    SkippedNames[Name].push_back(Translate(At));
}

bool ArchDependence::isDependent(StringRef Macro) const {
  return (Macro.starts_with("__CUDA_ARCH_") && Macro != "__CUDA_ARCH_LIST__") ||
         Macro.starts_with("__CUDA_HAS_ARCH_") || Macro.starts_with("NV_IF_") ||
         Macro == "NV_DISPATCH_TARGET" || Macro == "CUB_PTX_ARCH" ||
         Macros.contains(Macro);
}

StringRef ArchDependence::textOf(SourceRange Range) const {
  return Lexer::getSourceText(SM.getExpansionRange(Range), SM, LangOptions());
}

void ArchDependence::test(Loc At, StringRef Condition) {
  // Launches are read only in the user's own files.
  if (!Open.back() && !SM.isInSystemHeader(At))
    Open.back() = llvm::any_of(
        namesIn(Condition), [&](StringRef Name) { return isDependent(Name); });
}

void ArchDependence::If(Loc At, SourceRange Condition,
                        ConditionValueKind Kind) {
  Open.push_back(false);
  Elif(At, Condition, Kind, At);
}

void ArchDependence::Elif(Loc At, SourceRange Condition, ConditionValueKind,
                          Loc) {
  if (!Open.empty() && !SM.isInSystemHeader(At))
    test(At, textOf({At, Condition.getEnd()}));
}

void ArchDependence::Ifdef(Loc At, const Token &Name, const MacroDefinition &) {
  Open.push_back(false);
  test(At, Name.getIdentifierInfo()->getName());
}

void ArchDependence::Ifndef(Loc At, const Token &Name,
                            const MacroDefinition &Definition) {
  Ifdef(At, Name, Definition);
}

void ArchDependence::Endif(Loc End, Loc Begin) {
  if (Open.empty() || !Open.pop_back_val())
    return;
  mark({Begin, End});
  LastDependentEnd = End;
  SmallVector<StringRef> Names = namesIn(textOf({Begin, End}));
  for (size_t I = 1; I < Names.size(); ++I)
    if (Names[I - 1] == "define" || Names[I - 1] == "undef")
      Macros.insert(Names[I]);
}

void ArchDependence::SourceRangeSkipped(SourceRange Range, Loc) {
  if ((!Open.empty() && Open.back()) ||
      (LastDependentEnd.isValid() && Range.fullyContains(LastDependentEnd)))
    noteSkipped(Range);
}

void ArchDependence::noteSkipped(SourceRange Range) {
  for (StringRef Name : namesIn(textOf(Range)))
    SkippedNames[Name].push_back(SM.getExpansionLoc(Range.getBegin()));
}

void ArchDependence::markUnparsed(SourceRange Range,
                                  ArrayRef<StringRef> Names) {
  mark(Range);
  for (StringRef Name : Names)
    SkippedNames[Name].push_back(SM.getExpansionLoc(Range.getBegin()));
}

void ArchDependence::MacroDefined(const Token &Name,
                                  const MacroDirective *Made) {
  if (SM.isInSystemHeader(Name.getLocation()))
    return;
  if (llvm::is_contained(Open, true) ||
      llvm::any_of(Made->getMacroInfo()->tokens(), [&](const Token &Word) {
        return Word.is(tok::identifier) &&
               isDependent(Word.getIdentifierInfo()->getName());
      }))
    Macros.insert(Name.getIdentifierInfo()->getName());
}

void ArchDependence::MacroExpands(const Token &Name, const MacroDefinition &,
                                  SourceRange Range, const MacroArgs *) {
  if (!isDependent(Name.getIdentifierInfo()->getName()) ||
      SM.isInSystemHeader(SM.getExpansionLoc(Range.getBegin())))
    return;
  mark(Range);
  // A macro such as NV_IF_TARGET may drop arguments that the host would see.
  if (Range.getBegin() != Range.getEnd())
    noteSkipped(Range);
}

void ArchDependence::mark(SourceRange Range) {
  Touched.clear();
  CharSourceRange Written = SM.getExpansionRange(Range);
  auto [File, Begin] = SM.getDecomposedLoc(Written.getBegin());
  Marked[File].emplace_back(Begin, SM.getFileOffset(Written.getEnd()));
}

bool ArchDependence::touches(SourceRange Range) const {
  if (Marked.empty() || Range.isInvalid())
    return false;
  std::pair Key(Range.getBegin(), Range.getEnd());
  if (auto Known = Touched.find(Key); Known != Touched.end())
    return Known->second;
  bool Answer = isMarked(Range);
  return Touched[Key] = Answer;
}

bool ArchDependence::isMarked(SourceRange Range) const {
  CharSourceRange Written = SM.getExpansionRange(Range);
  auto [File, Begin] = SM.getDecomposedLoc(Written.getBegin());
  unsigned End = SM.getFileOffset(Written.getEnd());
  if (auto Found = Marked.find(File); Found != Marked.end())
    for (auto [From, To] : Found->second)
      if (From <= End && Begin <= To)
        return true;
  // The prelude, which may be precompiled, is included from no marked place.
  return !SM.isInSystemHeader(Written.getBegin()) &&
         touches(SM.getIncludeLoc(File));
}

bool ArchDependence::isNamedInSkippedText(StringRef Name,
                                          SourceRange Range) const {
  auto Found = SkippedNames.find(Name);
  if (Found == SkippedNames.end() || Range.isInvalid())
    return Found != SkippedNames.end();
  SourceRange Written = SM.getExpansionRange(Range).getAsRange();
  return llvm::any_of(Found->second,
                      [&](Loc At) { return Written.fullyContains(At); });
}

bool ArchDependence::affects(QualType T) {
  for (const TypedefType *Alias; (Alias = T->getAs<TypedefType>());
       T = Alias->desugar())
    if (touches(Alias->getDecl()->getSourceRange()))
      return true;
  if (const auto *Array = T->getAsArrayTypeUnsafe())
    return affects(Array->getElementType());
  return affects(T->getAsTagDecl());
}

bool ArchDependence::affects(const Decl *D) {
  if (!D || Marked.empty())
    return false;
  if (auto [Known, IsNew] = Results.try_emplace(D, false); !IsNew)
    return Known->second;
  bool Affected = false;
  if (const auto *F = dyn_cast<FunctionDecl>(D)) {
    Affected = affects(F->getBody());
  } else if (const auto *Record = dyn_cast<CXXRecordDecl>(D)) {
    // What a method does matters only where it is called.
    SourceRange Rest = Record->getBraceRange();
    for (const CXXMethodDecl *Method : Record->methods())
      if (const Stmt *Body = Method->doesThisDeclarationHaveABody()
                                 ? Method->getBody()
                                 : nullptr;
          Body && !isa<CXXConstructorDecl>(Method) &&
          Body->getBeginLoc().isFileID() &&
          Rest.fullyContains(Body->getSourceRange())) {
        Affected |= touches({Rest.getBegin(), Body->getBeginLoc()});
        Rest.setBegin(Body->getEndLoc());
      }
    Affected |= touches(Rest) || llvm::any_of(Record->fields(), [&](auto *M) {
                  return affects(M);
                });
    if (Record->hasDefinition())
      for (const CXXBaseSpecifier &Base : Record->bases())
        Affected |= affects(Base.getType());
  } else if (const auto *Enum = dyn_cast<EnumDecl>(D)) {
    Affected = touches(Enum->getSourceRange()) ||
               llvm::any_of(Enum->enumerators(),
                            [&](auto *E) { return affects(E->getInitExpr()); });
  } else if (const auto *Declared = dyn_cast<ValueDecl>(D)) {
    Affected = touches(D->getSourceRange()) || affects(Declared->getType());
    if (const auto *Var = dyn_cast<VarDecl>(D);
        Var && Var->getType().isConstQualified())
      Affected |= affects(Var->getAnyInitializer());
    // The bound of an array is an expression that only its spelling keeps.
    const auto *Declarator = dyn_cast<DeclaratorDecl>(D);
    if (Declarator && Declarator->getTypeSourceInfo())
      for (TypeLoc Written = Declarator->getTypeSourceInfo()->getTypeLoc();
           Written; Written = Written.getNextTypeLoc())
        if (auto Array = Written.getAs<ArrayTypeLoc>())
          Affected |= affects(Array.getSizeExpr());
  }
  return Results[D] = Affected;
}

bool ArchDependence::affects(const Stmt *Node) {
  if (!Node || Marked.empty())
    return false;
  if (touches(Node->getSourceRange()))
    return true;
  auto AffectsArguments = [&](ArrayRef<TemplateArgumentLoc> Arguments) {
    return llvm::any_of(Arguments, [&](const TemplateArgumentLoc &Given) {
      const TemplateArgument &Argument = Given.getArgument();
      return Argument.getKind() == TemplateArgument::Expression
                 ? affects(Argument.getAsExpr())
                 : Argument.getKind() == TemplateArgument::Type &&
                       affects(Argument.getAsType());
    });
  };
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Node)) {
    NestedNameSpecifier Scope = Reference->getQualifier();
    if (Scope.getKind() == NestedNameSpecifier::Kind::Type) {
      QualType Class(Scope.getAsType(), 0);
      const auto *Template = Class->getAs<TemplateSpecializationType>();
      if (affects(Class))
        return true;
      for (const TemplateArgument &Argument :
           Template ? Template->template_arguments()
                    : ArrayRef<TemplateArgument>())
        if (Argument.getKind() == TemplateArgument::Expression &&
            affects(Argument.getAsExpr()))
          return true;
    }
    // What a function does matters only if its value is used; see CallExpr.
    return AffectsArguments(Reference->template_arguments()) ||
           (!isa<FunctionDecl>(Reference->getDecl()) &&
            affects(Reference->getDecl()));
  }
  if (const auto *Call = dyn_cast<CallExpr>(Node);
      Call && affects(Call->getCalleeDecl()))
    return true;
  if (const auto *Member = dyn_cast<MemberExpr>(Node);
      Member && AffectsArguments(Member->template_arguments()))
    return true;
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node);
      Size && affects(Size->getTypeOfArgument()))
    return true;
  return llvm::any_of(Node->children(),
                      [&](const Stmt *Child) { return affects(Child); });
}

} // namespace cuda2ir
