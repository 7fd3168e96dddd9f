// One input, for one architecture, from its file to finished IR.

#pragma once

#include "Driver/Jobs.h"
#include "Kernel/KernelFacts.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace cuda2ir {

/// `-w`, `-Werror` and the rules and warnings that are turned off.
void applyWarningFlags(Diagnostics &Messages, const CompileOptions &Options);

struct KernelVariant;
struct ParsedUnit;

class Translation {
public:
  /// With ForTuning, it keeps what emitVariant needs.
  static Result<Translation> create(const Job &Work, Diagnostics &Messages,
                                    bool ForTuning = false);
  Translation(Translation &&);
  ~Translation();

  const Target &target() const { return For; }
  const std::vector<KernelSignature> &kernels() const { return Kernels; }
  /// Call this before emitting PTX, which changes the module.
  std::vector<KernelFacts> facts() const { return gatherFacts(*Module); }
  const llvm::Module &module() const { return *Module; }
  llvm::Module &module() { return *Module; }

  /// The files that it was made from, if dependencies were asked for.
  const std::vector<std::string> &dependencies() const { return Dependencies; }

  /// Emitting PTX or a cubin changes the module, so it must come last.
  Result<std::string> emit(OutputKind Kind, Diagnostics &Messages);

  /// For tuning: the module as it was before the optimiser.
  const llvm::Module &unoptimized() const { return *Unoptimized; }
  /// For tuning: the PTX of one kernel alone, compiled as a variant.
  Result<std::string> emitVariant(const KernelVariant &Kernel) const;

private:
  explicit Translation(const Job &Work);
  Status build(const Job &Work, Diagnostics &Messages);
  Result<ParsedUnit> load(const std::string &Path, const Job &Work,
                          const CompileOptions &With, Diagnostics &Messages);
  Result<ParsedUnit> loadLinked(const Job &Work, Diagnostics &Messages);

  CompileOptions Options;
  Target For;
  bool IsCuda = false, ForTuning = false;
  std::vector<KernelSignature> Kernels;
  std::vector<std::string> Dependencies;
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> Module, Unoptimized;
};

} // namespace cuda2ir
