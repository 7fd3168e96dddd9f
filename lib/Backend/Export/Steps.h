// The steps of exportModule, each in a source file of its own.

#pragma once

#include "Backend/Export/Export.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace cuda2ir::exporting {

/// The form of IR that a consumer reads.
struct IrDialect {
  /// libNVVM reads the IR of this release, for every architecture.
  static constexpr unsigned NvvmRelease = 7;

  unsigned Release = 0; ///< Of LLVM.
  std::string Name;     ///< For messages.
  /// libNVVM wants `byval(T)` from compute_100 on, and refuses it before.
  bool HasTypedByVal = true;

  bool isNvvm() const { return Release == NvvmRelease; }
  bool hasTypedPointers() const { return Release < 15; }
  /// Whether values of this scalar type are written as `i16`, because the
  /// consumer cannot compute with them.
  bool hides(const llvm::Type *T) const {
    return (T->isBFloatTy() && Release < 17) || (T->isHalfTy() && isNvvm());
  }
};

/// An intrinsic in an older form would clash with LLVM 22's, so its name has
/// this in front until it is printed.
constexpr llvm::StringLiteral OldFormPrefix = "old.";

template <class Predicate>
std::vector<llvm::Instruction *> instructionsIf(llvm::Module &M,
                                                Predicate Holds) {
  std::vector<llvm::Instruction *> Found;
  for (llvm::Function &F : M)
    for (llvm::Instruction &I : llvm::instructions(F))
      if (Holds(I))
        Found.push_back(&I);
  return Found;
}

/// Whether that release's llc knows the architecture.
bool hasArchitecture(unsigned Release, const Target &For);
/// Fits For and the module to the PTX version that the release's llc can write.
Status lowerPtxVersion(llvm::Module &M, const IrDialect &To, Target &For);

/// Gives each intrinsic the consumer's form of it, where there is one.
void useOldForms(llvm::Module &M, const IrDialect &To);
bool hasIntrinsic(const IrDialect &To, const llvm::CallBase &Call);

/// Whether the consumer would refuse I, or give it another meaning.
bool needsPtx(const llvm::Instruction &I, const IrDialect &To);
/// Whether I's result depends on its function's flushing of denormals.
bool flushesDenormals(const llvm::Instruction &I);

/// Replaces each instruction by inline PTX with the same meaning.
Status replaceByPtx(llvm::ArrayRef<llvm::Instruction *> Instructions,
                    const IrDialect &To, const Target &For);

/// Rewrites the parameters and results that the consumer would pass wrongly.
void guardCalls(llvm::Module &M, const IrDialect &To, bool IsWholeProgram);

/// Marks kernels, and adjusts symbols and the module's metadata.
Status adaptSymbols(llvm::Module &M, const IrDialect &To);

void addTritonAdaptors(llvm::Module &M);

/// The first release for which we write this attribute in LLVM 22's form.
unsigned firstReleaseOf(llvm::Attribute::AttrKind Kind);

std::string printModule(llvm::Module &M, const IrDialect &To);
/// For LLVM 19 and later.
std::string writeOldBitcode(const llvm::Module &Adapted, const IrDialect &To);

inline Failure inexpressible(const IrDialect &To, const llvm::Twine &What,
                             const llvm::GlobalValue &In) {
  return inputError((To.Name + " cannot express " + What + ", which '" +
                     In.getName() + "' uses")
                        .str());
}

} // namespace cuda2ir::exporting
