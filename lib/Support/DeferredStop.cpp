#include "Support/DeferredStop.h"

#include <atomic>
#include <iterator>

namespace cuda2ir {

static constexpr int Signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static std::atomic<int> Pending;
static std::atomic<pid_t> Watched, Forwarded;

static void defer(int Signal) {
  Pending = Signal;
  if (pid_t Child = Watched)
    ::kill(-Child, SIGKILL);
  if (pid_t Child = Forwarded)
    ::kill(Child, Signal);
}

DeferredStop::DeferredStop() {
  struct sigaction Handler = {};
  Handler.sa_handler = defer;
  for (size_t I = 0; I < std::size(Signals); ++I) {
    ::sigaction(Signals[I], nullptr, &Before[I]);
    if (Before[I].sa_handler != SIG_IGN)
      ::sigaction(Signals[I], &Handler, nullptr);
  }
}

DeferredStop::~DeferredStop() {
  for (size_t I = 0; I < std::size(Signals); ++I)
    ::sigaction(Signals[I], &Before[I], nullptr);
  if (int Signal = Pending.exchange(0))
    std::raise(Signal);
}

bool DeferredStop::isPending() { return Pending; }

void DeferredStop::forwardTo(pid_t Child) {
  Forwarded = Child;
  if (int Signal = Pending)
    defer(Signal);
}

void DeferredStop::watch(pid_t Child) {
  Watched = Child;
  if (int Signal = Pending)
    defer(Signal);
}

} // namespace cuda2ir
