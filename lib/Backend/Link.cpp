#include "Backend/Backend.h"

#include "Backend/Steps.h"
#include "Kernel/LaunchSite.h"
#include "Kernel/Metadata.h"

#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace cuda2ir {

Status preparePart(Module &M, Origin From, CompileOptions Options,
                   const Target &For, Diagnostics &Messages) {
  Options.Kernels.clear();
  Options.PassPlugins.clear();
  // The answers depend on the part's own module flags.
  Options.Passes =
      M.getFunction("__nvvm_reflect") ? "nvvm-reflect" : "no-op-module";
  Options.OptLevel.reset();
  Options.Specialize = false;
  Options.Block = Options.Grid = "";
  return finishModule(M, From, Options, For, Messages);
}

/// Launches name their kernel, so two static kernels of one name are told apart
/// here, before the linker would do it.
static void renameClashingKernels(const Module &Whole, Module &Part) {
  std::vector<LaunchSite> Sites = readLaunches(Part);
  clearLaunches(Part);
  for (Function &F : Part) {
    std::string Old = F.getName().str();
    for (unsigned N = 2;
         isKernel(F) && F.hasLocalLinkage() && Whole.getNamedValue(F.getName());
         ++N)
      F.setName(Old + "_" + Twine(N));
    for (LaunchSite &Site : Sites)
      if (Site.Symbol == Old)
        Site.Symbol = F.getName();
  }
  for (const LaunchSite &Site : Sites)
    addLaunch(Part, Site);
}

Status linkModule(Module &Whole, std::unique_ptr<Module> Part,
                  Diagnostics &Messages) {
  MessageScope Scope(Whole.getContext(), Messages);
  std::string Name = Part->getModuleIdentifier();
  renameClashingKernels(Whole, *Part);
  reconcileFloatModes(Whole, *Part);
  if (Linker::linkModules(Whole, std::move(Part)))
    return inputError("cannot link '" + Name + "'");
  return success();
}

Status linkLibrary(Module &Whole, std::unique_ptr<Module> Library,
                   Diagnostics &Messages) {
  MessageScope Scope(Whole.getContext(), Messages);
  std::string Name = Library->getModuleIdentifier();
  auto MakePrivate = [](Module &M, const StringSet<> &Linked) {
    internalizeModule(M, [&](const GlobalValue &Global) {
      return !Linked.contains(Global.getName());
    });
  };
  if (Linker::linkModules(Whole, std::move(Library), Linker::LinkOnlyNeeded,
                          MakePrivate))
    return inputError("cannot link '" + Name + "'");
  return success();
}

} // namespace cuda2ir
