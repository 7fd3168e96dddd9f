// An extended lambda is one that host code defines and marks `__device__`. The
// host passes it to a kernel, so its layout must be the one that nvcc gives it.
// That differs from Clang's in two ways:
//
//   constexpr int N = 4;
//   [=] __host__ __device__ { return N + c; }   // {int N; char c; void *;}
//
// `[=]` also captures the constants that the body reads, and a lambda that the
// host can call ends in a pointer. Device code needs neither, so both are gaps.

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Internals/Internals.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Sema/ExternalSemaSource.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cuda2ir {
namespace {

bool isExtendedLambda(const CXXRecordDecl *Closure) {
  if (!Closure || !Closure->isLambda() ||
      !hasSpecifier(*Closure->getLambdaCallOperator(), Specifier::Device))
    return false;
  const FunctionDecl *Outer = Closure->isLocalClass();
  return Outer && !declaredSpace(*Outer).isDeviceOnly();
}

bool runsOnHost(const CXXRecordDecl &Closure) {
  return hasSpecifier(*Closure.getLambdaCallOperator(), Specifier::Host);
}

/// Captured variables, in the order of their members. Null stands for `this`.
using Captures = llvm::SmallSetVector<const ValueDecl *, 16>;

const ValueDecl *variableOf(const LambdaCapture &Capture) {
  return Capture.capturesVariable() ? Capture.getCapturedVar() : nullptr;
}

/// Adds what Node names outside the places where C++ requires a constant.
void findCaptures(const Stmt *Node, const CXXRecordDecl &Closure,
                  Captures &Found) {
  if (!Node || isa<ConstantExpr, UnaryExprOrTypeTraitExpr>(Node))
    return;
  auto Visit = [&](const Stmt *Part) { findCaptures(Part, Closure, Found); };
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Node)) {
    const auto *Var = dyn_cast<VarDecl>(Reference->getDecl());
    if (Var && Var->hasLocalStorage() &&
        Reference->isNonOdrUse() != NOUR_Unevaluated &&
        !Closure.Encloses(Var->getDeclContext()) &&
        Var->getDeclContext()->Encloses(&Closure))
      Found.insert(Var);
  } else if (isa<CXXThisExpr>(Node)) {
    Found.insert(nullptr);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Var = dyn_cast<VarDecl>(D); Var && !Var->isConstexpr())
        Visit(Var->getInit());
  } else if (const auto *Inner = dyn_cast<LambdaExpr>(Node)) {
    for (auto [Capture, Init] : zip(Inner->captures(), Inner->capture_inits()))
      if (Capture.isExplicit())
        Visit(Init);
    if (Inner->getCaptureDefault() != LCD_None)
      Visit(Inner->getBody());
  } else if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Node)) {
    Visit(Opaque->getSourceExpr());
  } else {
    const auto *If = dyn_cast<IfStmt>(Node);
    for (const Stmt *Child : Node->children())
      if (!If || !If->isConstexpr() || Child != If->getCond())
        Visit(Child);
  }
}

/// A member of nvcc's closure type, and Clang's field for it if there is one.
struct Member {
  QualType Type;
  const FieldDecl *Field = nullptr;
};

SmallVector<Member> membersOf(const CXXRecordDecl &Closure) {
  Captures Order;
  llvm::DenseMap<const ValueDecl *, const FieldDecl *> Fields;
  for (auto [Capture, Field] : zip(Closure.captures(), Closure.fields())) {
    Fields[variableOf(Capture)] = Field;
    if (Capture.isExplicit())
      Order.insert(variableOf(Capture));
  }
  bool HasDefault = Closure.getLambdaCaptureDefault() != LCD_None;
  if (HasDefault)
    findCaptures(Closure.getLambdaCallOperator()->getBody(), Closure, Order);
  Order.insert_range(map_range(Closure.captures(), variableOf));

  SmallVector<Member> Members;
  for (const ValueDecl *Var : Order)
    if (const FieldDecl *Field = Fields.lookup(Var))
      Members.push_back({Field->getType(), Field});
    else if (Var && Var->getType().isConstQualified())
      Members.push_back({Var->getType()});
  // A lambda that starts with `[]` converts to a function pointer in its place.
  if (runsOnHost(Closure) && (HasDefault || !Members.empty()))
    Members.push_back({Closure.getASTContext().VoidPtrTy});
  return Members;
}

class LambdaLayouts : public ExternalSemaSource {
public:
  using BaseOffsets = llvm::DenseMap<const CXXRecordDecl *, CharUnits>;

  /// Sizes, alignments and offsets are in bits.
  bool layoutRecordType(const RecordDecl *Record, uint64_t &Size,
                        uint64_t &Alignment,
                        llvm::DenseMap<const FieldDecl *, uint64_t> &Offsets,
                        BaseOffsets &, BaseOffsets &) override {
    const auto *Closure = dyn_cast<CXXRecordDecl>(Record);
    if (!isExtendedLambda(Closure) || Closure->isEmpty())
      return false;
    Size = 0;
    Alignment = 8;
    for (const Member &Each : membersOf(*Closure)) {
      TypeInfo Info = Record->getASTContext().getTypeInfo(Each.Type);
      Size = llvm::alignTo(Size, Info.Align);
      if (Each.Field)
        Offsets[Each.Field] = Size;
      Size += Info.Width;
      Alignment = std::max<uint64_t>(Alignment, Info.Align);
    }
    Size = llvm::alignTo(Size, Alignment);
    return true;
  }
};

} // namespace

llvm::IntrusiveRefCntPtr<ExternalSemaSource> createLambdaLayouts() {
  return llvm::makeIntrusiveRefCnt<LambdaLayouts>();
}

void fixLambdaEmptiness(const TagDecl &Tag) {
  const auto *Closure = dyn_cast<CXXRecordDecl>(&Tag);
  if (isExtendedLambda(Closure) && !Closure->isDependentContext() &&
      Closure->isEmpty() && !membersOf(*Closure).empty())
    makeNonEmpty(*Closure);
}

void fillLambdaTrait(TagDecl &Tag) {
  auto *Trait = dyn_cast<ClassTemplateSpecializationDecl>(&Tag);
  if (!Trait || Trait->getName() != "__cuda2ir_lambda" ||
      Trait->isDependentContext())
    return;
  const auto *Closure =
      Trait->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  if (!isExtendedLambda(Closure))
    return;
  QualType Returned = Closure->getLambdaCallOperator()->getDeclaredReturnType();
  // The bits are those that the traits in Prelude/Builtins.h test.
  unsigned Kind = runsOnHost(*Closure)               ? 4
                  : Returned->getContainedAutoType() ? 1
                                                     : 3;
  setFirstEnumerator(*Trait, Kind);
}

} // namespace cuda2ir
