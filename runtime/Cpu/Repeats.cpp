#include "Cpu/Repeats.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>

namespace cuda2ir::cpu {
using emulator::Object;
namespace {

constexpr size_t MaxHistories = 4096;

/// Bytes that take no room if they are all the same, as most of IsSet is.
class Bytes {
public:
  Bytes(const char *From, uint64_t Size) : Size(From ? Size : 0) {
    if (From && isUniform(From))
      Fill = *From;
    else if (From)
      std::memcpy((Own = emulator::allocateZeroed(Size)).get(), From, Size);
  }
  uint64_t room() const { return Own ? Size : 0; }
  bool equal(const char *Other) const {
    return !Size || (Own ? !std::memcmp(Own.get(), Other, Size)
                         : *Other == Fill && isUniform(Other));
  }
  void write(char *To) const {
    if (Own)
      std::memcpy(To, Own.get(), Size);
    else
      std::fill_n(To, Size, Fill);
  }

private:
  bool isUniform(const char *At) const {
    return !std::memcmp(At, At + 1, Size - 1);
  }

  uint64_t Size;
  emulator::Zeroed Own;
  char Fill = 0;
};

/// The host writes managed and pinned memory without telling us.
bool isOpenToHost(const Object &Target) {
  return Target.Start == reinterpret_cast<uintptr_t>(Target.Host);
}

} // namespace

struct Repeats::Contents {
  Contents(const Object &Of, uint64_t &Total)
      : Size(Of.Size), HasIsSet(Of.IsSet), Values(Of.Host, Size),
        IsSet(Of.IsSet, Size), Total(Total) {
    Total += Values.room() + IsSet.room();
  }
  ~Contents() { Total -= Values.room() + IsSet.room(); }

  uint64_t Size;
  bool HasIsSet;
  Bytes Values, IsSet;
  uint64_t &Total;
};

bool Repeats::holds(const Object &Target, const Copy &Wanted) {
  Latest &Last = Latests[Target.Start];
  if (Last.TrueAt == Changes && Last.Of.lock() == Wanted &&
      !isOpenToHost(Target))
    return true;
  if (Wanted->Size != Target.Size || Wanted->HasIsSet != bool(Target.IsSet) ||
      !Wanted->Values.equal(Target.Host) || !Wanted->IsSet.equal(Target.IsSet))
    return false;
  Last = {Wanted, Changes};
  return true;
}

/// Null if there is no room for it.
Repeats::Copy Repeats::copyOf(const Object &Target) {
  if (Copy Last = Latests[Target.Start].Of.lock(); Last && holds(Target, Last))
    return Last;
  auto Fits = [&] { return CopiedBytes + Target.Size <= Limit.Bytes; };
  if (!Fits())
    for (auto &[Key, Past] : Histories)
      Past.Known.reset();
  if (!Fits())
    return nullptr;
  Copy Made = std::make_shared<const Contents>(Target, CopiedBytes);
  Latests[Target.Start] = {Made, Changes};
  return Made;
}

bool Repeats::replay(const Effects &Known) {
  std::vector<std::pair<Object, Copy>> Changed;
  for (const auto &[Address, Each] : Known) {
    std::optional<Object> Now = Find(Address);
    if (!Now || Now->Start != Address || !holds(*Now, Each.Before))
      return false;
    if (Each.After != Each.Before)
      Changed.emplace_back(*Now, Each.After);
  }
  for (const auto &[Target, After] : Changed) {
    After->Values.write(Target.Host);
    After->IsSet.write(Target.IsSet);
    Latests[Target.Start] = {After, Changes};
  }
  return true;
}

void Repeats::touch(const Object &Target) {
  std::scoped_lock Held(Lock);
  if (!Target.Size || Touched.contains(Target.Start))
    return;
  Copy Before = IsRecording ? copyOf(Target) : nullptr;
  IsRecording = bool(Before);
  Touched[Target.Start] = {Target.Size, std::move(Before)};
  if (auto Last = Latests.find(Target.Start); Last != Latests.end())
    Last->second.TrueAt.reset();
}

void Repeats::change(const std::function<void()> &Write) {
  std::scoped_lock Held(Lock);
  // We could not tell this change from those of a launch that is running.
  IsRecording = false;
  ++Changes;
  Write();
}

bool Repeats::finishRecord(const Outcome &Ended) {
  for (auto &[Address, Each] : Touched) {
    std::optional<Object> Now = Find(Address);
    Each.After = Now ? copyOf(*Now) : nullptr;
    if (!Each.After || (isOpenToHost(*Now) &&
                        (Ended.MayHaveWaited || Each.After != Each.Before)))
      return false;
  }
  return true;
}

void Repeats::forgetFreed() {
  auto IsFreed = [&](const auto &Entry) {
    std::optional<Object> Now = Find(Entry.first);
    return !Now || !Now->Size;
  };
  std::erase_if(Histories, [&](const auto &Entry) {
    const std::optional<Effects> &Known = Entry.second.Known;
    return Known && std::ranges::any_of(*Known, IsFreed);
  });
  std::erase_if(Latests,
                [](const auto &Entry) { return Entry.second.Of.expired(); });
}

LaunchResult Repeats::launch(const std::string &Key,
                             const std::function<Outcome()> &Run) {
  std::unique_lock Held(Lock);
  if (auto Found = Histories.find(Key); Found != Histories.end()) {
    History &Past = Found->second;
    if (Past.Known && replay(*Past.Known)) {
      Past.Runs = 0;
      return Past.Result;
    }
    // A launch whose input keeps changing is copied ever more seldom.
    IsRecording = std::has_single_bit(++Past.Runs);
    Past.Known.reset();
  }
  if (IsRecording)
    forgetFreed();

  Held.unlock();
  auto Began = std::chrono::steady_clock::now();
  Outcome Ended = Run();
  std::chrono::duration<double> Spent =
      std::chrono::steady_clock::now() - Began;
  Held.lock();

  double Worth = Limit.Seconds;
  for (const auto &[Address, Each] : Touched)
    Worth += Limit.SecondsPerByte * double(Each.Size);
  if (Histories.size() == MaxHistories)
    Histories.clear();
  if (!Ended.IsRepeatable || Spent.count() < Worth)
    Histories.erase(Key);
  else if (History &Past = Histories[Key]; IsRecording && finishRecord(Ended))
    Past = {Past.Runs, std::move(Touched), Ended.Result};
  Touched.clear();
  IsRecording = false;
  return std::move(Ended.Result);
}

} // namespace cuda2ir::cpu
