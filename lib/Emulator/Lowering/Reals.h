// From the bits of a floating-point register to a float or double, and back.

#pragma once

#include "Emulator/Lowering/Operation.h"

namespace cuda2ir::emulator {

/// What an instruction does to its exact result.
struct ResultModifiers {
  Rounding Mode = Rounding::Nearest;
  bool Flushes = false;   ///< `.ftz`
  bool Saturates = false; ///< `.sat`
  bool Rectifies = false; ///< `.relu`
  bool Finite = false;    ///< `.satfinite`
  bool KeepsNaN = false;  ///< Rather than give the GPU's one NaN.
};

/// Turns a subnormal number into a zero of its sign.
llvm::Value *flush(llvm::IRBuilder<> &B, llvm::Value *Bits, Format Real);

/// One lane as a double if it is one, and otherwise as a float.
llvm::Value *decode(llvm::IRBuilder<> &B, llvm::Value *Bits, PtxType T,
                    bool Flushes);

/// A float or double as the bits of one lane.
llvm::Value *encode(llvm::IRBuilder<> &B, llvm::Value *X, PtxType T,
                    const ResultModifiers &How);

/// Whatever its operands, an operation on floats gives just one NaN.
llvm::Value *canonicalNaN(llvm::IRBuilder<> &B, llvm::Value *X);

} // namespace cuda2ir::emulator
