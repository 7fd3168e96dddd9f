// Which PTX instruction the GPU runs for an instruction of IR.

#include "Emulator/Lowering/Lowering.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

bool isNarrowFloat(const Type *T) { return T->getScalarType()->is16bitFPTy(); }

std::string typeName(Type *T, bool Signed = false) {
  T = T->getScalarType();
  if (T->isBFloatTy())
    return ".bf16";
  return (T->isFloatingPointTy() ? ".f"
          : Signed               ? ".s"
                                 : ".u") +
         utostr(T->getScalarSizeInBits());
}

/// A type as the name of an NVVM intrinsic spells it.
StringRef spelledType(StringRef Name) {
  return StringSwitch<StringRef>(Name)
      .Cases({"f", "ff", "f32"}, ".f32")
      .Cases({"d", "f64"}, ".f64")
      .Cases({"h", "f16", "f16x2", "v2f16"}, ".f16")
      .Cases({"bf16", "bf16x2", "v2bf16"}, ".bf16")
      .Case("tf32", ".tf32")
      .Case("s", ".s16")
      .Case("us", ".u16")
      .Case("i", ".s32")
      .Case("ui", ".u32")
      .Case("ll", ".s64")
      .Case("ull", ".u64")
      .Default("");
}

/// `f2i.rz.ftz` and its kin.
std::string selectNvvmConversion(StringRef Head, StringRef Rest) {
  auto [FromName, ToName] = Head.split('2');
  StringRef From = spelledType(FromName), To = spelledType(ToName);
  if (From.empty() || To.empty() || !Rest.starts_with("r"))
    return "";
  bool Whole = To[1] == 's' || To[1] == 'u';
  auto [Mode, Others] = Rest.split('.');
  return ("cvt." + Mode + (Whole ? "i." : ".") + Others + To +
          (FromName == "ff" ? "x2" : "") + From)
      .str();
}

/// Most of these intrinsics are named as their instruction is.
std::string selectNvvm(StringRef Name, Type *Result, bool Flushes) {
  auto [Head, Rest] = Name.split('.');
  if (Name == "sqrt.f")
    return Flushes ? "sqrt.rn.ftz.f32" : "sqrt.rn.f32";
  if (Head == "prmt" || Head == "fns" || Head == "bmsk")
    return Name.str() + ".b32";
  if (Head == "idp4a")
    return ("dp4a." + Rest.take_front() + "32." + Rest.take_back() + "32")
        .str();

  StringRef Integer = StringSwitch<StringRef>(Head)
                          .Case("mulhi", "mul.hi")
                          .Case("mul24", "mul24.lo")
                          .Case("sad", "sad")
                          .Default("");
  if (!Integer.empty())
    return (Integer + spelledType(Rest)).str();

  std::string Opcode =
      StringSwitch<StringRef>(Head)
          .Cases({"add", "mul", "fma", "div", "rcp", "sqrt", "rsqrt"}, Head)
          .Cases({"sin", "cos", "lg2", "ex2", "neg"}, Head)
          .Cases({"fmin", "fmax", "fabs"}, Head.drop_front())
          .Case("floor", "cvt.rmi")
          .Case("ceil", "cvt.rpi")
          .Case("trunc", "cvt.rzi")
          .Case("round", "cvt.rni")
          .Case("saturate", "cvt.sat")
          .Default("")
          .str();
  if (Opcode.empty())
    return selectNvvmConversion(Head, Rest);
  if (Opcode.starts_with("cvt"))
    Opcode += typeName(Result);
  for (StringRef Part : split(Rest, '.'))
    if (spelledType(Part).empty())
      Opcode += Part == "nan" ? ".NaN" : "." + Part.str();
  return Opcode + typeName(Result);
}

std::string selectComparison(const FCmpInst &Compare) {
  StringRef Name = CmpInst::getPredicateName(Compare.getPredicate());
  return Name == "ord"   ? "setp.num"
         : Name == "uno" ? "setp.nan"
                         : ("setp." + Name.drop_front() +
                            (Name.starts_with("u") ? "u" : ""))
                               .str();
}

/// Those that the CPU computes alike on floats and doubles that it need not
/// flush. A conversion lacks its type of result.
StringRef selectCommon(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::FAdd:
    return "add.rn";
  case Instruction::FSub:
    return "sub.rn";
  case Instruction::FMul:
    return "mul.rn";
  case Instruction::FDiv:
    return "div.rn";
  case Instruction::FNeg:
    return "neg";
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return "cvt.rn";
  default:
    break;
  }
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::fma:
    return "fma.rn";
  case Intrinsic::sqrt:
    return "sqrt.rn";
  case Intrinsic::fabs:
    return "abs";
  case Intrinsic::floor:
    return "cvt.rmi";
  case Intrinsic::ceil:
    return "cvt.rpi";
  case Intrinsic::trunc:
    return "cvt.rzi";
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return "cvt.rni";
  default:
    return "";
  }
}

/// Those that the CPU computes differently on any type.
StringRef selectSpecial(const Instruction &I) {
  if (I.getOpcode() == Instruction::FDiv && I.hasApproxFunc() &&
      I.getType()->getScalarType()->isFloatTy())
    return "div.approx";
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return "min";
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return "max";
  case Intrinsic::minimum:
    return "min.NaN";
  case Intrinsic::maximum:
    return "max.NaN";
  case Intrinsic::tanh:
    return "tanh.approx";
  default:
    return "";
  }
}

/// The host runs a saturating conversion as it is, unless it lacks the type.
std::string selectToInteger(const Instruction &I) {
  Value *X = I.getOperand(0);
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  bool Signed = isa<FPToSIInst>(I) ||
                (Call && Call->getIntrinsicID() == Intrinsic::fptosi_sat);
  bool Unsigned = isa<FPToUIInst>(I) ||
                  (Call && Call->getIntrinsicID() == Intrinsic::fptoui_sat);
  if ((!Signed && !Unsigned) || (Call && !isNarrowFloat(X->getType())))
    return "";
  return "cvt.rzi" + typeName(I.getType(), Signed) + typeName(X->getType());
}

} // namespace

std::string selectOpcode(const Instruction &I, bool Flushes) {
  if (!isa<IntrinsicInst, CastInst, FCmpInst, BinaryOperator, UnaryOperator>(I))
    return "";
  Type *To = I.getType(), *From = I.getOperand(0)->getType();
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    if (StringRef Name = Call->getCalledFunction()->getName();
        Name.consume_front("llvm.nvvm."))
      return selectNvvm(Name, To, Flushes);
  if (isa<SIToFPInst, UIToFPInst>(I) && isNarrowFloat(To))
    return "cvt.rn" + typeName(To) +
           (From->getScalarSizeInBits() == 1 && isa<UIToFPInst>(I)
                ? ".u8"
                : typeName(From, isa<SIToFPInst>(I)));
  if (!From->isFPOrFPVectorTy())
    return "";
  if (std::string Opcode = selectToInteger(I); !Opcode.empty())
    return Opcode;

  Flushes &=
      From->getScalarType()->isFloatTy() || To->getScalarType()->isFloatTy();
  std::string Opcode = selectSpecial(I).str();
  if (Opcode.empty() && (Flushes || isNarrowFloat(From) || isNarrowFloat(To)))
    Opcode = isa<FCmpInst>(I) ? selectComparison(cast<FCmpInst>(I))
                              : selectCommon(I).str();
  if (Opcode.empty())
    return "";
  return Opcode + (Flushes ? ".ftz" : "") +
         (Opcode.starts_with("cvt") ? typeName(To) : "") + typeName(From);
}

} // namespace cuda2ir::emulator
