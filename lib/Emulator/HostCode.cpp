#include "Emulator/HostCode.h"

#include "Backend/Optimizer.h"
#include "Emulator/Counters.h"
#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Instrument/ThreadLoop.h"
#include "Emulator/Lowering/Lowering.h"

#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Beyond this many instructions, inlining address lookups or optimising would
/// take longer than it saves.
static constexpr unsigned MaxInlineSize = 600, MaxOptimizedSize = 4000;
/// The most local memory that a GPU gives a thread.
static constexpr uint64_t MaxLocalBytes = 512 << 10;

/// Returns the size of each parameter.
static std::vector<uint64_t> addEntry(Function &Kernel, StringRef Symbol,
                                      Instrumentation &With) {
  IRBuilder<> B(Kernel.getContext());
  auto *F = Function::Create(FunctionType::get(B.getVoidTy(), false),
                             GlobalValue::ExternalLinkage, Symbol,
                             Kernel.getParent());
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", F));
  SmallVector<Value *> Arguments;
  std::vector<uint64_t> Sizes;
  for (auto [Index, Parameter] : enumerate(Kernel.args())) {
    Type *T = Parameter.getType();
    Attribute Copied =
        Kernel.getAttributes().getParamAttr(Index, CopiedAttribute);
    Sizes.push_back(Copied.isValid()
                        ? std::stoull(Copied.getValueAsString().str())
                        : uint64_t(Kernel.getDataLayout().getTypeAllocSize(T)));
    Arguments.push_back(
        Copied.isValid()
            ? B.CreateIntToPtr(
                  B.getInt64(Memory::addressOf(Object::Parameter, Index)), T)
            : tag(B.CreateAlignedLoad(
                      T,
                      loadLink(B, hostAddress(B, &With.Gpu.Links.Parameters),
                               Index, B.getPtrTy()),
                      Align()),
                  FixedMetadata));
  }
  B.CreateCall(&Kernel, Arguments);
  B.CreateRetVoid();
  Kernel.setLinkage(GlobalValue::InternalLinkage);
  return Sizes;
}

static Result<std::string> emitObjectFile(Module &M, bool Optimizes,
                                          bool Vectorizes, bool IsPortable) {
  auto Failed = [](Error Why) {
    return unavailable("could not be compiled for this CPU: " +
                       toString(std::move(Why)));
  };
  if (InitializeNativeTarget() || InitializeNativeTargetAsmPrinter())
    return Failed(createStringError("LLVM has no back end for it"));
  auto Host = orc::JITTargetMachineBuilder::detectHost();
  if (!Host)
    return Failed(Host.takeError());
  if (IsPortable) {
    Host->setCPU(is_contained(Host->getFeatures().getFeatures(), "+avx2")
                     ? "x86-64-v3"
                     : "");
    Host->setFeatures("");
  }
  Host->setCodeGenOptLevel(Optimizes ? CodeGenOptLevel::Less
                                     : CodeGenOptLevel::None);
  Host->getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  Host->setRelocationModel(Reloc::PIC_);
  Host->setCodeModel(CodeModel::Small);
  auto Compiler = Host->createTargetMachine();
  if (!Compiler)
    return Failed(Compiler.takeError());
  M.setTargetTriple((*Compiler)->getTargetTriple());
  M.setDataLayout((*Compiler)->createDataLayout());
  CUDA2IR_TRY(runPipeline(M, Optimizes ? "globaldce,function(early-cse)"
                                       : "globaldce"));
  if (Diagnostics Ignored; Vectorizes)
    CUDA2IR_TRY(
        runPipeline(M, **Compiler,
                    "function(adce,loop-mssa(licm),loop-vectorize,early-cse)",
                    {}, Ignored));
  auto Code = orc::SimpleCompiler(**Compiler)(M);
  if (!Code)
    return Failed(Code.takeError());
  return (*Code)->getBuffer().str();
}

Result<HostCode> compileForHost(const Module &Whole, const std::string &Symbol,
                                const CompileSettings &Settings) {
  auto Model = std::make_unique<EmulatedGpu>();
  Instrumentation With{*Model, LocationTable(Settings.LibraryFolders),
                       Settings.IsObserved};
  KernelCode Code;
  With.ProgramVariables = Settings.ProgramVariables;
  With.IsOptimized = Settings.IsOptimized;
  bool HasMarks = Settings.IsObserved && !Settings.IsOptimized;
  CUDA2IR_TRY_VALUE(
      M, prepareKernel(Whole, Symbol, HasMarks ? &With.Locations : nullptr));
  unsigned Size = M->getInstructionCount();
  if (Settings.IsObserved) {
    Code.Written = findWrittenPointers(*M->getFunction(Symbol));
    tagUnracedSharedReads(*M->getFunction(Symbol));
  }
  if (HasMarks)
    carryMarks(*M, With);
  if (Settings.Traced)
    *Settings.Traced = traceBlocks(*M->getFunction(Symbol), With);
  With.InlinesLookups = Size < MaxInlineSize;
  CUDA2IR_TRY(instrumentMemory(*M, With));
  lowerArithmetic(*M, Settings.Fuses);
  instrumentThreads(*M, With);
  StripDebugInfo(*M);
  for (Function &F : *M) {
    if (F.isDeclaration() && !F.isIntrinsic() && !F.use_empty())
      return unavailable("takes the address of '" + F.getName().str() +
                         "', which the module does not define");
    uint64_t Locals = 0;
    for (Instruction &I : instructions(F))
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
        Locals += *Slot->getAllocationSize(M->getDataLayout()) +
                  Slot->getAlign().value();
    if (Locals > 2 * MaxLocalBytes)
      return unavailable("has more local memory than a GPU gives a thread");
    Code.FrameBytes += Locals + 16 * F.getInstructionCount();
  }
  Code.ParameterSizes =
      addEntry(*M->getFunction(Symbol), Settings.EntrySymbol, With);
  bool Vectorizes = loopOverThreads(*M->getFunction(Settings.EntrySymbol),
                                    *M->getFunction(Symbol), With);
  passGpuAsArgument(*M, *Model);
  std::string Broken;
  if (raw_string_ostream Out(Broken); verifyModule(*M, &Out))
    return unavailable("could not be compiled for this CPU: " + Broken);
  Code.AreBlocksIndependent = With.AreBlocksIndependent;
  Code.Variables = std::move(With.Variables);
  Code.Locations = With.Locations.all();
  CUDA2IR_TRY_VALUE(ObjectFile,
                    emitObjectFile(*M, Size < MaxOptimizedSize, Vectorizes,
                                   Settings.IsPortable));
  return HostCode{std::move(Code), std::move(ObjectFile)};
}

} // namespace cuda2ir::emulator
