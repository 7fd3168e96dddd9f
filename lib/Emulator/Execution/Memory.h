// The device's address space. Each object has a
// range of its own with a wide gap around it, so an address tells which object
// it came from even after it has left that object. Shared objects lie below
// 2^32, since inline PTX holds their addresses in 32 bits. A cast between
// address spaces changes no bit. Only the managed and pinned memory of a whole
// program has the host's addresses.

#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cuda2ir::emulator {

struct Free {
  uint64_t Mapped = 0; ///< Its size, unless it is from malloc.
  void operator()(char *Bytes) const;
};
/// Zeros that take no memory until they are written.
using Zeroed = std::unique_ptr<char, Free>;
Zeroed allocateZeroed(uint64_t Bytes);
/// The machine's, or less if a container or `ulimit -m` says so.
uint64_t hostMemoryBytes();
/// Calls outOfMemory if the process has nearly filled that. The system would
/// soon end it with no message.
void checkHostMemory();
/// Acts as `new` does when it finds no memory.
[[noreturn]] void outOfMemory();

constexpr uint64_t roundUp(uint64_t Value, uint64_t Step) {
  return (Value + Step - 1) / Step * Step;
}

struct Object {
  enum KindType {
    Buffer,
    Variable,
    Constant,
    Parameter,
    Heap,
    Shared,
    DynamicShared,
    Local
  };
  KindType Kind = Buffer;
  std::string_view Name;
  uint64_t Start = 0, Size = 0;
  char *Host = nullptr;
  unsigned Id = 0; ///< Numbers the objects of a launch, except locals.
  /// For shared memory of another block, whether that block has exited.
  bool HasExited = false;
  /// In a whole program, why a kernel may not use it. Its Size is then 0.
  bool IsFreed = false, IsTheHosts = false;
  /// Whether no write of the kernel is computed from a pointer to it. One may
  /// still arrive, by the distance from another object.
  bool IsInput = false;
  /// In a whole program, whether something has set each byte. May be null.
  char *IsSet = nullptr;
  /// For a local, a record that an observer may keep here: 0 for each byte that
  /// holds a defined value. Plain accesses to such bytes then pass it by.
  mutable char *States = nullptr;

  static bool isShared(KindType Of) {
    return Of == Shared || Of == DynamicShared;
  }
  bool isShared() const { return isShared(Kind); }
  bool holds(uint64_t Address, uint64_t Bytes) const {
    return Address - Start < Size && Bytes <= Size - (Address - Start);
  }
};

class Memory {
public:
  static constexpr unsigned PageBits = 22, GapBits = 40, CacheSize = 4096;
  static constexpr uint64_t SharedEnd = uint64_t(1) << 32;
  static constexpr uint64_t LocalStart = uint64_t(1) << 62;
  /// Where cooperative groups expect the grid's barrier.
  static constexpr uint64_t GridWorkspace = LocalStart - (4ull << GapBits);
  static constexpr uint64_t ClusterWorkspace = LocalStart - (2ull << GapBits);
  /// In a cluster, the shared addresses are cut into windows. The first shows
  /// the running block's objects, and then each rank has one.
  static constexpr unsigned WindowPages = 56, MaxClusterSize = 16;
  static constexpr unsigned MaxShared = (SharedEnd >> PageBits) - 1;

  /// How many bytes past an access to prefetch. The next block usually
  /// continues
  /// this block's rows, which the host's own prefetcher cannot predict.
  static constexpr unsigned LookAhead = 128;

  /// The start of the Index-th object of this kind.
  static uint64_t addressOf(Object::KindType Kind, uint64_t Index);

  /// Adds an object that is filled with zeros.
  Object &add(Object::KindType Kind, std::string_view Name, uint64_t Start,
              uint64_t Size);
  void remove(const Object &Gone);
  void clear(bool KeepsHeap);
  /// Takes Other's objects, whose bytes it then shares. Call replicateShared
  /// next.
  void borrow(const Memory &Other);

  struct Outputs {
    std::vector<uint64_t> Starts;
    bool HasAllVariables = false;
  };
  /// Sets Object::IsInput for all other global memory, until `clear`.
  void markInputs(Outputs Others);

  /// Gives each of the blocks that run at the same time its own shared memory.
  void replicateShared(uint32_t Blocks, uint32_t InCluster);
  /// Selects the first of new blocks, and calls Fill with each shared object.
  template <class Function> void resetShared(Function Fill) {
    Exited.assign(Exited.size(), false);
    for (uint32_t Each = Exited.size(); Each--;) {
      selectBlock(Each);
      for (const Replicas &Variable : SharedObjects)
        Fill(*Variable.Windows.front());
    }
  }
  void selectBlock(uint32_t NewSlot);
  void exitBlock() { Exited[Slot] = true; }
  bool hasExited(uint32_t Which) const { return Exited[Which]; }
  /// The address of the same shared variable in this block of the cluster.
  uint64_t mapToRank(uint64_t Address, uint32_t Rank) const;
  /// The block of the cluster whose shared memory holds Address.
  uint32_t rankOf(uint64_t Address) const;
  bool isInAnotherBlock(uint64_t Address) const {
    return Address < SharedEnd && rankOf(Address) != Slot % ClusterSize;
  }

  /// The object that the address came from, if any. Locals are the running
  /// thread's.
  const Object *find(uint64_t Address, const std::vector<Object> &Locals) {
    const Object &Cached = Cache[(Address >> PageBits) % CacheSize];
    return Address - Cached.Start < Cached.Size ? &Cached
                                                : search(Address, Locals);
  }

  static const Object *findLocal(uint64_t Address,
                                 const std::vector<Object> &Locals) {
    uint64_t Index = (Address - LocalStart) >> GapBits;
    return Index < Locals.size() ? &Locals[Index] : nullptr;
  }

  /// The object that `add` put at Start. Unlike `find`, it gives no copy.
  const Object *findOwn(uint64_t Start) const;

  /// Finds the memory of a whole program, which outlasts a launch.
  std::optional<Object> (*FindInProgram)(uint64_t Address) = nullptr;

  /// Objects by page. Compiled code looks here before it calls `resolve`.
  Object Cache[CacheSize];

private:
  /// A shared variable, with the bytes of one slot after those of another.
  struct Replicas {
    Object First;
    std::vector<Object *> Windows;
  };

  const Object *search(uint64_t Address, const std::vector<Object> &Locals);
  bool isInput(const Object &Target) const;

  std::optional<Outputs> Written;
  std::unordered_map<uint64_t, std::pair<Object, Zeroed>> Objects;
  std::map<uint64_t, Object> OfProgram; ///< Those that this launch has used.
  unsigned NextId = 0;
  std::vector<Replicas> SharedObjects;
  std::vector<bool> Exited;
  uint32_t Slot = 0, ClusterSize = 1;
};

} // namespace cuda2ir::emulator
