#include "Emulator/Execution/EmulatedGpu.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <utility>

#include "Support/Assert.h"

using std::to_string;

namespace cuda2ir::emulator {

std::string toHex(uint64_t Value, int Digits) {
  char Text[24];
  std::snprintf(Text, sizeof Text, "0x%0*llx", Digits,
                static_cast<unsigned long long>(Value));
  return Text;
}

std::string describeThread(Dim3 Block, Dim3 Thread) {
  auto Point = [](Dim3 At) {
    return "(" + to_string(At.X) + ", " + to_string(At.Y) + ", " +
           to_string(At.Z) + ")";
  };
  return "block " + Point(Block) + ", thread " + Point(Thread);
}

std::string EmulatedGpu::describeThread() const {
  return emulator::describeThread(
      Threads.Regs.BlockIndex,
      coordinatesOf(Threads.Regs.Thread, Threads.Regs.Block));
}

static bool isInItsSpace(const Access &Request) {
  const Object &Target = *Request.Target;
  if (Request.Flags & Access::InShared)
    return Target.isShared();
  return !(Request.Flags & Access::InGlobal) ||
         !(Target.isShared() || Target.Kind == Object::Local);
}

bool isInBounds(const Access &Request) {
  return Request.Target &&
         Request.Target->holds(Request.Address, Request.Size) &&
         isInItsSpace(Request);
}

bool isMisaligned(const Access &Bad) { return isInBounds(Bad); }

std::string describeBadAccess(const Access &Bad) {
  std::string Text = (Bad.Flags & Access::Writes ? "writes " : "reads ") +
                     to_string(Bad.Size) +
                     (Bad.Size == 1 ? " byte at " : " bytes at ");
  if (!Bad.Target)
    return Text + "address " + toHex(Bad.Address) + ", which is in no object";
  if (Bad.Target->IsTheHosts)
    return Text + "an address of the host's, in memory that is neither managed "
                  "nor pinned";
  Text += "offset " + to_string(int64_t(Bad.offset())) + " of '" +
          std::string(Bad.Target->Name) + "'";
  if (isMisaligned(Bad))
    return Text + ", which is not a multiple of " + to_string(Bad.Alignment);
  if (Bad.Target->IsFreed)
    return Text + ", which has been freed";
  if (Bad.Target->HasExited)
    return Text + " in a block that has exited";
  if (!isInItsSpace(Bad))
    return Text + " through another address space";
  return Text + ", which has " + to_string(Bad.Target->Size) + " bytes";
}

void EmulatedGpu::observe(std::span<Observer *const> All) {
  Observers = All;
  for (Observer *Each : All)
    Each->Quick = &Quick;
  for (unsigned Kind = 0; Kind < std::size(Watching); ++Kind)
    for (bool Writes : {false, true}) {
      Watching[Kind][Writes].clear();
      for (Observer *Each : All)
        if (Each->watches(Object::KindType(Kind), Writes))
          Watching[Kind][Writes].push_back(Each);
    }
}

void EmulatedGpu::beginLifetime(const Object &Made) {
  std::memset(Made.Host, UnsetByte, Made.Size);
  for (Observer *Each : Observers)
    Each->beginLifetime(Made);
}

void EmulatedGpu::useUndefined(Actor Who, Mark Value) {
  for (Observer *Each : Observers)
    Each->useUndefined(Who, Value);
}

void EmulatedGpu::giveUp(EmulatedGpu &Gpu, const char *What) {
  Gpu.Threads.stop(Execution::Unavailable,
                   "uses " + std::string(What) +
                       ", which the CPU device does not support");
}

void EmulatedGpu::fault(const std::string &What) {
  Threads.stop(Execution::Faulted, What + ", in " + describeThread());
}

void EmulatedGpu::refuse(const Access &Request) {
  if (Request.Address - Memory::GridWorkspace < 64)
    fault("synchronises its grid, but the launch is not cooperative");
  if (FirstBadAccess.empty()) {
    FirstBadAccess = describeBadAccess(Request) + ", in " + describeThread();
    WasMisaligned = isMisaligned(Request);
  }
  for (Observer *Each : Observers)
    Each->badAccess(Request);
}

/// Null if the access is bad.
[[gnu::always_inline]] inline char *EmulatedGpu::locate(Access &Request) {
  assert(std::has_single_bit(Request.Alignment) && "it is used as a mask");
  Request.Target = Mem.find(Request.Address, Threads.locals());
  if (!isInBounds(Request) || Request.Address & (Request.Alignment - 1)) {
    refuse(Request);
    return nullptr;
  }
  char *Host = Request.Target->Host + Request.offset();
  __builtin_prefetch(Host + Memory::LookAhead);
  Object::KindType Kind = Request.Target->Kind;
  if (Request.Undefined) [[unlikely]]
    if (Kind != Object::Local && !Object::isShared(Kind) &&
        (Request.Undefined.IsComputed || !(Request.Flags & Access::Bulk)))
      useUndefined(Request.Who, Request.Undefined);
  for (Observer *Each : Watching[Kind][bool(Request.Flags & Access::Writes)])
    Each->access(Request);
  return Host;
}

static Access accessAt(const EmulatedGpu &Gpu, const StaticAccess &At,
                       uint64_t Address, uint64_t Size, const char *Value) {
  return {Gpu.Threads.actor(At.Location),
          At.Flags,
          At.Alignment,
          Address,
          Size,
          nullptr,
          Value};
}

Access EmulatedGpu::request(const StaticAccess &At, uint64_t Address,
                            uint64_t Size, const char *Value) const {
  return accessAt(*this, At, Address, Size, Value);
}

char *EmulatedGpu::access(Access &Request) { return locate(Request); }

char *EmulatedGpu::access(const StaticAccess &At, uint64_t Address,
                          uint64_t Size, const char *Value) {
  Access Request = request(At, Address, Size, Value);
  return access(Request);
}

char *EmulatedGpu::resolve(EmulatedGpu &Gpu, const StaticAccess &At,
                           uint64_t Address, uint64_t Size, const char *Value) {
  Mark Stored = std::exchange(Gpu.Threads.Regs.OperandMark, {});
  // The thread may be waiting for another. Yielding at every volatile access
  // also keeps the lanes of a warp in step, which old code relies on.
  if (At.Flags & (Access::Atomic | Access::Volatile) &&
      Address < Memory::LocalStart) {
    if (Address - Memory::GridWorkspace < 8)
      Gpu.waitForGrid(At);
    else
      Gpu.Threads.poll(At.Flags & Access::Volatile);
  }
  Access Request = accessAt(Gpu, At, Address, Size, Value);
  Request.Undefined = Stored;
  char *Host = Gpu.locate(Request);
  Gpu.Threads.Regs.ResultMark = Request.Undefined;
  if (Host)
    return Host;
  Gpu.Scratch.assign(Size, 0);
  return Gpu.Scratch.data();
}

void EmulatedGpu::copy(EmulatedGpu &Gpu, const StaticAccess &Write,
                       const StaticAccess &Read, uint64_t To, uint64_t From,
                       uint64_t Size) {
  if (!Size)
    return;
  Access Reading = accessAt(Gpu, Read, From, Size, nullptr);
  const char *Source = Gpu.locate(Reading);
  if (!Source)
    return fill(Gpu, Write, To, 0, Size);
  Access Writing = accessAt(Gpu, Write, To, Size, Source);
  Writing.Undefined = Reading.Undefined;
  if (char *Host = Gpu.locate(Writing))
    std::memmove(Host, Source, Size);
}

void EmulatedGpu::fill(EmulatedGpu &Gpu, const StaticAccess &At, uint64_t To,
                       uint32_t Byte, uint64_t Size) {
  char Value = Byte;
  Access Writing = accessAt(Gpu, At, To, Size, &Value);
  Writing.Flags |= Access::Fills;
  if (char *Host = Size ? Gpu.locate(Writing) : nullptr)
    std::memset(Host, Value, Size);
}

void EmulatedGpu::fence(EmulatedGpu &Gpu, uint32_t IsOfBlock) {
  for (Observer *Each : Gpu.Observers)
    Each->fence(Gpu.Threads.actor(0), IsOfBlock);
}

void EmulatedGpu::acquire(EmulatedGpu &Gpu, uint32_t IsOfBlock) {
  for (Observer *Each : Gpu.Observers)
    Each->acquire(Gpu.Threads.actor(0), IsOfBlock);
}

int32_t EmulatedGpu::kindOf(EmulatedGpu &Gpu, uint64_t Address) {
  const Object *Found = Gpu.Mem.find(Address, Gpu.Threads.locals());
  return Found && !Gpu.Mem.isInAnotherBlock(Address) ? int32_t(Found->Kind)
                                                     : -1;
}

uint64_t EmulatedGpu::pushLocal(EmulatedGpu &Gpu, const char *Name, char *Host,
                                uint64_t Size) {
  std::vector<Object> &Locals = Gpu.Threads.locals();
  Locals.push_back({Object::Local, Name,
                    Memory::addressOf(Object::Local, Locals.size()), Size,
                    Host});
  Gpu.beginLifetime(Locals.back());
  return Locals.back().Start;
}

void EmulatedGpu::popLocals(EmulatedGpu &Gpu, uint64_t Count) {
  assert(Count <= Gpu.Threads.locals().size() && "pops must match pushes");
  Gpu.Threads.locals().resize(Gpu.Threads.locals().size() - Count);
}

} // namespace cuda2ir::emulator
