#include "Emulator/Execution/CompiledKernel.h"

#include "Backend/Optimizer.h"
#include "Bundle/Inputs.h"
#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Lowering/Lowering.h"

#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir::emulator {

static constexpr char EntrySymbol[] = "cuda2ir.entry";
/// Beyond this many instructions, inlining address lookups or optimising would
/// take longer than it saves.
static constexpr unsigned MaxInlineSize = 600, MaxOptimizedSize = 4000;
/// The most local memory that a GPU gives a thread.
static constexpr uint64_t MaxLocalBytes = 512 << 10;
/// More than the largest GPU runs at once.
static constexpr uint64_t MaxResidentThreads = 1 << 19;

uint64_t LaunchSettings::residentBlocksOf(Dim3 Grid) const {
  return countOf(IsCooperative ? Grid : Cluster.value_or(Dim3()));
}

uint64_t LaunchSettings::blocksOf(Dim3 Grid) const {
  return Blocks && Blocks < countOf(Grid)
             ? alignTo(Blocks, residentBlocksOf(Grid))
             : countOf(Grid);
}

Dim3 LaunchSettings::blockIndex(Dim3 Grid, uint64_t Serial) const {
  assert(Serial < blocksOf(Grid) && "no such block runs");
  Dim3 Sides = Cluster.value_or(Dim3());
  Dim3 Clusters = {Grid.X / Sides.X, Grid.Y / Sides.Y, Grid.Z / Sides.Z};
  uint64_t Count = blocksOf(Grid) / countOf(Sides);
  Dim3 Within = coordinatesOf(Serial % countOf(Sides), Sides);
  Serial /= countOf(Sides);
  if (IsPerturbed)
    Serial = Count - 1 - Serial;
  // A sample includes the first and last block, where most overruns happen.
  if (Count > 1 && Count < countOf(Clusters))
    Serial = (APInt(128, Serial) * (countOf(Clusters) - 1))
                 .udiv(Count - 1)
                 .getZExtValue();
  Dim3 At = coordinatesOf(Serial, Clusters);
  return {At.X * Sides.X + Within.X, At.Y * Sides.Y + Within.Y,
          At.Z * Sides.Z + Within.Z};
}

struct CompiledKernel::Impl {
  explicit Impl(const CompileSettings &Settings)
      : With{Gpu, LocationTable(Settings.LibraryFolders), Settings.IsObserved} {
  }

  void addEntry(Function &Kernel);
  Status load(Module &M, bool Optimizes);
  std::vector<const Object *> placeObjects(const KernelRun &Run);
  uint64_t addTexture(const PointerPatch &Pointer, const Object &Texels);

  EmulatedGpu Gpu;
  Instrumentation With;
  std::vector<std::string> Parameters; ///< The entry reads them from here.
  std::vector<const char *> Images;    ///< Each variable's initial bytes.
  size_t FrameBytes = 0;
  std::unique_ptr<orc::LLJIT> Jit;
  void (*Entry)() = nullptr;
};

CompiledKernel::~CompiledKernel() = default;
const LocationTable &CompiledKernel::locations() const {
  return Own->With.Locations;
}

void CompiledKernel::Impl::addEntry(Function &Kernel) {
  IRBuilder<> B(Kernel.getContext());
  auto *F = Function::Create(FunctionType::get(B.getVoidTy(), false),
                             GlobalValue::ExternalLinkage, EntrySymbol,
                             Kernel.getParent());
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", F));
  SmallVector<Value *> Arguments;
  Parameters.resize(Kernel.arg_size());
  for (auto [Index, Parameter, Bytes] : enumerate(Kernel.args(), Parameters)) {
    Type *T = Parameter.getType();
    Attribute Copied =
        Kernel.getAttributes().getParamAttr(Index, CopiedAttribute);
    Bytes.resize(Copied.isValid()
                     ? std::stoull(Copied.getValueAsString().str())
                     : uint64_t(Kernel.getDataLayout().getTypeAllocSize(T)));
    Arguments.push_back(
        Copied.isValid()
            ? B.CreateIntToPtr(
                  B.getInt64(Memory::addressOf(Object::Parameter, Index)), T)
            : B.CreateAlignedLoad(T, hostAddress(B, Bytes.data()), Align()));
  }
  B.CreateCall(&Kernel, Arguments);
  B.CreateRetVoid();
  Kernel.setLinkage(GlobalValue::InternalLinkage);
  if (Kernel.hasOneUse())
    Kernel.addFnAttr(Attribute::AlwaysInline);
}

Status CompiledKernel::Impl::load(Module &M, bool Optimizes) {
  auto Failed = [](Error Why) {
    return unavailable("could not be compiled for this CPU: " +
                       toString(std::move(Why)));
  };
  if (InitializeNativeTarget() || InitializeNativeTargetAsmPrinter())
    return Failed(createStringError("LLVM has no back end for it"));
  auto Host = orc::JITTargetMachineBuilder::detectHost();
  if (!Host)
    return Failed(Host.takeError());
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
  CUDA2IR_TRY(runPipeline(M, Optimizes
                                 ? "always-inline,globaldce,function(early-cse)"
                                 : "globaldce"));
  auto Code = orc::SimpleCompiler(**Compiler)(M);
  if (!Code)
    return Failed(Code.takeError());

  auto Made = orc::LLJITBuilder()
                  .setJITTargetMachineBuilder(*Host)
                  .setPlatformSetUp(orc::setUpInactivePlatform)
                  .create();
  if (!Made)
    return Failed(Made.takeError());
  Jit = std::move(*Made);
  Jit->getMainJITDylib().addToLinkOrder(*Jit->getProcessSymbolsJITDylib());
  auto Reported = std::make_shared<std::string>();
  Jit->getExecutionSession().setErrorReporter(
      [=](Error Why) { *Reported = toString(std::move(Why)); });
  if (Error Why = Jit->addObjectFile(std::move(*Code)))
    return Failed(std::move(Why));
  auto Found = Jit->lookup(EntrySymbol);
  if (!Found)
    return Failed(joinErrors(createStringError(*Reported), Found.takeError()));
  Entry = Found->toPtr<void()>();
  for (const Variable &Each : With.Variables)
    Images.push_back(
        Each.ImageSymbol.empty()
            ? nullptr
            : cantFail(Jit->lookup(Each.ImageSymbol)).toPtr<const char *>());
  return success();
}

Result<std::unique_ptr<CompiledKernel>>
CompiledKernel::compile(const Module &Whole, const std::string &Symbol,
                        const CompileSettings &Settings) {
  std::unique_ptr<CompiledKernel> Made(new CompiledKernel);
  Made->Own = std::make_unique<Impl>(Settings);
  Impl &Own = *Made->Own;
  Own.With.IsOptimized = Settings.IsOptimized;
  bool HasMarks = Settings.IsObserved && !Settings.IsOptimized;
  CUDA2IR_TRY_VALUE(M, prepareKernel(Whole, Symbol,
                                     HasMarks ? &Own.With.Locations : nullptr));
  unsigned Size = M->getInstructionCount();
  if (HasMarks)
    carryMarks(*M, Own.With);
  Own.With.InlinesLookups = Size < MaxInlineSize;
  CUDA2IR_TRY(instrumentMemory(*M, Own.With));
  lowerArithmetic(*M, Settings.Fuses);
  instrumentThreads(*M, Own.With);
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
    Own.FrameBytes += Locals + 16 * F.getInstructionCount();
  }
  Own.addEntry(*M->getFunction(Symbol));
  std::string Broken;
  if (raw_string_ostream Out(Broken); verifyModule(*M, &Out))
    return unavailable("could not be compiled for this CPU: " + Broken);
  CUDA2IR_TRY(Own.load(*M, Size < MaxOptimizedSize));
  return Made;
}

/// Returns the texture object.
uint64_t CompiledKernel::Impl::addTexture(const PointerPatch &Pointer,
                                          const Object &Texels) {
  TextureFormat Format = *parseTexture(Pointer.Texture);
  Gpu.Textures.push_back(
      {Format, Texels.Start, uint64_t(Format.Sides[0]) * Format.texelBytes()});
  return Gpu.Textures.size();
}

/// Returns the object of each of the run's buffers.
std::vector<const Object *>
CompiledKernel::Impl::placeObjects(const KernelRun &Run) {
  Memory &Mem = Gpu.Mem;
  StringMap<const Object *> BySymbol;
  for (auto [Each, Image] : zip(With.Variables, Images)) {
    bool IsDynamic = Each.Kind == Object::DynamicShared;
    if (IsDynamic && Mem.find(Each.Start, {}))
      continue;
    const Object &Made = Mem.add(Each.Kind, Each.Name, Each.Start,
                                 IsDynamic ? Run.SharedBytes : Each.Size);
    if (Image && !Made.isShared())
      memcpy(Made.Host, Image, Made.Size);
    BySymbol[Each.Symbol] = &Made;
  }
  std::vector<const Object *> Buffers;
  for (auto [Index, Buffer] : enumerate(Run.Buffers)) {
    const Object *Made =
        Buffer.Symbol.empty() ? nullptr : BySymbol.lookup(Buffer.Symbol);
    if (!Made || Made->Size != Buffer.bytes())
      Made = &Mem.add(Object::Buffer, Buffer.Name,
                      Memory::addressOf(Object::Buffer, Index), Buffer.bytes());
    makeInput(Buffer, Run.Seed).copy(Made->Host, Made->Size);
    Buffers.push_back(Made);
  }
  for (auto [Index, Given, Bytes] : enumerate(Run.Parameters, Parameters)) {
    Given.Bytes.copy(Bytes.data(), Bytes.size());
    for (const PointerPatch &Pointer : Given.Pointers)
      storeBits(&Bytes[Pointer.Offset], 8,
                Pointer.Texture.empty()
                    ? Buffers[Pointer.Buffer]->Start + Pointer.Start
                    : addTexture(Pointer, *Buffers[Pointer.Buffer]));
    Bytes.copy(Mem.add(Object::Parameter, Given.Name,
                       Memory::addressOf(Object::Parameter, Index),
                       Bytes.size())
                   .Host,
               Bytes.size());
  }
  return Buffers;
}

Execution CompiledKernel::launch(const KernelRun &Run,
                                 const LaunchSettings &Settings) {
  if (!equal(Run.Parameters, Own->Parameters,
             [](const RunParameter &Given, const std::string &Bytes) {
               return Given.Bytes.size() == Bytes.size();
             }))
    return {Execution::NotLoaded, "has other parameters than the source"};
  uint64_t Resident = Settings.residentBlocksOf(Run.Grid);
  if (Resident > MaxResidentThreads / alignTo(countOf(Run.Block), WarpSize))
    return {Execution::Unavailable,
            "is a cooperative launch of more than " +
                std::to_string(MaxResidentThreads) +
                " threads, which the CPU device does not support"};
  if (countOf(Settings.Cluster.value_or(Dim3())) > 1 &&
      unsigned(count_if(Own->With.Variables, [](const Variable &Each) {
        return Each.Kind == Object::Shared;
      })) >= Memory::WindowPages - 1)
    return {Execution::Unavailable,
            "has more shared variables than the CPU device holds in a cluster"};
  EmulatedGpu &Gpu = Own->Gpu;
  Gpu.Textures.clear();
  Gpu.observe(Settings.Observers);
  Gpu.UnsetByte = unsetByte(Settings.IsPerturbed);
  Gpu.FirstBadAccess = Gpu.Printed = "";
  Gpu.HeapBytes = Gpu.Allocations = 0;
  std::vector<const Object *> Buffers = Own->placeObjects(Run);

  auto Began = std::chrono::steady_clock::now();
  Gpu.begin({Own->Entry, Own->FrameBytes, Run.geometry(), Settings.IsPerturbed,
             Settings.Seconds, Settings.Observers, Settings.Cluster,
             uint32_t(Resident)},
            Settings.IsCooperative);
  std::vector<Dim3> Indices(Resident);
  for (uint64_t First = 0, Count = Settings.blocksOf(Run.Grid); First < Count;
       First += Resident) {
    for (uint64_t I = 0; I < Resident; ++I)
      Indices[I] = Settings.blockIndex(Run.Grid, First + I);
    if (!Gpu.runBlocks(First, Indices))
      break;
  }
  std::chrono::duration<double, std::micro> Spent =
      std::chrono::steady_clock::now() - Began;

  Execution Seen = std::move(Gpu.Threads.Ending);
  // A GPU would have stopped at the bad access, so report that, not what
  // followed.
  if (!Gpu.FirstBadAccess.empty() && !Settings.ToleratesBadAccesses)
    Seen = {Execution::Faulted, Gpu.FirstBadAccess};
  Seen.Microseconds = {Spent.count()};
  Seen.Printed = std::move(Gpu.Printed);
  if (Seen.Outcome == Execution::Completed)
    for (const Object *Each : Buffers)
      Seen.Buffers.emplace_back(Each->Host, Each->Size);
  Gpu.Mem.clear();
  return Seen;
}

} // namespace cuda2ir::emulator
