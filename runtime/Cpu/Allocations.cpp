// The program's memory. Device memory has addresses like those of `validate`'s
// buffers, which the host cannot use. Managed and pinned memory is mapped with
// a gap on each side. Addresses are not used again, so a stale pointer is
// noticed.

#include "Cpu/Program.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

#include "Support/Assert.h"

namespace cuda2ir::cpu {
using namespace emulator;
namespace {

/// The indices for Memory::addressOf that no other kind of object has. They are
/// used again only after all have been.
constexpr uint64_t FirstIndex = 1 << 17,
                   IndexCount = (1 << 20) - FirstIndex - 1;
constexpr uint64_t DeviceGap = uint64_t(1) << (Memory::GapBits - 1),
                   HostGap = uint64_t(1) << (Memory::PageBits - 1);

struct Entry : Allocation {
  uint64_t Gap = 0; ///< How far outside it an address still belongs to it.
  uint64_t Serial = 0;
  bool IsConstant = false;
  Zeroed Bytes, SetBytes;
};

struct AddressSpace {
  std::mutex Lock;
  std::map<uint64_t, Entry> ByAddress;
  uint64_t Serial = 0, Indices = 0;
  std::vector<Texture> Textures;

  Entry &add(Allocation Made, uint64_t Gap) {
    uint64_t Address = Made.Address;
    return ByAddress[Address] = {std::move(Made), Gap, Serial++};
  }

  const Entry *find(uint64_t Address) const {
    auto Next = ByAddress.upper_bound(Address);
    if (Next != ByAddress.begin())
      if (const Entry &Before = std::prev(Next)->second;
          Address - Before.Address < Before.Size + Before.Gap)
        return &Before;
    return Next != ByAddress.end() && Next->first - Address <= Next->second.Gap
               ? &Next->second
               : nullptr;
  }

  Entry *addToDevice(Allocation Made);
  Entry *addToHost(Allocation Made);
};

/// It is never destroyed, since the program's own destructors may free memory.
AddressSpace &space() {
  static auto *Only = new AddressSpace;
  return *Only;
}

Entry *AddressSpace::addToDevice(Allocation Made) {
  Zeroed Bytes(static_cast<char *>(std::calloc(Made.Size + 1, 1))), SetBytes;
  if (Made.Kind == Allocation::Device)
    SetBytes.reset(static_cast<char *>(std::calloc(Made.Size, 1)));
  if (!Bytes || (Made.Kind == Allocation::Device && !SetBytes))
    return nullptr;
  for (uint64_t Tries = 0; Tries < IndexCount; ++Tries) {
    Made.Address =
        Memory::addressOf(Object::Buffer, FirstIndex + Indices++ % IndexCount);
    if (const Entry *Old = find(Made.Address); Old && !Old->isFreed())
      continue;
    Made.Host = Bytes.get();
    Made.IsSet = SetBytes.get();
    Entry &Added = add(std::move(Made), DeviceGap / 2);
    Added.Bytes = std::move(Bytes);
    Added.SetBytes = std::move(SetBytes);
    return &Added;
  }
  return nullptr;
}

/// The gaps are readable, so that all these mappings merge: a process may have
/// only so many.
Entry *AddressSpace::addToHost(Allocation Made) {
  void *Pages = mmap(nullptr, Made.Size + 2 * HostGap, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Pages == MAP_FAILED)
    return nullptr;
  if (Made.Size < HostGap)
    madvise(Pages, Made.Size + 2 * HostGap, MADV_NOHUGEPAGE);
  Made.Host = static_cast<char *>(Pages) + HostGap;
  Made.Address = reinterpret_cast<uintptr_t>(Made.Host);
  return &add(std::move(Made), HostGap);
}

bool isMapped(uint64_t Address) {
  unsigned char IsResident = 0;
  return !mincore(
      reinterpret_cast<void *>(Address & -uint64_t(sysconf(_SC_PAGESIZE))), 1,
      &IsResident);
}

} // namespace

std::optional<Allocation> allocate(Allocation::KindType Kind, uint64_t Size,
                                   std::string Name) {
  if (Size >= hostMemoryBytes())
    return std::nullopt;
  std::scoped_lock Held(space().Lock);
  Allocation Wanted{Kind, std::move(Name), 0, Size};
  const Entry *Made = Kind == Allocation::Device ? space().addToDevice(Wanted)
                                                 : space().addToHost(Wanted);
  return Made ? std::optional<Allocation>(*Made) : std::nullopt;
}

uint64_t allocateVariable(const ImageVariable &Variable, bool IsManaged) {
  std::scoped_lock Held(space().Lock);
  Allocation Wanted{Allocation::Variable, Variable.Name, 0, Variable.Size};
  Entry *Made =
      IsManaged ? space().addToHost(Wanted) : space().addToDevice(Wanted);
  if (!Made)
    outOfMemory();
  Made->IsConstant = Variable.IsConstant;
  return Made->Address;
}

Allocation adopt(void *Host, uint64_t Size, std::string Name) {
  std::scoped_lock Held(space().Lock);
  return space().add({Allocation::Registered, std::move(Name),
                      reinterpret_cast<uintptr_t>(Host), Size,
                      static_cast<char *>(Host)},
                     0);
}

static void releaseEntry(uint64_t Address) {
  std::scoped_lock Held(space().Lock);
  auto Found = space().ByAddress.find(Address);
  assert(Found != space().ByAddress.end() && "only an allocation is freed");
  Entry &Gone = Found->second;
  if (Gone.Kind == Allocation::Registered) {
    space().ByAddress.erase(Found);
    return;
  }
  if (!Gone.Bytes)
    madvise(Gone.Host, Gone.Size, MADV_DONTNEED);
  Gone.Bytes.reset();
  Gone.SetBytes.reset();
  Gone.Host = Gone.IsSet = nullptr;
}

void release(uint64_t Address) {
  changeMemory([&] { releaseEntry(Address); });
}

void markAllSet(uint64_t Address) {
  std::scoped_lock Held(space().Lock);
  space().ByAddress.at(Address).IsSet = nullptr;
}

char *trackSetBytes(uint64_t Address) {
  std::scoped_lock Held(space().Lock);
  Entry &Own = space().ByAddress.at(Address);
  if (!Own.IsSet) {
    Own.IsSet = Own.SetBytes.get();
    std::memset(Own.IsSet, 1, Own.Size);
  }
  return Own.IsSet;
}

std::optional<Allocation> findAllocation(uint64_t Address) {
  std::scoped_lock Held(space().Lock);
  const Entry *Found = space().find(Address);
  return Found ? std::optional<Allocation>(*Found) : std::nullopt;
}

std::vector<Allocation> liveAllocations() {
  std::scoped_lock Held(space().Lock);
  std::map<uint64_t, const Allocation *> Live;
  for (const auto &[Address, Each] : space().ByAddress)
    if (!Each.isFreed())
      Live[Each.Serial] = &Each;
  std::vector<Allocation> All;
  All.reserve(Live.size());
  for (auto [Serial, Each] : Live)
    All.push_back(*Each);
  return All;
}

std::optional<Object> findObject(uint64_t Address) {
  std::scoped_lock Held(space().Lock);
  const Entry *Found = space().find(Address);
  if (!Found)
    return isMapped(Address)
               ? std::optional(Object{.Start = Address, .IsTheHosts = true})
               : std::nullopt;
  return Object{.Kind = Found->IsConstant                     ? Object::Constant
                        : Found->Kind == Allocation::Variable ? Object::Variable
                                                              : Object::Buffer,
                .Name = Found->Name,
                .Start = Found->Address,
                .Size = Found->isFreed() ? 0 : Found->Size,
                .Host = Found->Host,
                .IsFreed = Found->isFreed(),
                .IsSet = Found->IsSet};
}

uint64_t addTexture(const Texture &Image) {
  std::scoped_lock Held(space().Lock);
  space().Textures.push_back(Image);
  return space().Textures.size();
}

void removeTexture(uint64_t Object) {
  std::scoped_lock Held(space().Lock);
  space().Textures.at(Object - 1).Start = 0;
}

std::vector<Texture> allTextures() {
  std::scoped_lock Held(space().Lock);
  return space().Textures;
}

} // namespace cuda2ir::cpu
