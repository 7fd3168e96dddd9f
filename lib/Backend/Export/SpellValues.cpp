#include "Backend/Export/Speller.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace cuda2ir::exporting {

std::string quoted(StringRef Text) {
  return '"' +
         printed([&](raw_ostream &Out) { printEscapedString(Text, Out); }) +
         '"';
}

std::string Speller::type(Type *T, StringRef Pointee) {
  if (To.hides(T))
    return "i16";
  if (T->isPointerTy() && To.hasTypedPointers()) {
    unsigned Space = T->getPointerAddressSpace();
    return Pointee.str() +
           (Space ? " addrspace(" + std::to_string(Space) + ")*" : "*");
  }
  if (auto *Array = dyn_cast<ArrayType>(T))
    return "[" + std::to_string(Array->getNumElements()) + " x " +
           type(Array->getElementType()) + "]";
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return "<" + std::to_string(Vector->getNumElements()) + " x " +
           type(Vector->getElementType(), Pointee) + ">";
  if (auto *Struct = dyn_cast<StructType>(T); Struct && Struct->isLiteral())
    return structBody(Struct);
  return printed([&](raw_ostream &Out) {
    T->print(Out, /*IsForDebug=*/false, /*NoDetails=*/true);
  });
}

std::string Speller::structBody(StructType *T) {
  if (T->isOpaque())
    return "opaque";
  std::string Body =
      "{ " + listOf(T->elements(), [&](Type *Part) { return type(Part); }) +
      " }";
  return T->isPacked() ? "<" + Body + ">" : Body;
}

std::string Speller::parameterType(Type *T, AttributeSet Attributes) {
  Type *Pointee = Attributes.getByValType();
  return type(T, Pointee ? type(Pointee) : "i8");
}

std::string Speller::functionType(FunctionType *T, AttributeList Attributes) {
  std::string Parameters = listOf(seq(T->getNumParams()), [&](unsigned I) {
    return parameterType(T->getParamType(I), Attributes.getParamAttrs(I));
  });
  if (T->isVarArg())
    Parameters += Parameters.empty() ? "..." : ", ...";
  return type(T->getReturnType()) + " (" + Parameters + ")";
}

std::string Speller::contentsOf(const GlobalValue &Global) {
  const auto *F = dyn_cast<Function>(&Global);
  return F ? functionType(F->getFunctionType(), F->getAttributes())
           : type(Global.getValueType());
}

std::string Speller::name(const Value &V) {
  StringRef Name = V.getName();
  if (isa<Function>(V) && Name.starts_with((OldFormPrefix + "llvm.").str()))
    Name.consume_front(OldFormPrefix);
  if (!isa<Function>(V) || !Name.starts_with("llvm."))
    return printed([&](raw_ostream &Out) { V.printAsOperand(Out, false); });
  // An intrinsic's name spells the pointer types that it is made for.
  SmallVector<std::string> Parts;
  for (StringRef Part : split(Name, '.'))
    Parts.push_back(Part.str() + (To.hasTypedPointers() && Part.size() == 2 &&
                                          Part[0] == 'p' && isDigit(Part[1])
                                      ? "i8"
                                      : ""));
  return "@" + join(Parts, ".");
}

std::string Speller::value(const Value *V) {
  if (const auto *Wrapped = dyn_cast<MetadataAsValue>(V))
    return metadata(Wrapped->getMetadata());
  if (isa<GlobalValue>(V))
    return constantPointer(cast<Constant>(V), "i8");
  return isa<Constant>(V) ? constant(cast<Constant>(V)) : name(*V);
}

std::string Speller::constantPointer(const Constant *C, StringRef Pointee) {
  const auto *Global = dyn_cast<GlobalValue>(C);
  std::string Own = Global ? contentsOf(*Global) : "i8";
  std::string Text = Global ? name(*C) : constant(C);
  if (!To.hasTypedPointers() || Own == Pointee)
    return Text;
  return "bitcast (" + type(C->getType(), Own) + " " + Text + " to " +
         type(C->getType(), Pointee) + ")";
}

std::string Speller::flagsOf(const GEPOperator &Step) const {
  std::string Flags = Step.isInBounds() ? " inbounds" : "";
  return Step.hasNoUnsignedWrap() && To.Release >= 19 ? Flags + " nuw" : Flags;
}

std::string Speller::expression(const ConstantExpr *E) {
  auto Typed = [&](const Use &Operand) { return typed(Operand); };
  const auto *Step = dyn_cast<GEPOperator>(E);
  if (!Step)
    return std::string(E->getOpcode() == Instruction::PtrToAddr
                           ? "ptrtoint"
                           : E->getOpcodeName()) +
           " (" + listOf(E->operands(), Typed) +
           (E->isCast() ? " to " + type(E->getType()) : "") + ")";
  std::string Source = type(Step->getSourceElementType()),
              Element = type(Step->getResultElementType());
  std::string Text = "getelementptr" + flagsOf(*Step) + " (" + Source + ", " +
                     type(Step->getPointerOperandType(), Source) + " " +
                     constantPointer(E->getOperand(0), Source) + ", " +
                     listOf(Step->indices(), Typed) + ")";
  if (!To.hasTypedPointers() || Element == "i8")
    return Text;
  return "bitcast (" + type(E->getType(), Element) + " " + Text + " to " +
         type(E->getType()) + ")";
}

std::string Speller::constant(const Constant *C) {
  Type *T = C->getType();
  if (isa<UndefValue>(C))
    return isa<PoisonValue>(C) && !To.isNvvm() ? "poison" : "undef";
  if (const auto *E = dyn_cast<ConstantExpr>(C))
    return expression(E);
  if (To.hides(T))
    return toString(cast<ConstantFP>(C)->getValue().bitcastToAPInt(), 10, true);
  const auto *Data = dyn_cast<ConstantDataArray>(C);
  if ((!T->isAggregateType() && !T->isVectorTy()) || C->isNullValue() ||
      (Data && Data->isString()))
    return printed([&](raw_ostream &Out) { C->printAsOperand(Out, false); });
  unsigned Count = T->isStructTy() ? T->getStructNumElements()
                   : T->isArrayTy()
                       ? T->getArrayNumElements()
                       : cast<FixedVectorType>(T)->getNumElements();
  std::string Parts = listOf(
      seq(Count), [&](unsigned I) { return typed(C->getAggregateElement(I)); });
  if (T->isArrayTy())
    return "[" + Parts + "]";
  if (T->isVectorTy())
    return "<" + Parts + ">";
  Parts = "{ " + Parts + " }";
  return cast<StructType>(T)->isPacked() ? "<" + Parts + ">" : Parts;
}

} // namespace cuda2ir::exporting
