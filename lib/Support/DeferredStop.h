// Delays the signals that end this process, such as Ctrl-C, so that temporary
// files are removed first.

#pragma once

#include <csignal>
#include <sys/types.h>

namespace cuda2ir {

/// While one exists, SIGINT, SIGTERM, SIGHUP and SIGQUIT kill only the process
/// group that runProcess waits for. The signal is raised again on this process
/// when the last DeferredStop is destroyed.
class DeferredStop {
public:
  DeferredStop();
  DeferredStop(const DeferredStop &) = delete;
  ~DeferredStop();

  /// Names the process group that a signal kills, or 0 for none.
  static void watch(pid_t Child);
  /// Names a process that is sent the same signal, or 0 for none.
  static void forwardTo(pid_t Child);
  /// Whether a signal has arrived and is being delayed.
  static bool isPending();

private:
  struct sigaction Before[4];
};

} // namespace cuda2ir
