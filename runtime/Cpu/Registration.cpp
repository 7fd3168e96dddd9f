// The calls with which nvcc's host code tells the runtime of its kernels and
// variables. Before them, lib/Host/CpuStub.h hands over the file's
// ProgramImage.

#include "Cpu/Api/Findings.h"
#include "Cpu/Program.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>

namespace cuda2ir::cpu {
using namespace emulator;
namespace {

/// Its last image is the one that is being registered.
using Handle = LinkedFiles;

struct Registry {
  std::mutex Lock;
  std::deque<Handle> Handles;
  std::deque<LoadedImage> Images;
  std::deque<LoadedKernel> AllKernels;
  std::map<const void *, const Kernel *> Kernels;
  std::map<const void *, uint64_t> Variables;
};

/// It is never destroyed, since the program's own destructors may launch
/// kernels.
Registry &registry() {
  static auto *Only = new Registry;
  return *Only;
}

void initialize(const LoadedImage &Image, bool Clears) {
  for (size_t I = 0; I < Image.Variables.size(); ++I) {
    const ImageVariable &Each = Image.Variables[I];
    if (!Each.IsDefined)
      continue;
    char *Host = findObject(Image.Addresses[I])->Host;
    if (Clears)
      std::memset(Host, 0, Each.Size);
    Each.Bytes.copy(Host, Each.Size);
    for (const ImagePointer &Pointer : Each.Pointers)
      storeBits(Host + Pointer.Offset, 8,
                Image.Addresses[Pointer.Variable] + Pointer.Addend);
  }
}

/// Several files may define an inline variable, of which there is only one.
uint64_t addressOf(Handle &Files, const ImageVariable &Variable,
                   bool IsManaged) {
  uint64_t &Address = Files.Variables[Variable.Symbol];
  return Address ? Address : Address = allocateVariable(Variable, IsManaged);
}

/// Returns the address, or 0 if another file defines the variable.
uint64_t addVariable(Handle &Files, const void *OnHost, std::string_view Symbol,
                     bool IsManaged) {
  std::scoped_lock Held(registry().Lock);
  const std::vector<ImageVariable> &All = Files.Images.back()->Variables;
  auto Found = std::ranges::find(All, Symbol, &ImageVariable::Symbol);
  if (Found == All.end() || !Found->IsDefined)
    return 0;
  uint64_t Address = addressOf(Files, *Found, IsManaged);
  // The host names a managed variable by its real address.
  return registry().Variables[IsManaged ? reinterpret_cast<void *>(Address)
                                        : OnHost] = Address;
}

} // namespace

void LinkedFiles::locateVariables(LoadedImage &Image) const {
  for (const ImageVariable &Each : Image.Variables)
    Image.Addresses.push_back(
        Variables.contains(Each.Symbol) ? Variables.at(Each.Symbol) : 0);
}

const Kernel *findKernel(const void *HostFunction) {
  std::scoped_lock Held(registry().Lock);
  auto Found = registry().Kernels.find(HostFunction);
  return Found == registry().Kernels.end() ? nullptr : Found->second;
}

std::optional<Allocation> findVariable(const void *HostVariable) {
  std::scoped_lock Held(registry().Lock);
  auto Found = registry().Variables.find(HostVariable);
  return Found == registry().Variables.end() ? std::nullopt
                                             : findAllocation(Found->second);
}

void resetVariables() {
  emptyHeap();
  std::scoped_lock Held(registry().Lock);
  changeMemory([] {
    for (const LoadedImage &Image : registry().Images)
      initialize(Image, true);
  });
}

unsigned programArchitecture() {
  std::scoped_lock Held(registry().Lock);
  unsigned Highest = 0;
  for (const LoadedImage &Image : registry().Images)
    Highest = std::max(Highest, Image.Architecture);
  return Highest;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void __cuda2irLack(const char *Function) {
  stop("the program calls " + std::string(Function) +
       ", which the CPU device does not support");
}

Handle *__cudaRegisterFatBinary(void *) {
  std::scoped_lock Held(registry().Lock);
  return &registry().Handles.emplace_back();
}

void __cuda2irRegisterImage(Handle *Open, const char *Bytes, size_t Size) {
  std::optional<ProgramImage> Read = ProgramImage::read({Bytes, Size});
  if (!Read)
    stop("this program was built with another version of cuda2ir; build it "
         "again");
  std::scoped_lock Held(registry().Lock);
  if (std::ranges::none_of(registry().Handles,
                           [&](Handle &Each) { return &Each == Open; }))
    stop("this program calls NVIDIA's cudart; link that after the files that "
         "were built with --device=cpu");
  registry().Images.push_back({std::move(*Read), Open});
  Open->Images.push_back(&registry().Images.back());
}

void __cudaRegisterFunction(Handle *Open, const void *OnHost, char *,
                            const char *Symbol) {
  if (Open->Images.empty())
    return;
  std::scoped_lock Held(registry().Lock);
  LoadedImage *Image = Open->Images.back();
  const std::vector<ImageKernel> &All = Image->Kernels;
  auto Found =
      std::ranges::find(All, std::string_view(Symbol), &ImageKernel::Symbol);
  if (Found == All.end())
    return;
  Kernel Made{Found->Symbol,
              Found->Name,
              Found->Position,
              Image->Architecture,
              Found->Plain.ParameterSizes,
              0,
              0,
              Found->MaxThreads,
              Found->RequiredBlock,
              Found->Cluster,
              Found->NeedsCluster};
  for (const Variable &Each : Found->Plain.Variables)
    if (Each.Kind == Object::Shared)
      Made.StaticSharedBytes += Each.Size;
  registry().AllKernels.push_back(
      {std::move(Made), Image, size_t(Found - All.begin())});
  registry().Kernels[OnHost] = &registry().AllKernels.back();
}

void __cudaRegisterVar(Handle *Open, char *OnHost, char *, const char *Symbol) {
  if (!Open->Images.empty())
    addVariable(*Open, OnHost, Symbol, false);
}

void __cudaRegisterManagedVar(Handle *Open, void **OnHost, char *,
                              const char *Symbol) {
  if (Open->Images.empty())
    stop("the file that has '" + std::string(Symbol) +
         "' was built without --device=cpu");
  if (uint64_t Address = addVariable(*Open, OnHost, Symbol, true))
    *OnHost = reinterpret_cast<void *>(Address);
}

/// Gives addresses to the variables that the host does not know, and values to
/// all.
void __cudaRegisterFatBinaryEnd(Handle *Open) {
  std::scoped_lock Held(registry().Lock);
  for (const LoadedImage *Image : Open->Images)
    for (const ImageVariable &Each : Image->Variables)
      if (Each.IsDefined)
        addressOf(*Open, Each, false);
  for (LoadedImage *Image : Open->Images) {
    Open->locateVariables(*Image);
    initialize(*Image, false);
  }
}

/// Registration has already set the managed variables.
char __cudaInitModule(Handle *) { return 1; }

/// An image is a copy, so it can stay when its library is unloaded.
void __cudaUnregisterFatBinary(Handle *) {}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace cuda2ir::cpu
