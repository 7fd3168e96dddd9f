// A stack of its own for a thread that has to wait. All fibers take turns on
// one thread of the host, which is what makes a run repeatable.

#pragma once

#include <csetjmp>
#include <cstddef>

namespace cuda2ir::emulator {

class Fiber {
public:
  /// Stands for the caller's own stack.
  Fiber() = default;
  /// Body starts at the first switch to this fiber, and must never return.
  Fiber(size_t Bytes, void (*Body)(void *), void *Argument);
  Fiber(const Fiber &) = delete;
  ~Fiber();

  /// Call it on the fiber that is running.
  void switchTo(Fiber &Next);
  /// Forgets where it was, so that Body starts again.
  void rewind() { HasStarted = false; }
  /// The lowest address of the stack.
  const char *bottom() const { return Stack; }

private:
  static void start();

  std::jmp_buf Registers;
  char *Stack = nullptr;
  size_t Bytes = 0;
  void (*Body)(void *) = nullptr;
  void *Argument = nullptr;
  bool HasStarted = true;
};

} // namespace cuda2ir::emulator
