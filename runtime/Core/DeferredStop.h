// Ctrl-C and its kin, put off for as long as it takes to tidy up.

#ifndef CUDA2IR_CORE_DEFERREDSTOP_H
#define CUDA2IR_CORE_DEFERREDSTOP_H

#include <csignal>
#include <sys/types.h>

namespace cuda2ir {

/// While one lives, SIGINT, SIGTERM and SIGHUP only end the program that
/// runProgram waits for. They take their effect on us when it goes.
class DeferredStop {
public:
  DeferredStop();
  DeferredStop(const DeferredStop &) = delete;
  ~DeferredStop();

  /// For runProgram. 0 means that no program runs.
  static void watch(pid_t Program);

private:
  struct sigaction Before[3];
};

} // namespace cuda2ir

#endif
