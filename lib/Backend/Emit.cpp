#include "Backend/Backend.h"

#include "Backend/Faults/Faults.h"
#include "Backend/Parts/Parts.h"
#include "Backend/PrintedPtx.h"
#include "Backend/Ptxas.h"
#include "Backend/Selection.h"
#include "Backend/Steps.h"
#include "Passes/Passes.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/StackProtector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Our own steps of instruction selection, which work on IR.
struct PrepareSelection : FunctionPass {
  static inline char ID = 0;
  explicit PrepareSelection(bool Optimizes)
      : FunctionPass(ID), Optimizes(Optimizes) {}

  StringRef getPassName() const override { return "Prepare selection"; }
  bool runOnFunction(Function &F) override {
    revealIndices(F);
    if (!skipFunction(F) && Optimizes)
      rematerialize(F);
    separateLowWords(F);
    selectSaturatingConversions(F);
    selectClampedShifts(F);
    guardInstructions(F);
    return true;
  }

  const bool Optimizes;
};

/// Loop strength reduction sees `i % 3` as `i - i / 3 * 3`. Where that is
/// widened, it would compute the quotient again in 64 bits.
void hideRemainders(Function &F) {
  for (Instruction &I : instructions(F))
    if (I.getOpcode() == Instruction::URem &&
        any_of(I.users(), IsaPred<ZExtInst, SExtInst>)) {
      auto *Hidden = new FreezeInst(&I, "", std::next(I.getIterator()));
      Hidden->setDebugLoc(I.getDebugLoc());
      I.replaceUsesWithIf(Hidden,
                          [&](Use &U) { return U.getUser() != Hidden; });
    }
}

/// The back end optimises IR too, which could undo a guard or make a new faulty
/// form. The stack protector is the first of its passes that comes after that.
struct CodeGenPasses : legacy::PassManager {
  void add(Pass *Next) override {
    // These two move code as if registers were free, which NVPTX says they
    // are. ptxas does the same work with the real limit in mind.
    if (Next->getPassID() == &MachineSinkingLegacyID ||
        Next->getPassID() == &EarlyMachineLICMID) {
      delete Next;
      return;
    }
    if (Next->getPassID() == &StackProtector::ID)
      legacy::PassManager::add(new PrepareSelection(Optimizes));
    if (auto *Last = dynamic_cast<AsmPrinter *>(Next))
      Printer = Last;
    legacy::PassManager::add(Next);
  }

  bool Optimizes = false;
  AsmPrinter *Printer = nullptr;
};

/// Whether F is very large, or has a long chain of integer operations, as a
/// hash does.
bool isHardToSearch(const Function &F) {
  constexpr unsigned Large = 16000, LargeBlock = 4000, LongChain = 200;
  DenseMap<const Value *, unsigned> Depths;
  for (const Instruction &I : instructions(F))
    if (isa<BinaryOperator>(I) && I.getType()->isIntegerTy()) {
      unsigned Depth = 1 + std::max(Depths.lookup(I.getOperand(0)),
                                    Depths.lookup(I.getOperand(1)));
      if ((Depths[&I] = Depth) > LongChain)
        return true;
    }
  return F.getInstructionCount() > Large ||
         any_of(F, [](const BasicBlock &Each) {
           return Each.size() > LargeBlock;
         });
}

/// Two passes look for sums that share a part. They save a few instructions in
/// a hundred, and their time can grow with the square of a function's size.
struct SkipSlowPasses : OptPassGate {
  explicit SkipSlowPasses(Module &M)
      : M(M), Before(M.getContext().getOptPassGate()) {
    M.getContext().setOptPassGate(*this);
  }
  ~SkipSlowPasses() override { M.getContext().setOptPassGate(Before); }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Pass, StringRef Unit) const override {
    if (Pass != "slsr" && Pass != "nary-reassociate")
      return true;
    const Function *F = M.getFunction(Unit.split('(').second.drop_back());
    return !F || !isHardToSearch(*F);
  }

  Module &M;
  OptPassGate &Before;
};

Result<std::string> emitPtx(Module &M, const CompileOptions &Options,
                            const Target &For, Diagnostics &Messages) {
  // NVPTX would call it as an external function.
  for (const Function &F : M)
    if (F.isIntrinsic() && !F.getIntrinsicID() && !F.use_empty())
      return inputError("LLVM 22 has no intrinsic '" + F.getName().str() + "'");
  std::vector<std::string> Exposed = exposeStaticKernels(M);
  CUDA2IR_TRY(guardSymbols(M));
  MessageScope Scope(M.getContext(), Messages);
  // At level 3 NVPTX runs GVN once more, which is slow and finds next to
  // nothing.
  std::unique_ptr<TargetMachine> Machine = createTargetMachine(
      For, std::min(Options.optLevel(), 2U), floatModesOf(M, {}).contracts());
  // CUDA 12.9 has `__block_size__`, but not yet this directive for it.
  if (For.Kit.Cuda / 10 < 13)
    for (Function &F : M)
      F.removeFnAttr("nvvm.blocksareclusters");
  // The default pipelines end with this, and the user's own may not.
  separateFloatBits(M);
  localizeSharedTables(M);
  for (Function &F : M) {
    giveLoopsOneEntry(F);
    hideWrappingIndices(F);
    hideRemainders(F);
    // ptxas makes its own tables from a tree of tests, where they pay.
    F.addFnAttr("no-jump-tables", "true");
  }

  SmallString<0> Text;
  raw_svector_ostream Out(Text);
  std::vector<PtxOrigin> Origins;
  {
    SkipSlowPasses Gate(M);
    CodeGenPasses Passes;
    Passes.Optimizes = Options.optLevel() > 0;
    Passes.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    if (Machine->addPassesToEmitFile(Passes, Out, nullptr,
                                     CodeGenFileType::AssemblyFile))
      return internalError("NVPTX cannot write PTX");
    recordOrigins(*Passes.Printer, Text, Origins);
    Passes.run(M);
  }
  if (hasErrors(Messages))
    return diagnosedError();
  PrintedPtx Ptx(Text.str(), std::move(Origins));
  for (const ptx::Function &F : Ptx.Functions)
    for (auto Guard : {guardRegisters, keepSignTests, separateRetryLoops,
                       guardAssembler, guardComparisons, joinBeforeReturning})
      Guard(F, Ptx);
  hideStaticKernels(Exposed, Ptx);
  return amendPtx(Ptx, M, Options, For);
}

} // namespace

Result<std::string> emitModule(Module &M, OutputKind Kind,
                               const CompileOptions &Options, const Target &For,
                               Diagnostics &Messages) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  if (Kind == OutputKind::Llvm) {
    M.print(Out, nullptr);
    return Bytes;
  }
  if (Kind == OutputKind::Bitcode) {
    WriteBitcodeToFile(M, Out);
    return Bytes;
  }
  auto Emit = [&](Module &Part, Diagnostics &Said) {
    return emitPtx(Part, Options, For, Said);
  };
  CUDA2IR_TRY_VALUE(Ptx, emitInParts(M, Messages, Emit));
  if (Kind == OutputKind::Ptx)
    return Ptx;
  CUDA2IR_TRY_VALUE(Assembled, assemble(Ptx, Options, For));
  reportPtxasMessages(Assembled, Options, Messages);
  if (hasErrors(Messages))
    return diagnosedError();
  return Assembled.Cubin;
}

} // namespace cuda2ir
