// The fast paths of EmulatedGpu::resolve, built into the compiled code. What
// they cannot settle, they leave to that function.

#pragma once

#include "Emulator/Instrument/Instrument.h"

namespace cuda2ir::emulator {

/// Whether Pointer is known to point into shared memory.
bool staysInBlock(const llvm::Value *Pointer);

/// For the accesses of one function.
class Lookups {
public:
  Lookups(llvm::Function &F, Instrumentation &With) : F(F), With(With) {}

  /// The host's address for a plain access. Static is its StaticAccess.
  llvm::Value *lookUp(llvm::IRBuilder<> &B, llvm::Value *Pointer, uint64_t Size,
                      llvm::Align Alignment, llvm::Constant *Static);
  /// If Load reads a member of a struct that the kernel was given, makes it
  /// read the launch's own bytes, and returns true.
  bool readParameter(llvm::LoadInst &Load);
  /// Says that the local variable at Address has these bytes of the host's.
  void addLocal(llvm::IRBuilder<> &B, llvm::Value *Address,
                llvm::AllocaInst &Slot);

private:
  /// The members of an Object or a View.
  struct Range {
    llvm::Value *Start, *Size, *Host;
  };

  bool isKernel() const { return F.hasExternalLinkage() && F.use_empty(); }
  std::optional<Range> viewFor(llvm::Value *Pointer);
  Range cachedFor(llvm::IRBuilder<> &B, llvm::Value *Address);

  llvm::Function &F;
  Instrumentation &With;
  llvm::DenseMap<const llvm::Value *, Range> Views, Locals;
};

} // namespace cuda2ir::emulator
