#include "Driver/UnlinkableCode.h"

#include "Backend/Backend.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cuda2ir {

static bool isOfDeviceRuntime(const Function &F) {
  return F.isDeclaration() && !F.use_empty() &&
         (F.getName().starts_with("cuda") ||
          F.getName().starts_with("__cudaCDP"));
}

void removeUnlinkableCode(Module &M, const CompileOptions &Options,
                          Diagnostics &Messages) {
  SetVector<Constant *> Unlinkable;
  for (const GlobalValue *Symbol : unresolvedSymbols(M))
    Unlinkable.insert(const_cast<GlobalValue *>(Symbol));
  for (Function &F : M)
    if (isOfDeviceRuntime(F))
      Unlinkable.insert(&F);
  if (Unlinkable.empty())
    return;
  for (const Constant *Symbol : Unlinkable)
    if (!Options.NoWarnings)
      Messages.push_back({Severity::Note,
                          {M.getSourceFileName()},
                          "functions that need '" +
                              demangle(Symbol->getName()) +
                              "' are left out; -rdc=true keeps them"});

  for (size_t I = 0; I < Unlinkable.size(); ++I)
    for (User *Dependent : Unlinkable[I]->users()) {
      auto *Global = dyn_cast<GlobalValue>(Dependent);
      if (auto *Inside = dyn_cast<Instruction>(Dependent))
        Unlinkable.insert(Inside->getFunction());
      else if (!Global || !Global->hasAppendingLinkage())
        Unlinkable.insert(cast<Constant>(Dependent));
    }
  std::vector<GlobalValue *> Symbols;
  for (Constant *Each : Unlinkable)
    if (auto *Symbol = dyn_cast<GlobalValue>(Each))
      Symbols.push_back(Symbol);
  removeFromUsedLists(
      M, [&](Constant *Used) { return is_contained(Symbols, Used); });
  for (GlobalValue *Symbol : Symbols) {
    Symbol->replaceAllUsesWith(Constant::getNullValue(Symbol->getType()));
    Symbol->eraseFromParent();
  }
}

} // namespace cuda2ir
