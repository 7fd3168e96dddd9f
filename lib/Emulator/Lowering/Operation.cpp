#include "Emulator/Lowering/Operation.h"

#include "Emulator/Lowering/Lowering.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir::emulator {

std::optional<PtxType> parsePtxType(StringRef Name) {
  if (Name == "pred")
    return PtxType{'p', 1};
  unsigned Lanes = Name.consume_back("x2") ? 2 : 1, Bits = 0;
  if (auto Real = StringSwitch<std::optional<PtxType>>(Name)
                      .Case("f16", PtxType{'f', 16, Lanes, Format::F16})
                      .Case("bf16", PtxType{'f', 16, Lanes, Format::BF16})
                      .Case("f32", PtxType{'f', 32, Lanes, Format::F32})
                      .Case("f64", PtxType{'f', 64, Lanes, Format::F64})
                      .Case("tf32", PtxType{'f', 32, Lanes, Format::TF32})
                      .Case("e4m3", PtxType{'f', 8, Lanes, Format::E4M3})
                      .Case("e5m2", PtxType{'f', 8, Lanes, Format::E5M2})
                      .Default(std::nullopt))
    return Real;
  if (Name.empty() || !StringRef("bus").contains(Name[0]) ||
      Name.drop_front().getAsInteger(10, Bits) ||
      !is_contained({8u, 16u, 32u, 64u, 128u}, Bits))
    return std::nullopt;
  return PtxType{Name[0], Bits, Lanes};
}

Operation::Operation(IRBuilder<> &B, StringRef Opcode,
                     ArrayRef<Value *> Sources, unsigned Wanted)
    : B(B), Opcode(Opcode), Name(Opcode.split('.').first), Wanted(Wanted),
      Sources(Sources) {
  for (StringRef Part : drop_begin(llvm::split(Opcode, '.')))
    if (std::optional<PtxType> T = parsePtxType(Part))
      Types.push_back(*T);
    else if (!Part.empty())
      Modifiers.push_back(Part);
}

bool Operation::build() {
  bool Known = buildAsync(*this) || buildMatrix(*this) || buildTexture(*this) ||
               buildMemory(*this) || buildThread(*this) ||
               buildConversion(*this) || buildComparison(*this) ||
               buildBitwise(*this) ||
               (isOnFloats() ? buildFloat(*this) : buildInteger(*this));
  return Known && !Failed && Modifiers.empty() && Types.empty() &&
         Sources.empty() && Results.size() == Wanted;
}

bool Operation::take(StringRef Modifier) {
  auto *Found = find(Modifiers, Modifier);
  if (Found == Modifiers.end())
    return false;
  Modifiers.erase(Found);
  return true;
}

StringRef Operation::takeOneOf(std::initializer_list<StringRef> Choices) {
  for (StringRef Choice : Choices)
    if (take(Choice))
      return Choice;
  return "";
}

StringRef Operation::takeFirstOf(std::initializer_list<StringRef> Choices) {
  auto *Found = std::ranges::find_first_of(Modifiers, Choices);
  return Found == Modifiers.end() ? "" : takeOneOf({*Found});
}

std::optional<Rounding> Operation::takeRounding(StringRef Suffix) {
  for (auto [Text, Mode] : {std::pair{"rn", Rounding::Nearest},
                            {"rz", Rounding::Zero},
                            {"rm", Rounding::Down},
                            {"rp", Rounding::Up}})
    if (take((Text + Suffix).str()))
      return Mode;
  return std::nullopt;
}

PtxType Operation::takeType() {
  if (Types.empty()) {
    fail();
    return {};
  }
  PtxType First = Types.front();
  Types.erase(Types.begin());
  return First;
}

Value *Operation::takeSource(unsigned Bits) {
  if (Sources.empty()) {
    fail();
    return B.getIntN(Bits, 0);
  }
  Value *Source = Sources.consume_front();
  if (Source->getType()->isFloatingPointTy()) {
    Source = toBits(B, Source);
    Failed |= !Source->getType()->isIntegerTy(Bits);
  }
  return Bits == 1 && !Source->getType()->isIntegerTy(1)
             ? B.CreateIsNotNull(Source)
             : B.CreateZExtOrTrunc(Source, B.getIntNTy(Bits));
}

Value *Operation::takeSource(PtxType T) {
  if (Sources.empty() || !Sources[0]->getType()->isFloatingPointTy() ||
      T.Lanes > 1 || (!T.is(Format::F32) && !T.is(Format::F64)))
    return takeSource(T.size());
  return toBits(
      B, B.CreateFPCast(Sources.consume_front(),
                        T.Bits == 32 ? B.getFloatTy() : B.getDoubleTy()));
}

bool Operation::runWith(Routine *Target, uint64_t Form,
                        ArrayRef<Value *> Operands, unsigned Count,
                        unsigned Bits) {
  if (std::max<size_t>(Operands.size(), Count) >= MaxRoutineWords)
    return fail();
  SmallVector<Value *> Arguments = {
      B.getInt64(reinterpret_cast<uintptr_t>(Target)), B.getInt64(Form)};
  // Pointers stay pointers, so that an analysis can follow them.
  for (Value *V : Operands)
    Arguments.push_back(
        V->getType()->isPointerTy() ? V : B.CreateZExt(V, B.getInt64Ty()));
  Type *T = Count ? ArrayType::get(B.getInt64Ty(), Count) : B.getVoidTy();
  Value *Words = B.CreateCall(
      B.GetInsertBlock()->getModule()->getOrInsertFunction(
          (RoutinePrefix + Twine(Count)).str(), FunctionType::get(T, true)),
      Arguments);
  for (unsigned I = 0; I < Count; ++I)
    give(B.CreateTrunc(B.CreateExtractValue(Words, I), B.getIntNTy(Bits)));
  return true;
}

Routine *routineOf(const CallBase &Call) {
  return reinterpret_cast<Routine *>(
      cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue());
}

SmallVector<Value *, 4> Operation::split(Value *Whole, unsigned Lanes) {
  unsigned Bits = Whole->getType()->getIntegerBitWidth() / Lanes;
  SmallVector<Value *, 4> Parts;
  for (unsigned I = 0; I < Lanes; ++I)
    Parts.push_back(B.CreateTrunc(I ? B.CreateLShr(Whole, I * Bits) : Whole,
                                  B.getIntNTy(Bits)));
  return Parts;
}

Value *Operation::join(ArrayRef<Value *> Lanes) {
  unsigned Bits = Lanes[0]->getType()->getIntegerBitWidth();
  Type *T = B.getIntNTy(Bits * Lanes.size());
  Value *Whole = B.CreateZExt(Lanes[0], T);
  for (unsigned I = 1; I < Lanes.size(); ++I)
    Whole = B.CreateOr(Whole, B.CreateShl(B.CreateZExt(Lanes[I], T), I * Bits));
  return Whole;
}

Value *toBits(IRBuilder<> &B, Value *V) {
  Type *T = V->getType();
  return T->isPointerTy()
             ? B.CreatePtrToInt(V, B.getInt64Ty())
             : B.CreateBitCast(V, B.getIntNTy(T->getPrimitiveSizeInBits()));
}

Value *fromBits(IRBuilder<> &B, Value *Bits, Type *T) {
  return T->isPointerTy() ? B.CreateIntToPtr(Bits, T)
                          : B.CreateBitCast(Bits, T);
}

} // namespace cuda2ir::emulator
