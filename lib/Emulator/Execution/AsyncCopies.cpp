#include "Emulator/Execution/EmulatedGpu.h"

namespace cuda2ir::emulator {

void AsyncCopies::clear() {
  Threads.clear();
  ByPhase.clear();
}

AsyncCopies::OfThread &AsyncCopies::own() {
  uint32_t Thread = Gpu.Threads.residentThread();
  if (Thread >= Threads.size())
    Threads.resize(Thread + 1);
  return Threads[Thread];
}

void AsyncCopies::begin(Completion Kind, const Access &Side) {
  ++Serial;
  if (Gpu.observers().empty())
    return;
  PendingCopy Made{Serial,
                   Side.Who,
                   Side.Address,
                   Side.Size,
                   Side.Target->Host + Side.offset(),
                   bool(Side.Flags & Access::Writes)};
  own().Pending.push_back({Kind, Made});
  for (Observer *Each : Gpu.observers())
    Each->beginCopy(Made);
}

std::vector<AsyncCopies::Copy> AsyncCopies::end(const Range &Which) {
  std::vector<Copy> Ended;
  std::erase_if(Threads[Which.Thread].Pending, [&](const Copy &Each) {
    if (Each.Kind != Which.Kind || Each.Shown.Serial < Which.First ||
        Each.Shown.Serial > Which.Last)
      return false;
    Ended.push_back(Each);
    return true;
  });
  for (const Copy &Over : Ended)
    for (Observer *Each : Gpu.observers())
      Each->endCopy(Over.Shown);
  return Ended;
}

void AsyncCopies::commit(Completion Kind) {
  if (!Gpu.observers().empty())
    own().Commits[unsigned(Kind)].push_back(Serial);
}

void AsyncCopies::await(Completion Kind, uint32_t Groups) {
  std::vector<uint64_t> &Commits = own().Commits[unsigned(Kind)];
  if (Commits.size() <= Groups)
    return;
  uint64_t Last = Commits[Commits.size() - Groups - 1];
  Commits.erase(Commits.begin(), Commits.end() - Groups);
  // The copy may have happened as late as now, so other threads need a barrier
  // after this wait. Repeating the access tells the race check so.
  for (const Copy &Over : end({Gpu.Threads.residentThread(), Kind, 0, Last})) {
    const PendingCopy &Side = Over.Shown;
    uint32_t Flags = Access::Bulk | Access::Async;
    Gpu.access(
        {Side.Who.Location, Side.Writes ? Flags | Access::Writes : Flags},
        Side.Address, Side.Size, Side.Writes ? Side.Host : nullptr);
  }
}

void AsyncCopies::endWith(Phase When, Completion Kind) {
  if (!own().Pending.empty())
    ByPhase[When].push_back({Gpu.Threads.residentThread(), Kind,
                             Kind == Completion::Barrier ? Serial : 0, Serial});
}

void AsyncCopies::observeEnd(Phase Over) {
  if (auto Ranges = ByPhase.extract(Over))
    for (const Range &Each : Ranges.mapped())
      end(Each);
}

/// Writes Bytes to To. The copy is pending if that is in shared memory.
static void deliver(EmulatedGpu &Gpu, Completion Kind, StaticAccess At,
                    uint64_t To, std::string_view Bytes) {
  At.Flags |= Access::Writes | Access::Bulk | Access::Async;
  Access Writing = Gpu.request(At, To, Bytes.size(), Bytes.data());
  char *Host = Gpu.access(Writing);
  if (!Host)
    return;
  Bytes.copy(Host, Bytes.size());
  if (Writing.Target->isShared())
    Gpu.Copies.begin(Kind, Writing);
}

void copyAsync(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  uint32_t Size = Words[3], Read = Words[4];
  if (Size != 4 && Size != 8 && Size != 16)
    return EmulatedGpu::giveUp(Gpu, "cp.async of other than 4, 8 or 16 bytes");
  char Bytes[16] = {};
  if ((Read = std::min(Read, Size)))
    if (const char *Host = Gpu.access(
            {Location, Access::InGlobal | Access::Bulk, Size}, Words[2], Read))
      std::memcpy(Bytes, Host, Read);
  deliver(Gpu, Completion::Group, {Location, Access::InShared, Size}, Words[1],
          {Bytes, Size});
}

void copyBulk(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  constexpr uint32_t Alignment = 16;
  auto Kind = formOf<Completion>(Words);
  uint64_t To = Words[1], Barrier = Words[4];
  uint32_t Size = Words[3], Ranks = Words[5];
  if (Size % Alignment)
    return Gpu.fault("makes a bulk copy of " + std::to_string(Size) +
                     " bytes, which is not a multiple of 16");
  if (!Size)
    return;
  Access Reading =
      Gpu.request({Location, Access::Bulk | Access::Async, Alignment}, Words[2],
                  Size, nullptr);
  const char *From = Gpu.access(Reading);
  std::string Bytes = From ? std::string(From, Size) : "";
  if (From && Kind == Completion::BulkGroup)
    Gpu.Copies.begin(Kind, Reading);
  auto Send = [&](uint64_t Target, uint64_t Signal) {
    bool Signals = Kind == Completion::Barrier;
    if (From)
      deliver(
          Gpu, Kind,
          {Location, Signals ? Access::InShared : Access::InGlobal, Alignment},
          Target, Bytes);
    if (Signals)
      completeBytes(Gpu, Location, Signal, Size);
  };
  if (!Ranks)
    Send(To, Barrier);
  for (; Ranks; Ranks &= Ranks - 1)
    Send(Gpu.Mem.mapToRank(To, std::countr_zero(Ranks)),
         Gpu.Mem.mapToRank(Barrier, std::countr_zero(Ranks)));
}

void storeAsync(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  unsigned Each = formOf<uint32_t>(Words), Size = Each * Words[3];
  std::string Bytes(Size, '\0');
  for (unsigned I = 0; I < Words[3]; ++I)
    storeBits(&Bytes[I * Each], Each, Words[4 + I]);
  deliver(Gpu, Completion::Barrier, {Location, Access::InShared, Size},
          Words[1], Bytes);
  completeBytes(Gpu, Location, Words[2], Size);
}

void commitCopies(EmulatedGpu &Gpu, uint32_t, uint64_t *Words) {
  Gpu.Copies.commit(formOf<Completion>(Words));
}

void awaitCopies(EmulatedGpu &Gpu, uint32_t, uint64_t *Words) {
  Gpu.Copies.await(formOf<Completion>(Words), Words[1]);
}

} // namespace cuda2ir::emulator
