// swapcontext makes a system call each time, so it only starts a fiber, and
// longjmp does the rest. The fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "Emulator/Execution/Fiber.h"

#include "Emulator/Execution/Memory.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "Support/Assert.h"

namespace cuda2ir::emulator {

/// makecontext can pass only integers.
static thread_local Fiber *Starting;

Fiber::Fiber(size_t Bytes, void (*Body)(void *), void *Argument)
    : Bytes(Bytes), Body(Body), Argument(Argument), HasStarted(false) {
  void *Pages =
      mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (Pages == MAP_FAILED)
    outOfMemory();
  Stack = static_cast<char *>(Pages);
}

Fiber::~Fiber() {
  if (Stack)
    munmap(Stack, Bytes);
}

void Fiber::start() { Starting->Body(Starting->Argument); }

void Fiber::switchTo(Fiber &Next) {
  assert(&Next != this && "a fiber cannot switch to itself");
  if (_setjmp(Registers))
    return;
  if (Next.HasStarted)
    _longjmp(Next.Registers, 1);
  Next.HasStarted = true;
  ucontext_t Context;
  getcontext(&Context);
  Context.uc_stack = {};
  Context.uc_stack.ss_sp = Next.Stack;
  Context.uc_stack.ss_size = Next.Bytes;
  Context.uc_link = nullptr;
  makecontext(&Context, start, 0);
  Starting = &Next;
  setcontext(&Context);
}

} // namespace cuda2ir::emulator
