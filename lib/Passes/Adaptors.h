// LLVM's pass managers take classes, and our passes are functions.
// `add<keepVectors>(Passes)` wraps one, and appends it to a pass manager.

#pragma once

#include "Passes/Passes.h"

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace cuda2ir {

/// The class for the pass that the function Run implements.
template <auto Run> struct Pass : llvm::PassInfoMixin<Pass<Run>> {
  static constexpr bool OnModule =
      std::is_invocable_v<decltype(Run), llvm::Module &>;

  static llvm::StringRef name() { return PassName<Run>; }
  /// LLVM skips a pass that is not required in an `optnone` function.
  static bool isRequired() { return OnModule; }

  template <class Unit>
  llvm::PreservedAnalyses run(Unit &IR, llvm::AnalysisManager<Unit> &Analyses) {
    bool Changed = false;
    if constexpr (OnModule)
      Changed = Run(IR);
    else
      Changed = Run(IR, Analyses);
    return Changed ? llvm::PreservedAnalyses::none()
                   : llvm::PreservedAnalyses::all();
  }
  llvm::PreservedAnalyses run(llvm::Loop &L, llvm::LoopAnalysisManager &,
                              llvm::LoopStandardAnalysisResults &Analyses,
                              llvm::LPMUpdater &) {
    Run(L, Analyses);
    return llvm::PreservedAnalyses::all();
  }
};

/// A function pass that runs Run, on each loop if that is a loop pass.
template <auto Run> auto onFunction() {
  if constexpr (std::is_invocable_v<decltype(Run), llvm::Loop &,
                                    llvm::LoopStandardAnalysisResults &>)
    return llvm::createFunctionToLoopPassAdaptor(Pass<Run>());
  else
    return Pass<Run>();
}

template <auto Run> void add(llvm::LoopPassManager &Passes) {
  Passes.addPass(Pass<Run>());
}
template <auto Run> void add(llvm::FunctionPassManager &Passes) {
  Passes.addPass(onFunction<Run>());
}
template <auto Run> void add(llvm::CGSCCPassManager &Passes) {
  Passes.addPass(llvm::createCGSCCToFunctionPassAdaptor(onFunction<Run>()));
}
template <auto Run> void add(llvm::ModulePassManager &Passes) {
  if constexpr (Pass<Run>::OnModule)
    Passes.addPass(Pass<Run>());
  else
    Passes.addPass(llvm::createModuleToFunctionPassAdaptor(onFunction<Run>()));
}

} // namespace cuda2ir
