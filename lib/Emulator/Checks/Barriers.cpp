// divergent-barrier: threads that had to meet at one instruction do not.
// warp-mask: a lane is missing from the mask of its own warp operation.

#include "Emulator/Checks/Checks.h"
#include "Emulator/Execution/EmulatedGpu.h"

namespace cuda2ir::emulator {
namespace {

class Barriers : public Observer {
public:
  explicit Barriers(Findings &Found) : Found(Found) {}

  void beginBlock() override { std::ranges::fill(FirstToArrive, Arrival()); }

  void arrive(Actor Who, uint32_t Id, uint32_t Count) override {
    Arrival &First = FirstToArrive[Id];
    if (!First.Count || First.Who.Block != Who.Block)
      First = {Who, Count};
    if (Count % WarpSize)
      report(Who, " gives this barrier a count of " + std::to_string(Count) +
                      " threads, which is not a multiple of 32");
    else if (Count != First.Count)
      report(Who,
             " gives barrier " + std::to_string(Id) + " a count of " +
                 std::to_string(Count) +
                 " threads, and another warp gives it " +
                 std::to_string(First.Count),
             First.Who);
  }

  void barrier(const Meeting &Met) override {
    FirstToArrive[Met.Id] = {};
    if (Met.Came < Met.Count)
      return report(Met.Waiting.front(),
                    " waits here for " + std::to_string(Met.Count) +
                        " threads, and only " + std::to_string(Met.Came) +
                        " ever come");
    if (!Met.IsAligned)
      return;
    // At a barrier with a thread count, only the lanes of each warp must agree.
    const Actor *First[WarpSize] = {};
    for (const Actor &Each : Met.Waiting) {
      const Actor *&Peer = First[Met.Count ? Each.Thread / WarpSize : 0];
      if (!Peer)
        Peer = &Each;
      else if (Peer->Location != Each.Location)
        return report(*Peer,
                      " waits at this barrier, and other threads of its block "
                      "at another",
                      Each);
    }
  }

  void deadlock(std::span<const Actor> Waiting) override {
    auto Other = std::ranges::find_if(Waiting, [&](Actor Each) {
      return Each.Location != Waiting.front().Location;
    });
    report(Waiting.front(), " waits here for threads that never come",
           Other == Waiting.end() ? Waiting.back() : *Other);
  }

  void outsideMask(Actor Who, uint32_t Mask) override {
    if (Finding *New = Found.report(Rule::WarpMask, Who))
      New->Message.Message = Found.describe(Who) + " is lane " +
                             std::to_string(Who.Thread % WarpSize) +
                             " of its warp, which the mask " + toHex(Mask, 8) +
                             " leaves out";
  }

private:
  struct Arrival {
    Actor Who;
    uint32_t Count = 0;
  };

  void report(Actor One, const std::string &What,
              std::optional<Actor> Other = std::nullopt) {
    Finding *New = Found.report(Rule::DivergentBarrier, One);
    if (!New)
      return;
    New->Message.Message = Found.describe(One) + What;
    if (Other)
      New->Message.Notes = {
          Found.note(*Other, Found.describe(*Other) + " waits here")};
  }

  Arrival FirstToArrive[BarrierCount];
  Findings &Found;
};

} // namespace

std::unique_ptr<Observer> checkBarriers(Findings &Found) {
  return std::make_unique<Barriers>(Found);
}

} // namespace cuda2ir::emulator
