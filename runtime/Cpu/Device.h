// The emulated GPU, as the CUDA runtime API sees it: what the program has
// registered, its memory, and launches. Any thread may call these functions.
//
// A program does not link this library. Its objects hold a stand-in for each
// function of cudart, which looks the function up here by its C name. A call of
// one that is not defined here stops the program with that name.

#pragma once

#include "Bundle/Judge.h"
#include "Emulator/Execution/Sampler.h"
#include "Support/Diagnostic.h"

#include <optional>

namespace cuda2ir::cpu {

//===-- Allocations.cpp ---------------------------------------------------===//

struct Allocation {
  enum KindType {
    Device,     ///< The host cannot read or write at Address.
    Managed,    ///< Address is Host, as for the next two.
    Pinned,     ///< As from cudaMallocHost.
    Registered, ///< The program's own memory.
    Variable,   ///< `__device__`, `__constant__` or `__managed__`.
  };
  KindType Kind = Device;
  std::string Name; ///< Findings put it in quotes.
  uint64_t Address = 0, Size = 0;
  char *Host = nullptr; ///< Null once it is freed.
  /// A byte for each byte, which is 0 until something sets that byte. Kernels
  /// keep it up to date. Copies and sets must copy it or fill it with 1. Null
  /// if all bytes count as set, which is always so for all but Device memory.
  char *IsSet = nullptr;

  bool isFreed() const { return !Host; }
};

/// Makes Device, Managed or Pinned memory, aligned to at least 512 bytes. Gives
/// nothing if the host has no room. Size is not 0.
std::optional<Allocation> allocate(Allocation::KindType Kind, uint64_t Size,
                                   std::string Name);
/// Makes Registered memory, which must overlap no live allocation.
Allocation adopt(void *Host, uint64_t Size, std::string Name);
/// Address is that of a live allocation. Unless that is Registered memory, it
/// can still be found afterwards, as freed.
void release(uint64_t Address);
/// Makes IsSet null for the live allocation at Address. That saves the memory
/// for it, and a test at each access.
void markAllSet(uint64_t Address);
/// Undoes that for Device memory, and returns its IsSet.
char *trackSetBytes(uint64_t Address);
/// The allocation that Address came from, even if Address is some way outside
/// it. Nothing for a plain pointer of the host's.
std::optional<Allocation> findAllocation(uint64_t Address);
/// In the order in which they were made.
std::vector<Allocation> liveAllocations();

/// Returns the texture or surface object, which is never 0. Image.Start is an
/// address in an allocation.
uint64_t addTexture(const emulator::Texture &Image);
void removeTexture(uint64_t Object);

//===-- Registration.cpp, which has the __cudaRegister* functions ---------===//

struct Kernel {
  std::string Symbol, Name; ///< Mangled, and as in the source.
  SourcePosition Position;
  unsigned Architecture = 0; ///< 90 for sm_90.
  std::vector<uint64_t> ParameterSizes;
  uint64_t StaticSharedBytes = 0, LocalBytes = 0;
  std::optional<uint64_t> MaxThreads; ///< From `__launch_bounds__`.
  std::optional<Dim3> RequiredBlock, Cluster;
  bool NeedsCluster = false;
};

/// By the address of the host's function. Null if that is no kernel. The result
/// is never freed, so it can serve as a cudaKernel_t.
const Kernel *findKernel(const void *HostFunction);
/// By the address of the host's variable, as cudaMemcpyToSymbol is given it.
std::optional<Allocation> findVariable(const void *HostVariable);
/// Gives every variable its initial value again, and empties the device's heap.
void resetVariables();
/// The highest that a registered file was compiled for, or 0 if there is none.
unsigned programArchitecture();

//===-- RunKernel.cpp -----------------------------------------------------===//

/// The caller has checked that a GPU would accept it.
struct KernelLaunch {
  Dim3 Grid, Block;
  uint32_t SharedBytes = 0;
  std::optional<Dim3> Cluster; ///< Also where the kernel itself sets it.
  bool IsCooperative = false;
  std::vector<std::string> Parameters; ///< The bytes of each.
  /// Without checks, a bad access gives no finding and IsSet is not kept.
  bool Checks = true;
  double Seconds = 0;           ///< The time limit, or 0 for none.
  uint64_t HeapBytes = 8 << 20; ///< The most that `malloc` gives in all.
};

struct LaunchResult {
  enum OutcomeType {
    Completed,
    IllegalAddress,
    MisalignedAddress,
    FailedAssertion,
    Faulted, ///< A trap, a deadlock, or the like.
    TimedOut,
    Unsupported, ///< The program must stop.
  };
  OutcomeType Outcome = Completed;
  /// Unless it completed, a phrase that follows the kernel's name: "uses
  /// tensor maps, which the CPU device does not support".
  std::string Detail;
  std::string Printed; ///< By `printf`. The caller writes it out.
  /// At the kernel's lines, without those that a comment there turns off. They
  /// name the thread. The caller adds which launch it was.
  Diagnostics Findings;
};

/// Returns when the kernel has ended. One kernel runs at a time.
LaunchResult runKernel(const Kernel &Which, const KernelLaunch &Launch);
/// Calls Write. Whatever changes or frees memory, other than a kernel, must do
/// so there, or a later launch may be skipped although its input is new.
void changeMemory(const std::function<void()> &Write);

} // namespace cuda2ir::cpu
