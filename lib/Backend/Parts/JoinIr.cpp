// Optimises the parts of a module, and links their kernels back into it. The
// variables stay in the module, and the parts only refer to them.

#include "Backend/Parts/Parts.h"

#include "Kernel/Metadata.h"
#include "Passes/Passes.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Instructions before the optimiser.
constexpr uint64_t PartSize = 10000;

/// Whether no kernel can tell if another has a copy of its own.
bool mayCopy(const GlobalVariable &Variable) {
  return Variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED ||
         (Variable.isConstant() && Variable.hasGlobalUnnamedAddr());
}

/// Leaves only what the whole module lacks, and returns that as bitcode.
std::string writeCode(Module &Part) {
  for (GlobalVariable &Variable : make_early_inc_range(Part.globals()))
    if (Variable.hasAppendingLinkage()) {
      Variable.eraseFromParent();
    } else if (!Variable.hasLocalLinkage()) {
      Variable.setInitializer(nullptr);
      Variable.setLinkage(GlobalValue::ExternalLinkage);
      Variable.setComdat(nullptr);
    }
  for (NamedMDNode &List : make_early_inc_range(Part.named_metadata()))
    if (!is_contained<StringRef>({"llvm.dbg.cu", "llvm.module.flags"},
                                 List.getName()))
      List.eraseFromParent();
  std::string Bitcode;
  raw_string_ostream Out(Bitcode);
  WriteBitcodeToFile(Part, Out);
  return Bitcode;
}

/// A part's code may count on an alignment that it has raised.
void adoptAlignments(Module &Whole, const Module &Part) {
  for (const GlobalVariable &Used : Part.globals())
    if (GlobalVariable *Own = Whole.getGlobalVariable(Used.getName());
        Own && !Used.hasLocalLinkage() &&
        Used.getAlign().valueOrOne() > Own->getAlign().valueOrOne())
      Own->setAlignment(Used.getAlign());
}

/// Leaves a declaration of each kernel, and no other function's definition.
void removeCode(Module &M) {
  SmallVector<Function *> Callees;
  for (Function &F : M)
    if (!F.isDeclaration()) {
      if (!isKernel(F))
        Callees.push_back(&F);
      F.deleteBody();
      F.setComdat(nullptr);
    }
  for (Function *F : Callees)
    F->eraseFromParent();
}

} // namespace

Result<bool>
optimizeInParts(Module &M, Diagnostics &Messages,
                function_ref<Status(Module &, Diagnostics &)> Optimize) {
  auto Parts = divideKernels(M, PartSize, /*Inlined=*/true);
  if (Parts.empty())
    return false;
  // Another part may read or write these.
  SmallVector<std::pair<GlobalVariable *, GlobalValue::LinkageTypes>> Exposed;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasLocalLinkage() && !mayCopy(Variable)) {
      Exposed.emplace_back(&Variable, Variable.getLinkage());
      Variable.setLinkage(GlobalValue::ExternalLinkage);
    }
  scope_exit Hide([&] {
    for (auto [Variable, Linkage] : Exposed)
      Variable->setLinkage(Linkage);
  });
  auto Work = [&](Module &Part, Diagnostics &Said) -> Result<std::string> {
    NamedMDNode *Mark = Part.getOrInsertNamedMetadata(PartMark);
    CUDA2IR_TRY(Optimize(Part, Said));
    Mark->eraseFromParent();
    // Most pointers to functions become calls, so only now is it clear.
    return hasFunctionPointers(Part) ? "" : writeCode(Part);
  };
  size_t Earlier = Messages.size();
  CUDA2IR_TRY_VALUE(Optimized, forEachPart(M, Parts, Messages, Work));
  if (is_contained(Optimized, "")) {
    Messages.resize(Earlier);
    return false;
  }

  removeCode(M);
  // That frees their names for the first part.
  removeUnusedVariables(M, /*OnlyLocal=*/true);
  Linker Whole(M);
  for (const std::string &Bitcode : Optimized) {
    std::unique_ptr<Module> Part =
        cantFail(parseBitcodeFile({Bitcode, ""}, M.getContext()));
    adoptAlignments(M, *Part);
    if (Whole.linkInModule(std::move(Part)))
      return internalError("the parts of the module cannot be linked");
  }
  for (const std::vector<std::string> &Kernels : Parts)
    for (const std::string &Name : Kernels)
      M.getFunctionList().splice(M.end(), M.getFunctionList(),
                                 M.getFunction(Name)->getIterator());
  return true;
}

} // namespace cuda2ir
