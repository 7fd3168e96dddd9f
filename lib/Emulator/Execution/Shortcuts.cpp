#include "Emulator/Execution/Claims.h"
#include "Emulator/Execution/EmulatedGpu.h"

#include <bit>
#include <cstring>

namespace cuda2ir::emulator {

void Shortcuts::forget() {
  for (Site *Each : Used)
    Each->At = nullptr;
  Used.clear();
}

[[gnu::noinline]] char *Shortcuts::resolveAndRemember(EmulatedGpu &Gpu,
                                                      const StaticAccess &At,
                                                      uint64_t Address,
                                                      uint64_t Size,
                                                      const char *Value) {
  char *Host = EmulatedGpu::resolve(Gpu, At, Address, Size, Value);
  Access Done = Gpu.request(At, Address, Size, Value);
  const Object *Target = Done.Target = Gpu.Mem.find(Address, {});
  Site &Own = Gpu.Quick.siteOf(At);
  if (!isInBounds(Done) || (Own.At == &At && Own.Start == Target->Start))
    return Host;
  if (!Own.At)
    Gpu.Quick.Used.push_back(&Own);
  Own = {&At, Target->Start, 0, 0, Target->Host, Target->isShared()};
  // A thread may free what malloc gave.
  if (Target->Kind == Object::Heap || At.Alignment > Size ||
      Target->Start % At.Alignment)
    return Host;
  for (Observer *Each : Gpu.observers())
    if (Each->watches(Target->Kind, At.Flags & Access::Writes) &&
        !Each->allowsShortcut(Done, Own.Of))
      return Host;
  Own.Cells = Target->Size / Size;
  if (!Own.Of.Order && !Own.Of.Claimed)
    Own.InputCells = Own.Cells;
  return Host;
}

/// Each thread has locals of its own, so no Site could remember them.
template <bool Writes, uint64_t Size>
[[gnu::noinline]] char *
Shortcuts::resolveLocal(EmulatedGpu &Gpu, const StaticAccess &At,
                        uint64_t Address, uint64_t, const char *Value) {
  Registers &Regs = Gpu.Threads.Regs;
  const Object *Local = Memory::findLocal(Address, Gpu.Threads.locals());
  if (!Local || !Local->holds(Address, Size) || Address & (At.Alignment - 1) ||
      At.Flags & (Access::InGlobal | Access::InShared) ||
      (Writes && Regs.OperandMark) ||
      Gpu.Watching[Object::Local][Writes].size() != bool(Local->States))
    return EmulatedGpu::resolve(Gpu, At, Address, Size, Value);
  uint64_t Offset = Address - Local->Start;
  if (Writes && Local->States)
    std::memset(Local->States + Offset, 0, Size);
  if (!Writes && Local->States && Local->States[Offset])
    return EmulatedGpu::resolve(Gpu, At, Address, Size, Value);
  if (!Writes)
    Regs.ResultMark = {};
  return Local->Host + Offset;
}

template <uint64_t Size> static bool isSet(const Records &Of, uint64_t Cell) {
  char Set[Size];
  std::memset(Set, Of.IsSet, Size);
  return !Of.States || !std::memcmp(Of.States + Cell * Size, Set, Size);
}

/// The commonest case stands apart, so that it need save no registers.
template <unsigned Shift>
char *Shortcuts::resolveRead(EmulatedGpu &Gpu, const StaticAccess &At,
                             uint64_t Address, uint64_t Size,
                             const char *Value) {
  const Site &Own = Gpu.Quick.siteOf(At);
  uint64_t Cell = std::rotr(Address - Own.Start, Shift);
  if (Cell >= Own.InputCells || Own.At != &At ||
      !isSet<1 << Shift>(Own.Of, Cell))
    return resolve<false, Shift>(Gpu, At, Address, Size, Value);
  Gpu.Threads.Regs.ResultMark = {};
  char *Host = Own.Host + (Cell << Shift);
  __builtin_prefetch(Host + Memory::LookAhead);
  return Host;
}

template <bool Writes, unsigned Shift>
[[gnu::noinline]] char *
Shortcuts::resolve(EmulatedGpu &Gpu, const StaticAccess &At, uint64_t Address,
                   uint64_t, const char *Value) {
  constexpr uint64_t Size = 1 << Shift;
  if (Address >= Memory::LocalStart)
    return resolveLocal<Writes, Size>(Gpu, At, Address, Size, Value);
  const Site &Own = Gpu.Quick.siteOf(At);
  Registers &Regs = Gpu.Threads.Regs;
  auto Slowly = [&] {
    return resolveAndRemember(Gpu, At, Address, Size, Value);
  };
  // The rotation turns a misaligned offset into a huge one.
  uint64_t Cell = std::rotr(Address - Own.Start, Shift);
  if (Own.At != &At || Cell >= Own.Cells || (Writes && Regs.OperandMark))
    return Slowly();
  const Records &Of = Own.Of;
  if (Of.Claimed)
    Of.Claimed->claim(Cell * Size, Size, Writes);
  if (!Writes && !isSet<Size>(Of, Cell))
    return Slowly();

  if (const BlockOrder *Order = Of.Order) {
    uint32_t Block = Gpu.Threads.actor(0).Block, Thread = Regs.Thread;
    auto IsBefore = [&](const Epoch *All) __attribute__((always_inline)) {
      if (!All || !All[Cell].Time)
        return true;
      const Epoch &Earlier = All[Cell];
      if (Earlier.Block != Block)
        return Own.IsShared && Earlier.Time < Order->BlockBegan;
      return Earlier.Time < Order->BlockKnown || Earlier.Thread == Thread;
    };
    if (!IsBefore(Of.Written))
      return Slowly();
    if (!IsBefore(Of.Read)) {
      if (Writes || !Of.OlderRead || Order->HasFinerOrder)
        return Slowly();
      if (IsBefore(Of.OlderRead))
        Of.OlderRead[Cell] = Of.Read[Cell];
    }
    if (Writes && !IsBefore(Of.OlderRead))
      return Slowly();
    Epoch *Latest = (Writes ? Of.Written : Of.Read) + Cell;
    __builtin_prefetch(Latest + Memory::LookAhead / 4, /*Writes=*/1);
    *Latest = {Order->Now, Block, At.Location, Thread, false};
  }
  char *Host = Own.Host + Cell * Size;
  __builtin_prefetch(Host + Memory::LookAhead);
  if (Writes && Of.States)
    std::memset(Of.States + Cell * Size, Of.IsSet, Size);
  if (!Writes)
    Regs.ResultMark = {};
  return Host;
}

Shortcuts::Resolver *const Shortcuts::Resolvers[2][SizeCount] = {
    {resolveRead<0>, resolveRead<1>, resolveRead<2>, resolveRead<3>,
     resolveRead<4>},
    {resolve<true, 0>, resolve<true, 1>, resolve<true, 2>, resolve<true, 3>,
     resolve<true, 4>}};

} // namespace cuda2ir::emulator
