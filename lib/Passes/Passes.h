// Our IR passes. A pass is a function in a file of its own, with a line in
// PassRegistry.def. A module or function pass returns whether it changed the
// IR. A loop pass keeps every analysis up to date.

#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class Instruction;
class Loop;
struct LoopStandardAnalysisResults;
} // namespace llvm

namespace cuda2ir {

#define MODULE_PASS(Name, Run) bool Run(llvm::Module &M);
#define FUNCTION_PASS(Name, Run)                                               \
  bool Run(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
#define LOOP_PASS(Name, Run)                                                   \
  void Run(llvm::Loop &L, llvm::LoopStandardAnalysisResults &Analyses);
#include "Passes/PassRegistry.def"

/// The registered name of the pass that the function Run implements.
template <auto Run> inline constexpr const char *PassName = nullptr;
#define MODULE_PASS(Name, Run)                                                 \
  template <> inline constexpr const char *PassName<Run> = Name;
#define FUNCTION_PASS MODULE_PASS
#define LOOP_PASS MODULE_PASS
#include "Passes/PassRegistry.def"

/// The module flag of code that other files may be linked to.
inline constexpr char RelocatableFlag[] = "cuda2ir.relocatable";

/// The named metadata of a module that has only some of a file's kernels.
inline constexpr char PartMark[] = "cuda2ir.part";

/// Metadata on a local array that is not worth registers.
inline constexpr char RarelyUsedMetadata[] = "cuda2ir.rarely-used";

/// Marks the functions whose calls stand for an undefined value. Its value is
/// the text of a warning that stands whatever becomes of the call's result.
inline constexpr char UndefinedValueAttribute[] = "cuda2ir.undefined";

/// `defineConversions` for a function that is linked in after the lowering.
bool defineConversionsIn(llvm::Function &F);

/// Whether I is the memset by which `hideUndefined` marks a variable as unset.
bool isUnsetFill(const llvm::Instruction &I);

/// Whether V is what `hideUndefined` divides by in place of 0.
bool isHiddenZero(const llvm::Value &V);

} // namespace cuda2ir
