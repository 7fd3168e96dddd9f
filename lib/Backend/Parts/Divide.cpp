// Chooses the parts, and gives each to a thread. LLVM lets only one thread into
// a context, so each reads its part from the bitcode of the whole.

#include "Backend/Parts/Parts.h"

#include "Kernel/Metadata.h"
#include "Passes/Passes.h"
#include "Support/Cores.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr uint64_t FewestParts = 4, MostParts = 32;

/// The defined functions that F calls or takes the address of, with repeats.
SmallVector<const Function *> namedBy(const Function &F) {
  SmallVector<const Function *> Named;
  for (const Instruction &I : instructions(F))
    for (const Value *Operand : I.operands())
      if (const auto *Other = dyn_cast<Function>(Operand);
          Other && !Other->isDeclaration())
        Named.push_back(Other);
  return Named;
}

/// Whether only code names the functions, and nothing names a kernel.
bool mayDivide(const Module &M) {
  return M.getModuleInlineAsm().empty() && M.alias_empty() &&
         !M.getModuleFlag(RelocatableFlag) &&
         all_of(M.globals(), std::mem_fn(&Value::hasName)) &&
         all_of(M, [](const Function &F) {
           if (F.isDeclaration())
             return true;
           if (isKernel(F))
             return !F.hasLocalLinkage() &&
                    none_of(F.users(), IsaPred<Instruction>) &&
                    !F.hasAddressTaken(nullptr, false, true,
                                       /*IngoreLLVMUsed=*/true);
           return F.hasName() && F.hasLocalLinkage() &&
                  all_of(F.users(), IsaPred<Instruction>);
         });
}

uint64_t inlinedSize(const Function &F,
                     DenseMap<const Function *, uint64_t> &Known) {
  if (auto [Found, IsNew] = Known.try_emplace(&F, 0); !IsNew)
    return Found->second;
  uint64_t Size = F.getInstructionCount();
  for (const Function *Callee : namedBy(F))
    Size += inlinedSize(*Callee, Known);
  // Nothing larger is inlined.
  return Known[&F] = std::min<uint64_t>(Size, 1 << 20);
}

/// For each function of a part, the name that it has there.
using Names = StringMap<std::string>;

std::vector<Names>
nameFunctions(const Module &M,
              const std::vector<std::vector<std::string>> &Parts) {
  std::vector<Names> All;
  SmallPtrSet<const Function *, 32> Taken;
  for (auto [Index, Kernels] : enumerate(Parts)) {
    SetVector<const Function *> Reached;
    for (const std::string &Name : Kernels)
      Reached.insert(M.getFunction(Name));
    Names &Own = All.emplace_back();
    for (size_t Next = 0; Next < Reached.size(); ++Next) {
      const Function &F = *Reached[Next];
      Own[F.getName()] =
          F.getName().str() +
          (Taken.insert(&F).second ? "" : ".part" + std::to_string(Index));
      Reached.insert_range(namedBy(F));
    }
  }
  return All;
}

std::unique_ptr<Module> readPart(StringRef Bitcode, const Names &Functions,
                                 bool IsFirst, LLVMContext &Context) {
  std::unique_ptr<Module> M =
      cantFail(getLazyBitcodeModule({Bitcode, ""}, Context));
  auto IsForeign = [&](const Function &F) {
    return !F.isDeclaration() && !Functions.contains(F.getName());
  };
  removeFromUsedLists(*M, [&](Constant *Used) {
    const auto *F = dyn_cast<Function>(Used);
    return F ? IsForeign(*F) : !IsFirst;
  });
  SmallVector<Function *> Foreign;
  for (Function &F : *M)
    if (IsForeign(F))
      Foreign.emplace_back(&F)->deleteBody();
  cantFail(M->materializeAll());
  for (Function *F : Foreign) {
    F->removeDeadConstantUsers();
    F->eraseFromParent();
  }
  for (const auto &[Old, New] : Functions)
    M->getFunction(Old)->setName(New);
  removeUnusedVariables(*M, /*OnlyLocal=*/IsFirst);
  return M;
}

} // namespace

void removeUnusedVariables(Module &M, bool OnlyLocal) {
  for (bool Removed = true; std::exchange(Removed, false);)
    for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
      Variable.removeDeadConstantUsers();
      if (Variable.use_empty() &&
          (OnlyLocal ? Variable.hasLocalLinkage()
                     : !Variable.hasAppendingLinkage())) {
        Variable.eraseFromParent();
        Removed = true;
      }
    }
}

bool hasFunctionPointers(const Module &M) {
  return any_of(M, [](const Function &F) {
    return !F.isDeclaration() && !isKernel(F) && F.hasAddressTaken();
  });
}

std::vector<std::vector<std::string>>
divideKernels(const Module &M, uint64_t PartSize, bool Inlined) {
  std::vector<std::pair<const Function *, uint64_t>> Kernels;
  DenseMap<const Function *, uint64_t> Known;
  uint64_t Total = 0;
  for (const Function &F : M)
    if (isKernel(F) && !F.isDeclaration())
      Total += Kernels
                   .emplace_back(&F, Inlined ? inlinedSize(F, Known)
                                             : F.getInstructionCount())
                   .second;
  if (Total < FewestParts * PartSize || !mayDivide(M))
    return {};
  PartSize = std::max(PartSize, Total / MostParts);
  std::vector<std::vector<std::string>> Parts;
  uint64_t Filled = PartSize;
  for (auto [Kernel, Size] : Kernels) {
    if (Filled >= PartSize) {
      Parts.emplace_back();
      Filled = 0;
    }
    Parts.back().push_back(Kernel->getName().str());
    Filled += Size;
  }
  if (Parts.size() == 1)
    Parts.clear();
  return Parts;
}

Result<std::vector<std::string>>
forEachPart(const Module &M, const std::vector<std::vector<std::string>> &Parts,
            Diagnostics &Messages, PartWork Work) {
  std::vector<Names> Functions = nameFunctions(M, Parts);
  SmallString<0> Bitcode;
  raw_svector_ostream Out(Bitcode);
  WriteBitcodeToFile(M, Out);

  std::vector<Result<std::string>> Done(Parts.size(), std::string());
  std::vector<Diagnostics> Said(Parts.size());
  auto Run = [&](size_t I) {
    TimeTraceScope Timed("Part");
    LLVMContext Context;
    Context.setDiscardValueNames(M.getContext().shouldDiscardValueNames());
    Done[I] = Work(*readPart(Bitcode, Functions[I], I == 0, Context), Said[I]);
  };
  // A trace follows one thread.
  if (unsigned Threads = threadsToUse();
      Threads > 1 && !timeTraceProfilerEnabled()) {
    DefaultThreadPool Pool(hardware_concurrency(Threads));
    for (size_t I = 0; I < Parts.size(); ++I)
      Pool.async(Run, I);
  } else {
    for_each(seq(Parts.size()), Run);
  }

  // Parts with a copy of one function say the same about it.
  StringSet<> Earlier;
  for (const Diagnostics &OfPart : Said) {
    copy_if(OfPart, std::back_inserter(Messages), [&](const Diagnostic &Each) {
      return !Earlier.contains(formatDiagnostic(Each));
    });
    Earlier.insert_range(map_range(OfPart, formatDiagnostic));
  }
  std::vector<std::string> Results;
  for (Result<std::string> &Each : Done) {
    CUDA2IR_TRY(Each);
    Results.push_back(std::move(*Each));
  }
  return Results;
}

} // namespace cuda2ir
