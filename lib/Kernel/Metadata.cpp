#include "Kernel/Metadata.h"

#include "Kernel/MetadataTuple.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr StringRef SignatureKind = "cuda2ir.signature";
constexpr StringRef ResultKind = "cuda2ir.result";
constexpr uint64_t SignatureVersion = 1;
/// In the order of ValueType::KindType.
constexpr StringRef KindNames[] = {"bool",   "signed",  "unsigned", "float",
                                   "bfloat", "pointer", "array",    "struct",
                                   "handle", "opaque"};

void writeFields(TupleWriter &Out, LLVMContext &Context,
                 ArrayRef<Field> Fields) {
  for (const Field &F : Fields) {
    TupleWriter Type(Context);
    Type.text(KindNames[F.Type.Kind]).text(F.Type.Spelling);
    Type.number(F.Type.Size).number(F.Type.Alignment).number(F.Type.IsConst);
    writeFields(Type, Context, F.Type.Fields);
    Out.node(TupleWriter(Context)
                 .text(F.Name)
                 .number(F.Offset)
                 .node(Type.done())
                 .done());
  }
}

std::vector<Field> readFields(TupleReader &In, unsigned Depth = 0) {
  if (Depth > 100) // Metadata may be cyclic.
    In.reject();
  std::vector<Field> Fields;
  while (!In.atEnd()) {
    TupleReader Member = In.tuple();
    Field F{Member.text(), Member.number()};
    TupleReader Type = Member.tuple();
    size_t Kind = find(KindNames, Type.text()) - KindNames;
    F.Type = {static_cast<ValueType::KindType>(Kind % std::size(KindNames)),
              Type.text(),
              Type.number(),
              Type.number(),
              Type.number() != 0,
              readFields(Type, Depth + 1)};
    bool HasElement =
        F.Type.Kind == ValueType::Pointer || F.Type.Kind == ValueType::Array;
    if (Kind == std::size(KindNames) ||
        (HasElement && F.Type.Fields.size() != 1))
      In.reject();
    Fields.push_back(std::move(F));
  }
  return Fields;
}

ValueType typeFromIr(Type *T, Align Least, const DataLayout &Layout) {
  ValueType Described;
  raw_string_ostream Spelling(Described.Spelling);
  T->print(Spelling, /*IsForDebug=*/false, /*NoDetails=*/true);
  Described.Size = Layout.getTypeAllocSize(T);
  Described.Alignment = std::max(Layout.getABITypeAlign(T), Least).value();
  if (T->isPointerTy()) {
    Described.Kind = ValueType::Pointer;
    Described.Fields.push_back({"", 0, {ValueType::Opaque, "void"}});
  } else if (T->isIntegerTy()) {
    Described.Kind = T->isIntegerTy(1) ? ValueType::Bool : ValueType::Signed;
  } else if (T->isFloatingPointTy()) {
    Described.Kind = T->isBFloatTy() ? ValueType::BFloat : ValueType::Float;
  }
  return Described;
}

KernelSignature signatureFromIr(const Function &Kernel) {
  KernelSignature Signature{Kernel.getName().str(), Kernel.getName().str()};
  ItaniumPartialDemangler Demangler;
  if (!Demangler.partialDemangle(Signature.Symbol.c_str()))
    if (char *Name = Demangler.getFunctionName(nullptr, nullptr)) {
      Signature.Name = Name;
      std::free(Name);
    }
  uint64_t Offset = 0;
  for (const Argument &Parameter : Kernel.args()) {
    bool ByValue = Parameter.hasByValAttr();
    ValueType Type = typeFromIr(
        ByValue ? Parameter.getParamByValType() : Parameter.getType(),
        ByValue ? Parameter.getParamAlign().valueOrOne() : Align(),
        Kernel.getDataLayout());
    Offset = alignTo(Offset, Type.Alignment);
    Signature.Parameters.push_back(
        {Parameter.hasName() ? Parameter.getName().str()
                             : "arg" + std::to_string(Parameter.getArgNo()),
         Offset, Type});
    Offset += Type.Size;
  }
  return Signature;
}

} // namespace

bool isKernel(const Function &F) {
  return F.getCallingConv() == CallingConv::PTX_Kernel && !F.isDeclaration();
}

void attachSignature(Function &Kernel, const KernelSignature &Signature) {
  TupleWriter Out(Kernel.getContext());
  Out.number(SignatureVersion).text(Signature.Name);
  Out.position(Signature.Position);
  writeFields(Out, Kernel.getContext(), Signature.Parameters);
  Kernel.setMetadata(SignatureKind, Out.done());
}

KernelSignature readSignature(const Function &Kernel) {
  bool Malformed = false;
  TupleReader In(Kernel.getMetadata(SignatureKind), Malformed);
  if (In.number() != SignatureVersion)
    In.reject();
  KernelSignature Signature{In.text(), Kernel.getName().str(), In.position(),
                            readFields(In)};
  if (Malformed || Signature.Parameters.size() != Kernel.arg_size())
    return signatureFromIr(Kernel);
  return Signature;
}

void attachResultType(Function &F, const ValueType &Type) {
  TupleWriter Out(F.getContext());
  writeFields(Out.number(SignatureVersion), F.getContext(), Field{"", 0, Type});
  F.setMetadata(ResultKind, Out.done());
}

ValueType readResultType(const Function &F) {
  if (F.getReturnType()->isVoidTy())
    return {ValueType::Opaque, "void"};
  bool Malformed = false;
  TupleReader In(F.getMetadata(ResultKind), Malformed);
  if (In.number() != SignatureVersion)
    In.reject();
  std::vector<Field> Fields = readFields(In);
  return Malformed || Fields.size() != 1
             ? typeFromIr(F.getReturnType(), Align(), F.getDataLayout())
             : Fields[0].Type;
}

std::vector<KernelSignature> readSignatures(const Module &M) {
  std::vector<KernelSignature> Signatures;
  for (const Function &F : M)
    if (isKernel(F))
      Signatures.push_back(readSignature(F));
  return Signatures;
}

} // namespace cuda2ir
