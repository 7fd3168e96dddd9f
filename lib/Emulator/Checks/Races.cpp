// data-race: two threads touch one byte, one of them writes, not both are
// atomic, and nothing orders them. Each place remembers its last plain write,
// its last atomic write, and two reads that are not ordered with each other.

#include "Emulator/Checks/Checks.h"
#include "Emulator/Checks/Ordering.h"

#include <bit>
#include <cstring>

namespace cuda2ir::emulator {
namespace {

enum History { PlainWrite, AtomicWrite, LastRead, OlderRead, Histories };

/// Of one object. A place is as wide as the object's accesses allow so far.
struct Shadow {
  unsigned Shift = 4;
  Zeroed Stamps[Histories]; ///< Each is made when it is first needed.

  Stamp *of(History Which) const {
    return reinterpret_cast<Stamp *>(Stamps[Which].get());
  }
  Stamp *make(History Which, const Object &Target) {
    if (!Stamps[Which])
      Stamps[Which] =
          allocateZeroed(((Target.Size >> Shift) + 1) * sizeof(Stamp));
    return of(Which);
  }
  Stamp &at(History Which, const Object &Target, uint64_t Place) {
    Stamp *Found = make(Which, Target) + Place;
    __builtin_prefetch(Found + Memory::LookAhead / 4, /*Writes=*/1);
    return *Found;
  }
  [[gnu::noinline]] void narrow(unsigned To, const Object &Target) {
    unsigned Finer = std::exchange(Shift, To) - To;
    for (History Which : {PlainWrite, AtomicWrite, LastRead, OlderRead})
      if (const Stamp *Wide = of(Which)) {
        Zeroed Old = std::move(Stamps[Which]);
        Stamp *Narrow = make(Which, Target);
        for (uint64_t Place = 0; Place < Target.Size >> Shift; ++Place)
          if (Wide[Place >> Finer].Time)
            Narrow[Place] = Wide[Place >> Finer];
      }
  }
};

/// PTX takes volatile for a relaxed atomic. In shared memory, though, a
/// volatile read that is not a wait relies on a warp's lanes keeping in step.
bool actsAtomically(const Access &Made) {
  return Made.Flags & (Access::Atomic | Access::Polls) ||
         (Made.Flags & Access::Volatile &&
          (Made.Flags & Access::Writes || !Made.Target->isShared()));
}

/// Whether a store leaves these of its bytes as they are.
bool keeps(const Access &Made, uint64_t Offset, uint64_t Size) {
  const char *Old = Made.Target->Host + Offset;
  if (Made.Flags & Access::Fills)
    return std::all_of(Old, Old + Size,
                       [&](char Byte) { return Byte == *Made.Value; });
  return Made.Value &&
         !std::memcmp(Old, Made.Value + (Offset - Made.offset()), Size);
}

class Races final : public Ordering {
public:
  explicit Races(Findings &Found) : Found(Found) {}
  bool watches(bool) const override { return true; }
  void access(const Access &Made) override;

private:
  [[gnu::noinline]] bool races(const Access &Made, uint64_t Offset,
                               uint64_t Width, Stamp Earlier, History Was);
  [[gnu::noinline]] void report(const Access &Made, uint64_t Offset,
                                Stamp Earlier, History Was);

  Findings &Found;
  std::vector<Shadow> Shadows;
  unsigned Count = 0; ///< Their number, without a division.
};

void Races::report(const Access &Made, uint64_t Offset, Stamp Earlier,
                   History Was) {
  Finding *New = Found.report(Rule::DataRace, Made.Who);
  if (!New)
    return;
  Actor Other{Earlier.Block, Earlier.Thread, Earlier.Site};
  const char *Did = Was >= LastRead ? "reads" : "writes";
  New->Message.Message = Found.describe(Made.Who) +
                         (Made.Flags & Access::Writes ? " writes" : " reads") +
                         " offset " + std::to_string(Offset) + " of '" +
                         std::string(Made.Target->Name) + "', which " +
                         Found.describe(Other) + " " + Did +
                         ", and nothing orders the two";
  New->Message.Notes = {
      Found.note(Other, std::string("the other thread ") + Did + " it here")};
}

bool Races::races(const Access &Made, uint64_t Offset, uint64_t Width,
                  Stamp Earlier, History Was) {
  if (isBefore(Earlier, Made) || (Was < LastRead && keeps(Made, Offset, Width)))
    return false;
  report(Made, Offset, Earlier, Was);
  return true;
}

void Races::access(const Access &Made) {
  const Object &Target = *Made.Target;
  if (Target.Kind == Object::Constant || Target.Kind == Object::Parameter)
    return;
  if (Target.Id >= Count) [[unlikely]]
    Shadows.resize(Count = Target.Id + 1);
  Shadow &Past = Shadows[Target.Id];
  uint64_t Offset = Made.offset();
  if (unsigned Needed = std::countr_zero(Offset | Made.Size);
      Needed < Past.Shift)
    Past.narrow(Needed, Target);
  bool Writes = Made.Flags & Access::Writes, IsAtomic = actsAtomically(Made);
  if (IsAtomic)
    synchronize(Made);

  Stamp Own = stamp(Made.Who);
  uint64_t Width = uint64_t(1) << Past.Shift;
  bool HasRaced = false;
  for (uint64_t End = Offset + Made.Size; Offset < End; Offset += Width) {
    uint64_t Place = Offset >> Past.Shift;
    auto Check = [&](History Which) {
      if (const Stamp *All = Past.of(Which);
          All && All[Place].Time && !HasRaced)
        HasRaced = races(Made, Offset, Width, All[Place], Which);
    };
    Check(PlainWrite);
    if (!IsAtomic)
      Check(AtomicWrite);
    if (Writes) {
      Check(LastRead);
      Check(OlderRead);
      Past.at(IsAtomic ? AtomicWrite : PlainWrite, Target, Place) = Own;
    } else if (!IsAtomic) {
      Stamp &Last = Past.at(LastRead, Target, Place);
      if (!isBefore(Last, Made))
        if (Stamp &Older = Past.at(OlderRead, Target, Place);
            isBefore(Older, Made))
          Older = Last;
      Last = Own;
    }
  }
}

} // namespace

std::unique_ptr<Observer> checkRaces(Findings &Found) {
  return std::make_unique<Races>(Found);
}

} // namespace cuda2ir::emulator
