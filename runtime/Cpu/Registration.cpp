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

/// The image that is being registered. With -rdc, several share a handle.
using Handle = LoadedImage *;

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
    char *Host = findObject(Image.Addresses[I])->Host;
    if (Clears)
      std::memset(Host, 0, Each.Size);
    Each.Bytes.copy(Host, Each.Size);
    for (const ImagePointer &Pointer : Each.Pointers)
      storeBits(Host + Pointer.Offset, 8,
                Image.Addresses[Pointer.Variable] + Pointer.Addend);
  }
}

/// Gives addresses to the variables that the host does not know, and values to
/// all.
void finish(Handle &Open) {
  if (!Open)
    return;
  for (size_t I = 0; I < Open->Variables.size(); ++I)
    if (!Open->Addresses[I])
      Open->Addresses[I] = allocateVariable(Open->Variables[I], false);
  initialize(*Open, false);
  Open = nullptr;
}

/// Returns the address, or 0 if another file defines the variable.
uint64_t addVariable(LoadedImage &Image, const void *OnHost,
                     std::string_view Symbol, bool IsManaged) {
  std::scoped_lock Held(registry().Lock);
  auto Found =
      std::ranges::find(Image.Variables, Symbol, &ImageVariable::Symbol);
  if (Found == Image.Variables.end())
    return 0;
  uint64_t Address = allocateVariable(*Found, IsManaged);
  // The host names a managed variable by its real address.
  registry().Variables[IsManaged ? reinterpret_cast<void *>(Address) : OnHost] =
      Address;
  return Image.Addresses[Found - Image.Variables.begin()] = Address;
}

} // namespace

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
  for (const LoadedImage &Image : registry().Images)
    initialize(Image, true);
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
  finish(*Open);
  std::vector<uint64_t> Addresses(Read->Variables.size());
  registry().Images.push_back({std::move(*Read), std::move(Addresses)});
  *Open = &registry().Images.back();
}

void __cudaRegisterFunction(Handle *Open, const void *OnHost, char *,
                            const char *Symbol) {
  if (!*Open)
    return;
  std::scoped_lock Held(registry().Lock);
  const std::vector<ImageKernel> &All = (*Open)->Kernels;
  auto Found =
      std::ranges::find(All, std::string_view(Symbol), &ImageKernel::Symbol);
  if (Found == All.end())
    return;
  Kernel Made{Found->Symbol,
              Found->Name,
              Found->Position,
              (*Open)->Architecture,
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
      {std::move(Made), *Open, size_t(Found - All.begin())});
  registry().Kernels[OnHost] = &registry().AllKernels.back();
}

void __cudaRegisterVar(Handle *Open, char *OnHost, char *, const char *Symbol) {
  if (*Open)
    addVariable(**Open, OnHost, Symbol, false);
}

void __cudaRegisterManagedVar(Handle *Open, void **OnHost, char *,
                              const char *Symbol) {
  if (!*Open)
    stop("the file that has '" + std::string(Symbol) +
         "' was built without --device=cpu");
  if (uint64_t Address = addVariable(**Open, OnHost, Symbol, true))
    *OnHost = reinterpret_cast<void *>(Address);
}

void __cudaRegisterFatBinaryEnd(Handle *Open) {
  std::scoped_lock Held(registry().Lock);
  finish(*Open);
}

/// Registration has already set the managed variables.
char __cudaInitModule(Handle *) { return 1; }

/// An image is a copy, so it can stay when its library is unloaded.
void __cudaUnregisterFatBinary(Handle *) {}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace cuda2ir::cpu
