// A forked copy of this process, and a socket to talk to it. It knows nothing
// of GPUs. The child sees everything that the parent held at the fork, so
// requests can be mere indices; and it never outlives its Worker or its parent.

#pragma once

#include "Support/Result.h"
#include "Support/Serialize.h"

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <sys/types.h>

namespace cuda2ir {

/// One end of a stream of values. After the first error, sending does nothing
/// and receiving gives default values, so a caller may exchange a whole message
/// and then check state() once.
class Channel {
public:
  enum StateType { Open, Closed, TimedOut };

  explicit Channel(int Socket) : Socket(Socket) {}
  Channel(const Channel &) = delete;
  ~Channel();

  template <class T> void send(const T &Value) {
    serialize(std::bind_front(&Channel::write, this), const_cast<T &>(Value));
  }
  template <class T> T receive() {
    T Value{};
    serialize(std::bind_front(&Channel::read, this), Value);
    if (State != Open)
      return T{};
    return Value;
  }

  /// All receiving until the next call must end within Seconds from now.
  void setTimeLimit(double Seconds);
  StateType state() const { return State; }

private:
  void write(const char *Bytes, size_t Size);
  void read(char *Bytes, size_t Size);

  int Socket;
  StateType State = Open;
  std::optional<std::chrono::steady_clock::time_point> Deadline;
};

class Worker {
public:
  /// The child runs Serve and exits. What it prints to standard output is
  /// dropped, or a kernel's `printf` would land in the middle of a report.
  static Result<std::unique_ptr<Worker>>
  start(const std::function<void(Channel &)> &Serve);

  Worker(pid_t Child, int Socket) : Line(Socket), Child(Child) {}
  ~Worker() { stop(); }

  /// Kills the child if it lives, and says how it ended: `signal 11`.
  std::string stop();

  Channel Line;

private:
  pid_t Child;
};

} // namespace cuda2ir
