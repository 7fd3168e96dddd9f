// A kernel's source-level signature, read from the AST.

#include "Frontend/DeviceCode.h"

#include "Frontend/Positions.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Linked structures could otherwise pull in every type of a program.
constexpr unsigned MaxPointerDepth = 3;

PrintingPolicy plainPolicy(const ASTContext &AST) {
  PrintingPolicy Policy = AST.getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Policy.SuppressUnwrittenScope = true;
  return Policy;
}

bool isHandle(QualType T) {
  for (const TypedefType *Alias; (Alias = T->getAs<TypedefType>());
       T = Alias->desugar())
    if (StringRef Name = Alias->getDecl()->getName();
        Name == "cudaTextureObject_t" || Name == "cudaSurfaceObject_t" ||
        Name == "CUtexObject" || Name == "CUsurfObject")
      return true;
  return T->isFunctionPointerType() || T->isMemberPointerType();
}

class TypeDescriber {
public:
  explicit TypeDescriber(const ASTContext &AST) : AST(AST) {}

  ValueType describe(QualType T, unsigned Depth = 0) {
    ValueType Out;
    Out.Spelling = T.getAsString(plainPolicy(AST));
    Out.IsConst = T.isConstQualified();
    if (T->isIncompleteType() || T->isFunctionType())
      return Out;
    QualType Stored = T->isReferenceType() ? AST.VoidPtrTy : T;
    Out.Size = AST.getTypeSizeInChars(Stored).getQuantity();
    Out.Alignment = AST.getTypeAlignInChars(Stored).getQuantity();

    if (isHandle(T)) {
      Out.Kind = ValueType::Handle;
    } else if (T->isPointerOrReferenceType()) {
      Out.Kind = ValueType::Pointer;
      Out.Fields.push_back({"", 0, describe(T->getPointeeType(), Depth + 1)});
    } else if (T->isBooleanType()) {
      Out.Kind = ValueType::Bool;
    } else if (T->isIntegralOrEnumerationType()) {
      Out.Kind = T->isSignedIntegerOrEnumerationType() ? ValueType::Signed
                                                       : ValueType::Unsigned;
    } else if (T->isRealFloatingType() && Out.Size <= 8) {
      Out.Kind = T->isBFloat16Type() ? ValueType::BFloat : ValueType::Float;
    } else if (const auto *Array = AST.getAsConstantArrayType(T)) {
      Out.Kind = ValueType::Array;
      Out.Fields.push_back({"", 0, describe(Array->getElementType(), Depth)});
    } else if (const CXXRecordDecl *Record = T->getAsCXXRecordDecl()) {
      describeRecord(*Record, Out, Depth);
    }
    return Out;
  }

private:
  void describeRecord(const CXXRecordDecl &Record, ValueType &Out,
                      unsigned Depth) {
    // PyTorch has types of its own with the same bits.
    std::string Name = Record.getQualifiedNameAsString();
    bool IsHalf = Name == "__half" || Name == "c10::Half";
    if (IsHalf || Name == "__nv_bfloat16" || Name == "c10::BFloat16") {
      Out.Kind = IsHalf ? ValueType::Float : ValueType::BFloat;
      return;
    }
    if (Depth > MaxPointerDepth || llvm::is_contained(Open, &Record)) {
      Out.Size = 0;
      return;
    }
    if (Record.isUnion() || Record.isDynamicClass() ||
        llvm::any_of(Record.fields(), std::mem_fn(&FieldDecl::isBitField)))
      return;

    Out.Kind = ValueType::Struct;
    Open.push_back(&Record);
    const ASTRecordLayout &Layout = AST.getASTRecordLayout(&Record);
    for (const CXXBaseSpecifier &Specifier : Record.bases()) {
      const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
      if (!Base->isEmpty())
        Out.Fields.push_back(
            {Base->getNameAsString(),
             uint64_t(Layout.getBaseClassOffset(Base).getQuantity()),
             describe(Specifier.getType(), Depth)});
    }
    for (const FieldDecl *Member : Record.fields())
      if (!Member->isZeroSize(AST))
        Out.Fields.push_back(
            {Member->getNameAsString(),
             Layout.getFieldOffset(Member->getFieldIndex()) / 8,
             describe(Member->getType(), Depth)});
    Open.pop_back();
  }

  const ASTContext &AST;
  SmallVector<const CXXRecordDecl *> Open;
};

} // namespace

ValueType describeResult(const FunctionDecl &F) {
  return TypeDescriber(F.getASTContext()).describe(F.getReturnType());
}

KernelSignature describeKernel(const FunctionDecl &Declared) {
  const FunctionDecl &Kernel = *Declared.getDefinition();
  const ASTContext &AST = Kernel.getASTContext();
  KernelSignature Signature;
  llvm::raw_string_ostream Name(Signature.Name);
  Kernel.getNameForDiagnostic(Name, plainPolicy(AST), /*Qualified=*/true);
  Signature.Position = positionOf(AST.getSourceManager(), Kernel.getLocation());

  uint64_t Offset = 0;
  std::set<std::string> Taken;
  for (const ParmVarDecl *Parameter : Kernel.parameters()) {
    ValueType Type = TypeDescriber(AST).describe(Parameter->getType());
    Offset = llvm::alignTo(Offset, Type.Alignment);
    // The members of a parameter pack all have the pack's name.
    std::string Called = Parameter->getNameAsString();
    if (Called.empty() || !Taken.insert(Called).second)
      Called = "arg" + std::to_string(Signature.Parameters.size());
    Signature.Parameters.push_back({Called, Offset, Type});
    Offset += Type.Size;
  }
  return Signature;
}

} // namespace cuda2ir
