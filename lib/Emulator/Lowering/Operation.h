// One PTX instruction, as a function from the bits of its sources to the bits
// of its results. Inline PTX, NVVM intrinsics and plain IR all come down to it,
// so each meaning is written once.

#pragma once

#include "Emulator/Execution/HostMath.h"
#include "Emulator/Execution/Routines.h"
#include "Emulator/Instrument/HostCall.h"

namespace cuda2ir::emulator {

/// Metadata on instructions that already compute what the GPU does.
inline constexpr llvm::StringRef LoweredMark = "cuda2ir.lowered";

struct PtxType {
  char Kind = 'b';    ///< `b`, `u`, `s`, `f`, or `p` for a predicate.
  unsigned Bits = 32; ///< Of one lane.
  unsigned Lanes = 1;
  Format Real = Format::F32;

  bool isFloat() const { return Kind == 'f'; }
  bool isSigned() const { return Kind == 's'; }
  bool is(Format Which) const { return isFloat() && Real == Which; }
  unsigned size() const { return Bits * Lanes; }
};

std::optional<PtxType> parsePtxType(llvm::StringRef Name);

/// A builder takes the modifiers, types and sources that it understands. If any
/// is missing or left over, the operation has failed.
class Operation {
public:
  /// Sources are integers, or floating-point constants for literals.
  Operation(llvm::IRBuilder<> &B, llvm::StringRef Opcode,
            llvm::ArrayRef<llvm::Value *> Sources, unsigned Wanted);

  /// Whether the instruction is known, and Results holds the Wanted values.
  bool build();

  bool named(std::initializer_list<llvm::StringRef> Names) const {
    return llvm::is_contained(Names, Name);
  }
  bool take(llvm::StringRef Modifier);
  /// The modifier that is one of Choices, or nothing.
  llvm::StringRef takeOneOf(std::initializer_list<llvm::StringRef> Choices);
  /// The same, but the earliest in the opcode if it has several.
  llvm::StringRef takeFirstOf(std::initializer_list<llvm::StringRef> Choices);
  std::optional<Rounding> takeRounding(llvm::StringRef Suffix = "");
  PtxType takeType();
  /// For a type that says nothing, and that an intrinsic's name leaves out.
  void takeTypeIfAny() { Types.clear(); }
  bool isOnFloats() const { return !Types.empty() && Types[0].isFloat(); }
  bool isPlain() const { return Modifiers.empty(); }

  llvm::Value *takeSource(unsigned Bits);
  llvm::Value *takeSource(PtxType T);
  llvm::Value *takePointer() {
    return B.CreateIntToPtr(takeSource(64), B.getPtrTy());
  }
  unsigned sourcesLeft() const { return Sources.size(); }
  bool nextIsPredicate() const { return Sources[0]->getType()->isIntegerTy(1); }

  /// The lanes of a packed value, lowest first, and the reverse.
  llvm::SmallVector<llvm::Value *, 4> split(llvm::Value *Whole, unsigned Lanes);
  llvm::Value *join(llvm::ArrayRef<llvm::Value *> Lanes);

  /// Both return true, so a builder can return them to say that the opcode is
  /// its own.
  bool give(llvm::Value *Result) {
    Results.push_back(Result);
    return true;
  }
  bool fail() { return Failed = true; }

  /// Calls a routine, and gives Count results of this many Bits. Returns true.
  template <class Form>
  bool run(Routine *Target, Form How, llvm::ArrayRef<llvm::Value *> Operands,
           unsigned Count = 0, unsigned Bits = 32) {
    static_assert(sizeof How <= 8, "a form is one word");
    uint64_t Word = 0;
    std::memcpy(&Word, &How, sizeof How);
    return runWith(Target, Word, Operands, Count, Bits);
  }

  llvm::IRBuilder<> &B;
  llvm::StringRef Opcode, Name;
  const unsigned Wanted;
  llvm::SmallVector<llvm::Value *, 4> Results;
  bool SignExtends = false;     ///< Into a register wider than the result.
  llvm::Value *Carry = nullptr; ///< Where the thread's carry flag is.

private:
  bool runWith(Routine *Target, uint64_t Form,
               llvm::ArrayRef<llvm::Value *> Operands, unsigned Count,
               unsigned Bits);

  llvm::SmallVector<llvm::StringRef> Modifiers;
  llvm::SmallVector<PtxType, 3> Types;
  llvm::ArrayRef<llvm::Value *> Sources;
  bool Failed = false;
};

/// Each of these returns whether the instruction is of its family.
bool buildFloat(Operation &Op);
bool buildConversion(Operation &Op);
bool buildComparison(Operation &Op);
bool buildInteger(Operation &Op);
bool buildBitwise(Operation &Op);
bool buildMemory(Operation &Op);
bool buildThread(Operation &Op);
bool buildMatrix(Operation &Op);
bool buildAsync(Operation &Op);
bool buildTexture(Operation &Op);

/// Null unless Name is a special register of clusters.
llvm::Value *buildClusterRegister(llvm::IRBuilder<> &B, llvm::StringRef Name);

/// Takes the first state space, and returns its address space.
unsigned takeSpace(Operation &Op);
/// Call it last, since a cache policy is the last source.
void ignoreCacheHints(Operation &Op);

/// A division or remainder, and a shift, that is defined on all operands.
llvm::Value *createDivision(llvm::IRBuilder<> &B,
                            llvm::Instruction::BinaryOps Opcode, llvm::Value *X,
                            llvm::Value *Y);
llvm::Value *createShift(llvm::IRBuilder<> &B,
                         llvm::Instruction::BinaryOps Opcode, llvm::Value *X,
                         llvm::Value *Amount);

/// A value as one integer of its size, and the reverse.
llvm::Value *toBits(llvm::IRBuilder<> &B, llvm::Value *V);
llvm::Value *fromBits(llvm::IRBuilder<> &B, llvm::Value *Bits, llvm::Type *T);

template <class Function>
llvm::Value *callPure(llvm::IRBuilder<> &B, Function *Host,
                      llvm::ArrayRef<llvm::Value *> Arguments) {
  llvm::CallInst *Call = callHost(B, Host, Arguments);
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(llvm::Attribute::WillReturn);
  return Call;
}

template <class Enum> llvm::Value *hostEnum(llvm::IRBuilder<> &B, Enum Value) {
  return B.getInt32(static_cast<uint32_t>(Value));
}

} // namespace cuda2ir::emulator
