// The prelude spells `__host__`, `__device__`, `__shared__` and `__managed__`
// as attributes of our own, which only record the specifier on the declaration.
// Clang's attributes of those names bring rules that nvcc does not have.

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/Attr.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

constexpr const char *SpecifierNames[] = {"cuda2ir_host", "cuda2ir_device",
                                          "cuda2ir_shared", "cuda2ir_managed"};

template <Specifier Which> class SpecifierAttribute : public ParsedAttrInfo {
public:
  SpecifierAttribute() {
    static constexpr Spelling Gnu[] = {
        {ParsedAttr::AS_GNU, SpecifierNames[int(Which)]}};
    Spellings = Gnu;
  }

  AttrHandling handleDeclAttribute(Sema &S, Decl *D,
                                   const ParsedAttr &Parsed) const override {
    // A string attribute that templates and precompiled headers keep, and that
    // CodeGen ignores.
    D->addAttr(SwiftAttrAttr::CreateImplicit(
        S.Context, SpecifierNames[int(Which)], Parsed.getRange()));
    auto *Var = dyn_cast<VarDecl>(D);
    if (!Var || isa<ParmVarDecl>(Var) || Which == Specifier::Host)
      return AttributeApplied;
    if (Which == Specifier::Shared && Var->hasLocalStorage())
      Var->setStorageClass(SC_Static);
    if (!Var->hasAttr<CUDADeviceAttr>())
      Var->addAttr(CUDADeviceAttr::Create(S.Context, Parsed.getRange()));
    return AttributeApplied;
  }
};

} // namespace

void registerSpecifiers() {
  using Registry = ParsedAttrInfoRegistry;
  static Registry::Add<SpecifierAttribute<Specifier::Host>> Host("host", "");
  static Registry::Add<SpecifierAttribute<Specifier::Device>> Device("device",
                                                                     "");
  static Registry::Add<SpecifierAttribute<Specifier::Shared>> Shared("shared",
                                                                     "");
  static Registry::Add<SpecifierAttribute<Specifier::Managed>> Managed(
      "managed", "");
}

bool hasSpecifier(const Decl &D, Specifier Which) {
  return llvm::any_of(D.specific_attrs<SwiftAttrAttr>(), [&](const auto *A) {
    return A->getAttribute() == SpecifierNames[int(Which)];
  });
}

} // namespace cuda2ir
