// The emulated device, as compiled code sees it: the functions here are what it
// calls, through HostCall.h, for all that it cannot do in place.

#ifndef CUDA2IR_EMULATOR_EXECUTION_MACHINE_H
#define CUDA2IR_EMULATOR_EXECUTION_MACHINE_H

#include "Emulator/Execution/Scheduler.h"

namespace cuda2ir::emulator {

/// The constant part of an access, which compiled code passes by address.
struct AccessSite {
  uint32_t Site = 0, Flags = 0, Alignment = 1;
};

struct Machine {
  /// The host's address for an access. For a bad one, that of some zeros.
  static char *resolve(Machine &, const AccessSite &, uint64_t Address,
                       uint64_t Size, const char *Value);
  static void copy(Machine &, const AccessSite &Write, const AccessSite &Read,
                   uint64_t To, uint64_t From, uint64_t Size);
  static void fill(Machine &, const AccessSite &, uint64_t To, uint32_t Byte,
                   uint64_t Size);
  static void fence(Machine &, uint32_t IsOfBlock);
  /// Ends the launch, which uses something that is not supported.
  static void giveUp(Machine &, const char *What);
  /// An Object::KindType, or -1.
  static int32_t kindOf(Machine &, uint64_t Address);

  static uint64_t pushLocal(Machine &, const char *Name, char *Host,
                            uint64_t Size);
  static void popLocals(Machine &, uint64_t Count);

  // The device's C library, in Library.cpp.
  static uint64_t allocate(Machine &, uint64_t Size);
  static void release(Machine &, uint64_t Address);
  static int32_t print(Machine &, uint64_t Format, uint64_t Arguments);
  static void failAssertion(Machine &, uint64_t Text, uint64_t File,
                            uint32_t Line);

  void observe(std::span<Observer *const> All);
  std::string describeThread() const; ///< The running one.

  Scheduler Threads;
  Memory Space;
  char Unset = 0;
  std::string FirstBadAccess; ///< A phrase, like Execution::Detail.
  std::string Printed;
  uint64_t HeapBytes = 0, Allocations = 0;

private:
  char *locate(Access &Asked);
  void refuse(const Access &Asked);

  std::span<Observer *const> Observers;
  std::vector<Observer *> OfShared, OfGlobal;
  std::vector<char> Scratch;
};

/// `block (0, 0, 0), thread (5, 0, 0)`
std::string describeThread(Dim3 Block, Dim3 Thread);
/// `reads 4 bytes at offset 400 of 'v', which has 400`
std::string describeBadAccess(const Access &Bad);
/// Otherwise it is out of bounds.
bool isMisaligned(const Access &Bad);

} // namespace cuda2ir::emulator

#endif
