// Our IR passes. Each is a function in a file of its own that returns whether
// it changed anything, and a line in PassRegistry.def.

#ifndef CUDA2IR_PASSES_PASSES_H
#define CUDA2IR_PASSES_PASSES_H

namespace llvm {
class Function;
class Instruction;
class Module;
class PassBuilder;
} // namespace llvm

namespace cuda2ir {

#define MODULE_PASS(Name, Function) bool Function(llvm::Module &M);
#define FUNCTION_PASS(Name, Run) bool Run(llvm::Function &F);
#include "Passes/PassRegistry.def"

/// The module flag of code that other files may be linked to.
inline constexpr char RelocatableFlag[] = "cuda2ir.relocatable";

/// Replaces what the front end left of CUDA's built-ins with plain NVPTX IR.
void lowerCuda(llvm::Module &M);

/// `defineConversions` for a function that is linked in after the lowering.
bool defineConversionsIn(llvm::Function &F);

/// Whether I is the memset by which `hideUndefined` marks a variable as unset.
bool isUnsetFill(const llvm::Instruction &I);

/// Makes each pass known by its name, and adds ours to the default pipelines.
void registerPasses(llvm::PassBuilder &Builder);

} // namespace cuda2ir

#endif
