// data-race: two threads touch one byte, one of them writes, not both are
// atomic for each other, and nothing orders them. Shadow memory has four slots
// for each cell: the last plain write, the last atomic write, and two unordered
// reads.

#include "Emulator/Checks/Checks.h"
#include "Emulator/Checks/HappensBefore.h"

#include <bit>
#include <cstring>

#include "Support/Assert.h"

namespace cuda2ir::emulator {
namespace {

enum Slot { PlainWrite, AtomicWrite, LastRead, OlderRead, SlotCount };

/// The shadow memory of one object. A cell covers 2^Shift bytes, and cells are
/// split when a narrower access comes.
struct Shadow {
  unsigned Shift = 4;
  Zeroed Epochs[SlotCount]; ///< Each is made when it is first needed.
  bool HasMoved = false;

  Epoch *of(Slot Which) const {
    return reinterpret_cast<Epoch *>(Epochs[Which].get());
  }
  bool isWritten() const { return of(PlainWrite) || of(AtomicWrite); }
  Epoch *make(Slot Which, const Object &Target) {
    if (!Epochs[Which]) {
      Epochs[Which] =
          allocateZeroed(((Target.Size >> Shift) + 1) * sizeof(Epoch));
      HasMoved = true;
    }
    return of(Which);
  }
  Epoch &at(Slot Which, const Object &Target, uint64_t Cell) {
    Epoch *Found = make(Which, Target) + Cell;
    __builtin_prefetch(Found + Memory::LookAhead / 4, /*Writes=*/1);
    return *Found;
  }
  [[gnu::noinline]] void narrow(unsigned To, const Object &Target) {
    assert(To < Shift && "cells are only ever split");
    unsigned Finer = std::exchange(Shift, To) - To;
    for (Slot Which : {PlainWrite, AtomicWrite, LastRead, OlderRead})
      if (const Epoch *Wide = of(Which)) {
        Zeroed Old = std::move(Epochs[Which]);
        Epoch *Narrow = make(Which, Target);
        for (uint64_t Cell = 0; Cell < Target.Size >> Shift; ++Cell)
          if (Wide[Cell >> Finer].Time)
            Narrow[Cell] = Wide[Cell >> Finer];
      }
  }
};

/// PTX takes volatile for a relaxed atomic. In shared memory, though, a
/// volatile read that is not a wait relies on a warp's lanes keeping in step.
bool actsAtomically(const Access &Current) {
  return Current.Flags & (Access::Atomic | Access::Polls) ||
         (Current.Flags & Access::Volatile &&
          (Current.Flags & Access::Writes || !Current.Target->isShared()));
}

/// Whether a store leaves these of its bytes as they are.
bool keeps(const Access &Current, uint64_t Offset, uint64_t Size) {
  const char *Old = Current.Target->Host + Offset;
  if (Current.Flags & Access::Fills)
    return std::all_of(Old, Old + Size,
                       [&](char Byte) { return Byte == *Current.Value; });
  return Current.Value &&
         !std::memcmp(Old, Current.Value + (Offset - Current.offset()), Size);
}

/// Whether this is the store of a volatile `*p += x`, which is not one step.
bool isSplitUpdate(const Access &Current) {
  return (Current.Flags & (Access::Updates | Access::Atomic)) ==
         Access::Updates;
}

/// For two atomics, whether the scope of one leaves out the other.
bool isOutOfScope(const Access &Current, Epoch Earlier) {
  return Earlier.Block != Current.Who.Block && !Current.Target->isShared() &&
         (Earlier.IsOfBlock || Current.Flags & Access::OfBlock);
}

/// Such a read has nothing to race with, so it needs no record.
bool readsInput(const Access &Current, const Shadow &Past) {
  return Current.Target->IsInput && !(Current.Flags & Access::Writes) &&
         !actsAtomically(Current) && !Past.isWritten();
}

class Races final : public HappensBefore {
public:
  Races(Findings &Found, uint32_t Ignored)
      : Found(Found), Ignored(Ignored | Access::Unraced) {}
  bool watches(Object::KindType Kind, bool) const override {
    return Kind != Object::Constant && Kind != Object::Parameter &&
           Kind != Object::Local;
  }
  void barrier(const Meeting &Met) override;
  void access(const Access &Current) override;
  bool allowsShortcut(const Access &Done, Records &Of) override;

private:
  [[gnu::noinline]] bool races(const Access &Current, uint64_t Offset,
                               uint64_t Width, Epoch Earlier, Slot Was);
  [[gnu::noinline]] void report(const Access &Current, uint64_t Offset,
                                Epoch Earlier, Slot Was);

  Findings &Found;
  uint32_t Ignored; ///< Accesses with these flags are left out.
  std::vector<Shadow> Shadows;
  /// The block and the address at which each thread last waited for its turn.
  std::array<std::pair<uint32_t, uint64_t>, MaxThreads> Polled = {};
  unsigned Count = 0; ///< Shadows.size(), which would cost a division.
};

void Races::report(const Access &Current, uint64_t Offset, Epoch Earlier,
                   Slot Was) {
  Finding *New = Found.report(Rule::DataRace, Current.Who);
  if (!New)
    return;
  New->IsInGlobalMemory = !Current.Target->isShared();
  New->AreBothWrites = Current.Flags & Access::Writes && Was < LastRead;
  Actor Other{Earlier.Block, Earlier.Thread, Earlier.Location};
  const char *Did = Was >= LastRead ? "reads" : "writes";
  New->Message.Message =
      Found.describe(Current.Who) +
      (Current.Flags & Access::Writes ? " writes" : " reads") + " offset " +
      std::to_string(Offset) + " of '" + std::string(Current.Target->Name) +
      "', which " + Found.describe(Other) + " " + Did +
      ", and nothing orders the two";
  if (Was == AtomicWrite && isSplitUpdate(Current))
    New->Message.Message += "; volatile does not make an update atomic";
  else if (actsAtomically(Current) && (Was == AtomicWrite || Earlier.IsOfBlock))
    New->Message.Message += "; an atomic of block scope does not cover other "
                            "blocks";
  New->Message.Notes = {
      Found.note(Other, std::string("the other thread ") + Did + " it here")};
}

bool Races::races(const Access &Current, uint64_t Offset, uint64_t Width,
                  Epoch Earlier, Slot Was) {
  if (isBefore(Earlier, Current))
    return false;
  bool MayLoseUpdate = isSplitUpdate(Current) && Was == AtomicWrite &&
                       Polled[Current.Who.Thread] !=
                           std::pair(Current.Who.Block, Current.Address);
  bool AreAtomic = (Was == AtomicWrite || Earlier.IsOfBlock) &&
                   actsAtomically(Current) && !isOutOfScope(Current, Earlier);
  if (!MayLoseUpdate &&
      (AreAtomic || (Was < LastRead && keeps(Current, Offset, Width))))
    return false;
  report(Current, Offset, Earlier, Was);
  return true;
}

void Races::barrier(const Meeting &Met) {
  HappensBefore::barrier(Met);
  auto IsElsewhere = [&](Actor Who) {
    return Who.Location != Met.Waiting.front().Location;
  };
  if (Ignored & Access::Unraced &&
      (Met.Count || std::ranges::any_of(Met.Waiting, IsElsewhere))) {
    Ignored &= ~Access::Unraced;
    Quick->forget();
  }
}

void Races::access(const Access &Current) {
  const Object &Target = *Current.Target;
  if (Current.Flags & Ignored)
    return;
  if (Target.Id >= Count) [[unlikely]]
    Shadows.resize(Count = Target.Id + 1);
  Shadow &Past = Shadows[Target.Id];
  if (readsInput(Current, Past))
    return;
  uint64_t Offset = Current.offset();
  if (unsigned Needed = std::countr_zero(Offset | Current.Size);
      Needed < Past.Shift)
    Past.narrow(Needed, Target);
  bool Writes = Current.Flags & Access::Writes,
       IsAtomic = actsAtomically(Current);
  if (IsAtomic) {
    synchronize(Current);
    if (Current.Flags & (Access::Polls | Access::Atomic))
      Polled[Current.Who.Thread] = {Current.Who.Block, Current.Address};
  }

  Epoch Own = epochOf(Current.Who, Current.Flags & Access::OfBlock);
  uint64_t Width = uint64_t(1) << Past.Shift;
  bool HasRaced = false;
  for (uint64_t End = Offset + Current.Size; Offset < End; Offset += Width) {
    uint64_t Cell = Offset >> Past.Shift;
    auto Check = [&](Slot Which) {
      if (const Epoch *All = Past.of(Which); All && All[Cell].Time && !HasRaced)
        HasRaced = races(Current, Offset, Width, All[Cell], Which);
    };
    Check(PlainWrite);
    Check(AtomicWrite);
    if (Writes) {
      Check(LastRead);
      Check(OlderRead);
      Past.at(IsAtomic ? AtomicWrite : PlainWrite, Target, Cell) = Own;
    } else if (!IsAtomic || Own.IsOfBlock) {
      Epoch &Last = Past.at(LastRead, Target, Cell);
      if (!isBefore(Last, Current))
        if (Epoch &Older = Past.at(OlderRead, Target, Cell);
            isBefore(Older, Current))
          Older = Last;
      Last = Own;
    }
  }
  if (std::exchange(Past.HasMoved, false))
    Quick->forget();
}

bool Races::allowsShortcut(const Access &Done, Records &Of) {
  if (Done.Flags & Ignored)
    return true;
  if (Of.Order || Done.Target->Id >= Count)
    return false;
  const Shadow &Past = Shadows[Done.Target->Id];
  if (readsInput(Done, Past))
    return true;
  Of.Written = Past.of(PlainWrite);
  Of.Read = Past.of(LastRead);
  Of.OlderRead = Past.of(OlderRead);
  Of.Order = &blockOrder();
  return Done.Size == uint64_t(1) << Past.Shift && !Past.of(AtomicWrite) &&
         (Done.Flags & Access::Writes ? Of.Written : Of.Read);
}

} // namespace

std::unique_ptr<Observer> checkRaces(Findings &Found) {
  return std::make_unique<Races>(Found, 0);
}

std::unique_ptr<Observer> checkCertainRaces(Findings &Found) {
  return std::make_unique<Races>(Found, Access::Speculable);
}

} // namespace cuda2ir::emulator
