#include "Emulator/Checks/Speculation.h"

#include "Emulator/Execution/Claims.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace cuda2ir::emulator {
namespace {

/// The most that the checks' records take for a byte that is accessed in words.
constexpr uint64_t RecordsPerByte = 13;

/// What all cores share.
struct Attempt {
  std::atomic<bool> HasFailed = false;
  std::mutex Lock;
  std::map<uint64_t, AllClaims> ByAddress;
  /// Each core has records of its own, and all must fit in half the memory.
  int64_t Room = int64_t(hostMemoryBytes() / 2);

  /// Each core calls it once for an object.
  Claims &claimsOf(const Object &Target) {
    std::scoped_lock Held(Lock);
    if ((Room -= Target.Size * RecordsPerByte) < 0)
      HasFailed = true;
    return ByAddress.try_emplace(Target.Start, Target).first->second.addCore();
  }
};

class Claimant final : public Observer {
public:
  explicit Claimant(Attempt &Shared) : Shared(Shared) {}

  bool watches(Object::KindType Kind, bool) const override {
    return Kind == Object::Buffer || Kind == Object::Variable ||
           Kind == Object::Heap;
  }
  void access(const Access &Current) override {
    bool Writes = Current.Flags & Access::Writes;
    if (Current.Target->IsInput && !Writes)
      return;
    // Another core may have read it without a claim.
    if (Current.Target->IsInput)
      Shared.HasFailed = true;
    Claims &Of = claimsOf(*Current.Target);
    for (uint64_t At = Current.offset(), End = At + Current.Size; At < End;) {
      uint64_t Next = std::min(roundUp(At + 1, Claims::GroupBytes), End);
      Of.claim(At, Next - At, Writes);
      At = Next;
    }
  }
  bool allowsShortcut(const Access &Done, Records &Of) override {
    if (Done.Target->IsInput)
      return !(Done.Flags & Access::Writes);
    Of.Claimed = &claimsOf(*Done.Target);
    return true;
  }

private:
  Claims &claimsOf(const Object &Target) {
    if (Target.Id >= ById.size())
      ById.resize(Target.Id + 1);
    Claims *&Known = ById[Target.Id];
    return *(Known ? Known : Known = &Shared.claimsOf(Target));
  }

  Attempt &Shared;
  std::vector<Claims *> ById;
};

} // namespace

std::optional<Execution> runSpeculatively(EmulatedGpu &Gpu, KernelEntry *Entry,
                                          const KernelCode &Code,
                                          const Geometry &Shape,
                                          LaunchSettings Settings,
                                          std::span<MakeCheck *const> Checks) {
  Attempt Shared;
  Findings Found(Code.Locations, Shape, Settings, &Shared.HasFailed);
  std::vector<std::unique_ptr<Observer>> Owned;
  std::deque<std::vector<Observer *>> OfCore;
  Settings.Abandons = &Shared.HasFailed;
  Settings.ObserveCore = [&]() -> std::span<Observer *const> {
    std::vector<Observer *> &Own = OfCore.emplace_back();
    // The claim comes first, since a check may change Object::IsSet.
    Owned.push_back(std::make_unique<Claimant>(Shared));
    Own.push_back(Owned.back().get());
    for (MakeCheck *Make : Checks)
      Own.push_back(Owned.emplace_back(Make(Found)).get());
    return Own;
  };
  Settings.ObserveCore();
  Settings.Observers = OfCore.front();
  Execution Seen = runGrid(Gpu, Entry, Code, Shape, Settings);
  auto Conflicts = [](const auto &Entry) { return Entry.second.conflict(); };
  if (!Shared.HasFailed &&
      (Seen.Outcome == Execution::Completed ||
       Seen.Outcome == Execution::TimedOut) &&
      std::ranges::none_of(Shared.ByAddress, Conflicts))
    return Seen;
  for (const auto &[Address, Each] : Shared.ByAddress)
    Each.rollBack();
  return std::nullopt;
}

} // namespace cuda2ir::emulator
