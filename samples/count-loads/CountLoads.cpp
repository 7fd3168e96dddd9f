// A pass plug-in that counts the loads from global memory in a whole program.
// Before each load that may be one, it calls `count_load` from library.cu with
// the counter that report.cuh declares. docs/guides/build.md has the commands.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace {

/// False where the address is known to lie elsewhere. The library tests the
/// rest when the kernel runs.
bool mayReadGlobalMemory(const LoadInst &Load) {
  const Value *Object = getUnderlyingObject(Load.getPointerOperand());
  const auto *Parameter = dyn_cast<Argument>(Object);
  return !isa<AllocaInst>(Object) &&
         !(Parameter && Parameter->hasByValAttr()) &&
         Object->getType()->getPointerAddressSpace() <=
             NVPTXAS::ADDRESS_SPACE_GLOBAL;
}

struct CountLoads : PassInfoMixin<CountLoads> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    auto Counter = find_if(M.globals(), [](const GlobalVariable &Variable) {
      return demangle(Variable.getName()) == "count_loads_counter";
    });
    if (Counter == M.global_end())
      return PreservedAnalyses::all();

    IRBuilder<> B(M.getContext());
    FunctionCallee Count = M.getOrInsertFunction("count_load", B.getVoidTy(),
                                                 B.getPtrTy(), B.getPtrTy());
    for (Function &F : M) {
      // The optimiser may have found that F only reads memory.
      if (!F.isDeclaration())
        F.removeFnAttr(Attribute::Memory);
      for (Instruction &I : instructions(F))
        if (auto *Load = dyn_cast<LoadInst>(&I);
            Load && mayReadGlobalMemory(*Load)) {
          B.SetInsertPoint(Load);
          B.CreateCall(Count, {B.CreateAddrSpaceCast(Load->getPointerOperand(),
                                                     B.getPtrTy()),
                               B.CreateAddrSpaceCast(&*Counter, B.getPtrTy())});
        }
    }
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

bool parsePass(StringRef Name, ModulePassManager &Passes,
               ArrayRef<PassBuilder::PipelineElement>) {
  if (Name != "count-loads")
    return false;
  Passes.addPass(CountLoads());
  return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "count-loads", "1",
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(parsePass);
          }};
}
