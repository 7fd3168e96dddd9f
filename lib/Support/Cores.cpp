#include "Support/Cores.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <sched.h>
#include <thread>

namespace cuda2ir {

static unsigned GivenThreads = 0;

unsigned usableCores() {
  cpu_set_t Allowed;
  uint64_t Cores = ::sched_getaffinity(0, sizeof Allowed, &Allowed) == 0
                       ? CPU_COUNT(&Allowed)
                       : std::max(std::thread::hardware_concurrency(), 1U);
  if (uint64_t Quota = 0, Period = 0;
      std::ifstream("/sys/fs/cgroup/cpu.max") >> Quota >> Period && Period)
    Cores = std::clamp<uint64_t>((Quota + Period - 1) / Period, 1, Cores);
  return Cores;
}

unsigned threadsToUse() {
  if (GivenThreads)
    return GivenThreads;
  // The fourth number counts the threads that want a core, with this one.
  double Average = 0;
  int Running = 1;
  std::ifstream("/proc/loadavg") >> Average >> Average >> Average >> Running;
  int Idle = int(std::thread::hardware_concurrency()) - Running;
  return std::clamp(Idle + 1, 1, int(usableCores()));
}

void setThreads(unsigned Count) { GivenThreads = Count; }

} // namespace cuda2ir
