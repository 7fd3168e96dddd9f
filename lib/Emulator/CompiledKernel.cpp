#include "Emulator/CompiledKernel.h"

#include "Bundle/Inputs.h"
#include "Emulator/Execution/EmulatedGpu.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace llvm;

namespace cuda2ir::emulator {

struct CompiledKernel::Impl {
  Status load(StringRef ObjectFile, StringRef EntrySymbol);
  std::vector<const Object *> placeObjects(const KernelRun &Run);
  uint64_t addTexture(const PointerPatch &Pointer, const Object &Texels);

  EmulatedGpu Gpu;
  KernelCode Code;
  std::vector<const char *> Images; ///< Each variable's initial bytes.
  std::unique_ptr<orc::LLJIT> Jit;
  KernelEntry *Entry = nullptr;
};

CompiledKernel::~CompiledKernel() = default;
const std::vector<Location> &CompiledKernel::locations() const {
  return Own->Code.Locations;
}

Status CompiledKernel::Impl::load(StringRef ObjectFile, StringRef EntrySymbol) {
  auto Failed = [](Error Why) {
    return unavailable("could not be loaded on this CPU: " +
                       toString(std::move(Why)));
  };
  auto Made =
      orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create();
  if (!Made)
    return Failed(Made.takeError());
  Jit = std::move(*Made);
  Jit->getMainJITDylib().addToLinkOrder(*Jit->getProcessSymbolsJITDylib());
  auto Reported = std::make_shared<std::string>();
  Jit->getExecutionSession().setErrorReporter(
      [=](Error Why) { *Reported = toString(std::move(Why)); });
  if (Error Why =
          Jit->addObjectFile(MemoryBuffer::getMemBufferCopy(ObjectFile)))
    return Failed(std::move(Why));
  auto Found = Jit->lookup(EntrySymbol);
  if (!Found)
    return Failed(joinErrors(createStringError(*Reported), Found.takeError()));
  Entry = Found->toPtr<KernelEntry>();
  for (const Variable &Each : Code.Variables)
    Images.push_back(
        Each.ImageSymbol.empty()
            ? nullptr
            : cantFail(Jit->lookup(Each.ImageSymbol)).toPtr<const char *>());
  return success();
}

Result<std::unique_ptr<CompiledKernel>>
CompiledKernel::compile(const Module &Whole, const std::string &Symbol,
                        const CompileSettings &Settings) {
  CUDA2IR_TRY_VALUE(Compiled, compileForHost(Whole, Symbol, Settings));
  std::unique_ptr<CompiledKernel> Made(new CompiledKernel);
  Made->Own = std::make_unique<Impl>();
  Made->Own->Code = std::move(Compiled.Code);
  CUDA2IR_TRY(Made->Own->load(Compiled.ObjectFile, Settings.EntrySymbol));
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
  addVariables(Gpu, Code, Run.SharedBytes);
  for (auto [Each, Image] : zip(Code.Variables, Images)) {
    if (Object::isShared(Each.Kind))
      continue;
    const Object &Made = *Mem.findOwn(Each.Start);
    if (Image)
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
  for (const RunParameter &Given : Run.Parameters) {
    std::string Bytes = Given.Bytes;
    for (const PointerPatch &Pointer : Given.Pointers)
      storeBits(&Bytes[Pointer.Offset], 8,
                Pointer.Texture.empty()
                    ? Buffers[Pointer.Buffer]->Start + Pointer.Start
                    : addTexture(Pointer, *Buffers[Pointer.Buffer]));
    addParameter(Gpu, Given.Name, Bytes);
  }
  return Buffers;
}

Execution CompiledKernel::launch(const KernelRun &Run,
                                 const LaunchSettings &Settings) {
  if (!equal(Run.Parameters, Own->Code.ParameterSizes,
             [](const RunParameter &Given, uint64_t Size) {
               return Given.Bytes.size() == Size;
             }))
    return {Execution::NotLoaded, "has other parameters than the source"};
  EmulatedGpu &Gpu = Own->Gpu;
  Gpu.Textures.clear();
  Gpu.HeapBytes = Gpu.Allocations = 0;
  std::vector<const Object *> Buffers = Own->placeObjects(Run);
  Execution Seen =
      runGrid(Gpu, Own->Entry, Own->Code, Run.geometry(), Settings);
  if (Seen.Outcome == Execution::Completed)
    for (const Object *Each : Buffers)
      Seen.Buffers.emplace_back(Each->Host, Each->Size);
  Gpu.endLaunch(/*KeepsHeap=*/false);
  return Seen;
}

} // namespace cuda2ir::emulator
