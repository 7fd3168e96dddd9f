#include "Emulator/Execution/Machine.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using llvm::formatv;

namespace cuda2ir::emulator {

std::string describeThread(Dim3 Block, Dim3 Thread) {
  return formatv("block ({0}, {1}, {2}), thread ({3}, {4}, {5})", Block.X,
                 Block.Y, Block.Z, Thread.X, Thread.Y, Thread.Z);
}

std::string Machine::describeThread() const {
  return emulator::describeThread(Threads.Regs.BlockIndex,
                                  Threads.Regs.ThreadIndex);
}

static bool isInItsSpace(const Access &Asked) {
  const Object &Target = *Asked.Target;
  if (Asked.Flags & Access::InShared)
    return Target.isShared();
  return !(Asked.Flags & Access::InGlobal) ||
         !(Target.isShared() || Target.Kind == Object::Local);
}

static bool isInBounds(const Access &Asked) {
  return Asked.Target && Asked.Target->holds(Asked.Address, Asked.Size) &&
         isInItsSpace(Asked);
}

bool isMisaligned(const Access &Bad) { return isInBounds(Bad); }

std::string describeBadAccess(const Access &Bad) {
  std::string Text = formatv("{0} {1} byte{2} at ",
                             Bad.Flags & Access::Writes ? "writes" : "reads",
                             Bad.Size, Bad.Size == 1 ? "" : "s");
  if (!Bad.Target)
    return Text +
           formatv("address {0:x}, which is in no object", Bad.Address).str();
  Text +=
      formatv("offset {0} of '{1}'", int64_t(Bad.offset()), Bad.Target->Name);
  if (isMisaligned(Bad))
    return Text +
           formatv(", which is not a multiple of {0}", Bad.Alignment).str();
  if (!isInItsSpace(Bad))
    return Text + " through another address space";
  return Text + formatv(", which has {0} bytes", Bad.Target->Size).str();
}

void Machine::observe(std::span<Observer *const> All) {
  Observers = All;
  OfShared = OfGlobal = {};
  for (Observer *Each : All)
    for (bool IsShared : {false, true})
      if (Each->watches(IsShared))
        (IsShared ? OfShared : OfGlobal).push_back(Each);
}

void Machine::giveUp(Machine &M, const char *What) {
  M.Threads.stop(Execution::Unavailable,
                 "uses " + std::string(What) +
                     ", which the CPU device does not support");
}

void Machine::refuse(const Access &Asked) {
  if (Asked.Address - Memory::GridWorkspace < 64)
    giveUp(*this, "grid-wide synchronisation");
  if (FirstBadAccess.empty())
    FirstBadAccess = describeBadAccess(Asked) + ", in " + describeThread();
  for (Observer *Each : Observers)
    Each->badAccess(Asked);
}

/// Null if the access is bad.
[[gnu::always_inline]] inline char *Machine::locate(Access &Asked) {
  Asked.Target = Space.find(Asked.Address, Threads.locals());
  if (!isInBounds(Asked) || Asked.Address & (Asked.Alignment - 1)) {
    refuse(Asked);
    return nullptr;
  }
  char *Host = Asked.Target->Host + Asked.offset();
  __builtin_prefetch(Host + Memory::LookAhead);
  if (Asked.Target->Kind != Object::Local)
    for (Observer *Each : Asked.Target->isShared() ? OfShared : OfGlobal)
      Each->access(Asked);
  return Host;
}

static Access accessAt(const Machine &M, const AccessSite &At, uint64_t Address,
                       uint64_t Size, const char *Value) {
  return {M.Threads.actor(At.Site),
          At.Flags,
          At.Alignment,
          Address,
          Size,
          nullptr,
          Value};
}

char *Machine::resolve(Machine &M, const AccessSite &At, uint64_t Address,
                       uint64_t Size, const char *Value) {
  // A turn for each volatile access also keeps a warp in step, as old code
  // expects.
  if (At.Flags & (Access::Atomic | Access::Volatile) &&
      Address < Memory::LocalStart)
    M.Threads.poll(At.Flags & Access::Volatile);
  Access Asked = accessAt(M, At, Address, Size, Value);
  if (char *Host = M.locate(Asked))
    return Host;
  M.Scratch.assign(Size, 0);
  return M.Scratch.data();
}

void Machine::copy(Machine &M, const AccessSite &Write, const AccessSite &Read,
                   uint64_t To, uint64_t From, uint64_t Size) {
  if (!Size)
    return;
  Access Reading = accessAt(M, Read, From, Size, nullptr);
  const char *Source = M.locate(Reading);
  if (!Source)
    return fill(M, Write, To, 0, Size);
  Access Writing = accessAt(M, Write, To, Size, Source);
  if (char *Host = M.locate(Writing))
    std::memmove(Host, Source, Size);
}

void Machine::fill(Machine &M, const AccessSite &At, uint64_t To, uint32_t Byte,
                   uint64_t Size) {
  char Value = Byte;
  Access Writing = accessAt(M, At, To, Size, &Value);
  Writing.Flags |= Access::Fills;
  if (char *Host = Size ? M.locate(Writing) : nullptr)
    std::memset(Host, Value, Size);
}

void Machine::fence(Machine &M, uint32_t IsOfBlock) {
  for (Observer *Each : M.Observers)
    Each->fence(M.Threads.actor(0), IsOfBlock);
}

int32_t Machine::kindOf(Machine &M, uint64_t Address) {
  const Object *Found = M.Space.find(Address, M.Threads.locals());
  return Found ? int32_t(Found->Kind) : -1;
}

uint64_t Machine::pushLocal(Machine &M, const char *Name, char *Host,
                            uint64_t Size) {
  std::vector<Object> &Locals = M.Threads.locals();
  std::memset(Host, M.Unset, Size);
  Locals.push_back({Object::Local, Name,
                    Memory::addressOf(Object::Local, Locals.size()), Size,
                    Host});
  return Locals.back().Start;
}

void Machine::popLocals(Machine &M, uint64_t Count) {
  M.Threads.locals().resize(M.Threads.locals().size() - Count);
}

} // namespace cuda2ir::emulator
