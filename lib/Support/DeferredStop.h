// Ctrl-C and its kin, put off for as long as it takes to tidy up.

#ifndef CUDA2IR_SUPPORT_DEFERREDSTOP_H
#define CUDA2IR_SUPPORT_DEFERREDSTOP_H

#include <csignal>
#include <sys/types.h>

namespace cuda2ir {

/// While one lives, SIGINT, SIGTERM, SIGHUP and SIGQUIT only end the program
/// that runProgram waits for, with all that it started. They take their effect
/// on us when the last one goes.
class DeferredStop {
public:
  DeferredStop();
  DeferredStop(const DeferredStop &) = delete;
  ~DeferredStop();

  /// For runProgram: the leader of a process group, or 0 when none runs.
  static void watch(pid_t Program);
  /// For whoever waits for a program in another way.
  static bool isPending();

private:
  struct sigaction Before[4];
};

} // namespace cuda2ir

#endif
