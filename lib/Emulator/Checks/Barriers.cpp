// divergent-barrier: threads that had to meet at one instruction do not.

#include "Emulator/Checks/Checks.h"
#include "Emulator/Execution/Warp.h"

namespace cuda2ir::emulator {
namespace {

class Barriers : public Observer {
public:
  explicit Barriers(Findings &Found) : Found(Found) {}

  void barrier(std::span<const Actor> Arrived, bool IsOfBlock,
               bool IsAligned) override {
    if (!IsAligned)
      return;
    // At a barrier with a thread count, only the lanes of each warp must agree.
    const Actor *First[WarpSize] = {};
    for (const Actor &Each : Arrived) {
      const Actor *&Peer = First[IsOfBlock ? 0 : Each.Thread / WarpSize];
      if (!Peer)
        Peer = &Each;
      else if (Peer->Location != Each.Location)
        return report(*Peer, Each,
                      " waits at this barrier, and other threads of its block "
                      "at another");
    }
  }

  void deadlock(std::span<const Actor> Waiting) override {
    auto Other = std::ranges::find_if(Waiting, [&](Actor Each) {
      return Each.Location != Waiting.front().Location;
    });
    report(Waiting.front(), Other == Waiting.end() ? Waiting.back() : *Other,
           " waits here for threads that never come");
  }

private:
  void report(Actor One, Actor Other, const char *What) {
    if (Finding *New = Found.report(Rule::DivergentBarrier, One)) {
      New->Message.Message = Found.describe(One) + What;
      New->Message.Notes = {
          Found.note(Other, Found.describe(Other) + " waits here")};
    }
  }

  Findings &Found;
};

} // namespace

std::unique_ptr<Observer> checkBarriers(Findings &Found) {
  return std::make_unique<Barriers>(Found);
}

} // namespace cuda2ir::emulator
