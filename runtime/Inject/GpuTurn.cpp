#include "Inject/GpuTurn.h"

#include "Inject/Outcome.h"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <fcntl.h>
#include <mutex>
#include <thread>
#include <unistd.h>

namespace cuda2ir {
namespace {

using Clock = std::chrono::steady_clock;

/// A process gives the GPU up when it has been idle this long, or at its first
/// pause after it has had the GPU that long.
constexpr std::chrono::milliseconds IdleTime(1), TurnTime(100);

/// Bytes of the file. Whoever waits for the GPU holds the gate, so a process
/// cannot end its turn and take the next one too.
enum LockByte { Gate, Gpu };

class Lease {
public:
  void enter() {
    std::lock_guard Guard(Mutex);
    if (Users++ || (File >= 0 && Clock::now() - Taken < TurnTime))
      return;
    release();
    acquire();
    if (!std::exchange(IsWatched, true))
      std::thread(&Lease::releaseWhenIdle, this).detach();
  }

  void leave() {
    std::lock_guard Guard(Mutex);
    --Users;
    Used = Clock::now();
  }

private:
  bool lock(LockByte Byte, int Command, short Type = F_WRLCK) const {
    flock Range = {};
    Range.l_type = Type;
    Range.l_start = Byte;
    Range.l_len = 1;
    while (::fcntl(File, Command, &Range) != 0)
      if (errno != EINTR)
        return false;
    return true;
  }

  void acquire() {
    // Opened each time, since a program may close descriptors that it finds.
    File = ::open(std::getenv(GpuTurn::Variable), O_RDWR | O_CREAT | O_CLOEXEC,
                  0666);
    if (!lock(Gate, F_OFD_SETLK) || !lock(Gpu, F_OFD_SETLK)) {
      std::filesystem::path Sign;
      if (const char *Folder = std::getenv(FolderVariable))
        Sign = std::filesystem::path(Folder) / WaitFileName;
      ::close(::open(Sign.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
      lock(Gate, F_OFD_SETLKW);
      lock(Gpu, F_OFD_SETLKW);
      ::unlink(Sign.c_str());
    }
    lock(Gate, F_OFD_SETLK, F_UNLCK);
    Taken = Clock::now();
  }

  void release() {
    if (File < 0)
      return;
    // Closing is not enough if the program has forked meanwhile.
    lock(Gpu, F_OFD_SETLK, F_UNLCK);
    ::close(std::exchange(File, -1));
  }

  void releaseWhenIdle() {
    while (true) {
      std::this_thread::sleep_for(IdleTime);
      std::lock_guard Guard(Mutex);
      if (Users || Clock::now() - Used < IdleTime)
        continue;
      release();
      IsWatched = false;
      return;
    }
  }

  std::mutex Mutex;
  int File = -1; ///< Open while we have the GPU.
  unsigned Users = 0;
  bool IsWatched = false;
  Clock::time_point Taken, Used;
};

/// It has no destructor to run, so it may be used while the program exits.
constinit Lease Ours;

} // namespace

bool GpuTurn::isNeeded() {
  const char *Path = std::getenv(Variable);
  return Path && *Path;
}

GpuTurn::GpuTurn() {
  if (IsHeld)
    Ours.enter();
}

GpuTurn::~GpuTurn() {
  if (IsHeld)
    Ours.leave();
}

} // namespace cuda2ir
