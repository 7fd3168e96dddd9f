#include "Emulator/Execution/Memory.h"

#include <algorithm>
#include <fstream>
#include <new>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace cuda2ir::emulator {

uint64_t hostMemoryBytes() {
  static const uint64_t Bytes = [] {
    uint64_t OfMachine =
                 uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
             OfContainer = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> OfContainer;
    rlimit OfProcess;
    getrlimit(RLIMIT_RSS, &OfProcess);
    return std::min<uint64_t>(
        {OfMachine, OfContainer ? OfContainer : OfMachine, OfProcess.rlim_cur});
  }();
  return Bytes;
}

void checkHostMemory() {
  rusage Used;
  getrusage(RUSAGE_SELF, &Used);
  if (uint64_t(Used.ru_maxrss) * 1024 > hostMemoryBytes() / 10 * 9)
    outOfMemory();
}

void outOfMemory() {
  if (std::new_handler Handler = std::get_new_handler())
    Handler();
  throw std::bad_alloc();
}

void Free::operator()(char *Bytes) const {
  if (Mapped)
    munmap(Bytes, Mapped);
  else
    std::free(Bytes);
}

Zeroed allocateZeroed(uint64_t Bytes) {
  // The records of a large buffer may exceed the host's memory, though a kernel
  // touches few of them. calloc would refuse that.
  constexpr uint64_t LeastMapped = 32 << 20;
  bool IsMapped = Bytes >= LeastMapped;
  void *Start = IsMapped
                    ? mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                    : std::calloc(std::max<uint64_t>(Bytes, 1), 1);
  if (!Start || Start == MAP_FAILED)
    outOfMemory();
  Zeroed Made(static_cast<char *>(Start), {IsMapped ? Bytes : 0});
  // Without huge pages, page faults take most of the time on large buffers.
  constexpr uintptr_t HugePage = 2 << 20;
  if (uintptr_t Skipped = -uintptr_t(Made.get()) % HugePage;
      Bytes > Skipped + HugePage)
    madvise(Made.get() + Skipped, Bytes - Skipped, MADV_HUGEPAGE);
  return Made;
}

/// A key for the object that is nearest to Address.
static uint64_t regionOf(uint64_t Address) {
  if (Address < Memory::SharedEnd)
    return Address >> Memory::PageBits;
  uint64_t Gap = uint64_t(1) << Memory::GapBits;
  return ((Address + Gap / 2) & -Gap) | Memory::SharedEnd;
}

uint64_t Memory::addressOf(Object::KindType Kind, uint64_t Index) {
  // A buffer has the same address in each build, since a kernel may store it.
  switch (Kind) {
  case Object::Shared:
  case Object::DynamicShared:
    return (2 * Index + 3) << (PageBits - 1);
  case Object::Local:
    return LocalStart + (Index << GapBits);
  case Object::Buffer:
    Index += 1;
    break;
  case Object::Parameter:
    Index += 1 << 13;
    break;
  case Object::Variable:
  case Object::Constant:
    Index += 1 << 16;
    break;
  case Object::Heap:
    Index = (1 << 20) + Index % (1 << 21);
    break;
  }
  // Stagger the objects, so that they do not share entries of Cache.
  return (Index << GapBits) + ((1024 + Index * 97 % 3001) << PageBits);
}

Object &Memory::add(Object::KindType Kind, std::string_view Name,
                    uint64_t Start, uint64_t Size) {
  auto &[Made, Bytes] = Objects[regionOf(Start)];
  Bytes = allocateZeroed(Size);
  return Made = {Kind, Name, Start, Size, Bytes.get(), NextId++};
}

void Memory::remove(const Object &Gone) {
  uint64_t Start = Gone.Start, Last = Start + Gone.Size;
  for (uint64_t Page = Start >> PageBits; Page <= Last >> PageBits; ++Page)
    Cache[Page % CacheSize] = {};
  Objects.erase(regionOf(Start));
}

void Memory::clear(bool KeepsHeap) {
  std::ranges::fill(Cache, Object());
  std::erase_if(Objects, [&](const auto &Entry) {
    return !KeepsHeap || Entry.second.first.Kind != Object::Heap;
  });
  Written.reset();
  OfProgram.clear();
  SharedObjects.clear();
  NextId = 0;
  for (auto &[Region, Entry] : Objects)
    Entry.first.Id = NextId++;
}

void Memory::borrow(const Memory &Other) {
  clear(/*KeepsHeap=*/false);
  for (const auto &[Region, Entry] : Other.Objects)
    Objects[Region].first = Entry.first;
  NextId = Other.NextId;
  FindInProgram = Other.FindInProgram;
  Written = Other.Written;
}

bool Memory::isInput(const Object &Target) const {
  return Written && !std::ranges::count(Written->Starts, Target.Start) &&
         (Target.Kind == Object::Buffer ||
          (Target.Kind == Object::Variable && !Written->HasAllVariables));
}

void Memory::markInputs(Outputs Others) {
  Written = std::move(Others);
  for (auto &[Region, Entry] : Objects)
    Entry.first.IsInput = isInput(Entry.first);
}

const Object *Memory::findOwn(uint64_t Start) const {
  auto Found = Objects.find(regionOf(Start));
  return Found == Objects.end() ? nullptr : &Found->second.first;
}

static constexpr uint64_t WindowBytes = Memory::WindowPages << Memory::PageBits;

void Memory::replicateShared(uint32_t Blocks, uint32_t InCluster) {
  ClusterSize = InCluster;
  Exited.resize(Blocks);
  for (auto &[Region, Entry] : Objects)
    if (auto &[Each, Bytes] = Entry; Each.isShared()) {
      Bytes = allocateZeroed(Each.Size * Blocks);
      Each.Host = Bytes.get();
      Each.Id = std::exchange(NextId, NextId + Blocks);
      SharedObjects.push_back({Each, {&Each}});
    }
  for (Replicas &Each : SharedObjects)
    for (uint32_t Rank = 0; ClusterSize > 1 && Rank < ClusterSize; ++Rank)
      Each.Windows.push_back(&add(Each.First.Kind, Each.First.Name,
                                  Each.First.Start + (Rank + 1) * WindowBytes,
                                  0));
}

void Memory::selectBlock(uint32_t NewSlot) {
  Slot = NewSlot;
  for (const auto &[First, Windows] : SharedObjects)
    for (uint32_t I = 0; I < Windows.size(); ++I) {
      uint32_t Owner = I ? Slot - Slot % ClusterSize + I - 1 : Slot;
      Object &Shown = *Windows[I];
      Shown.Host = First.Host + Owner * First.Size;
      Shown.Id = First.Id + Owner;
      Shown.HasExited = Exited[Owner];
      Shown.Size = Shown.HasExited ? 0 : First.Size;
      Cache[(Shown.Start >> PageBits) % CacheSize] = Shown;
    }
}

uint64_t Memory::mapToRank(uint64_t Address, uint32_t Rank) const {
  if (Address >= SharedEnd)
    return Address;
  if (ClusterSize > 1)
    Address %= WindowBytes;
  return Rank == Slot % ClusterSize
             ? Address
             : Address + (std::min(Rank, MaxClusterSize) + 1) * WindowBytes;
}

uint32_t Memory::rankOf(uint64_t Address) const {
  return ClusterSize > 1 && Address >= WindowBytes ? Address / WindowBytes - 1
                                                   : Slot % ClusterSize;
}

const Object *Memory::search(uint64_t Address,
                             const std::vector<Object> &Locals) {
  if (uint64_t Region = regionOf(Address); Region >= LocalStart)
    return findLocal(Region, Locals);
  const Object *Nearest = findOwn(Address);
  // Managed objects may share a page, and then keep missing the cache.
  if (auto After = OfProgram.upper_bound(Address);
      !Nearest && After != OfProgram.begin() &&
      std::prev(After)->second.holds(Address, 1))
    Nearest = &std::prev(After)->second;
  if (!Nearest && FindInProgram)
    if (std::optional<Object> Found = FindInProgram(Address)) {
      Found->IsInput = isInput(*Found);
      auto [Known, IsNew] = OfProgram.try_emplace(Found->Start, *Found);
      if (IsNew)
        Known->second.Id = NextId++;
      Nearest = &Known->second;
    }
  if (Nearest && Nearest->holds(Address, 1))
    Cache[(Address >> PageBits) % CacheSize] = *Nearest;
  return Nearest;
}

} // namespace cuda2ir::emulator
