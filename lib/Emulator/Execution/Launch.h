// Runs a kernel that has been compiled for the host. Nothing in this folder or
// in Checks/ uses LLVM, so `validate` and a program that was built with
// `--device=cpu` share them.

#pragma once

#include "Bundle/Judge.h"
#include "Emulator/Execution/Observer.h"
#include "Support/Diagnostic.h"

#include <atomic>
#include <functional>

namespace cuda2ir::emulator {

struct EmulatedGpu;

struct Location {
  /// For inlined library code, the call in the user's code, if there is one.
  SourcePosition Position;
  bool IsInLibrary = false;
  std::string Variable; ///< For an entry that only holds a name.
};

/// A variable of the module.
struct Variable {
  Object::KindType Kind;
  std::string Symbol, Name;
  uint64_t Start = 0, Size = 0;
  std::string ImageSymbol; ///< Names its initial value, unless that is zero.
};

/// A parameter that is a pointer, or a pointer at this offset in a struct.
struct PointerParameter {
  uint32_t Index = 0, Offset = 0;
};

/// The pointers from which a kernel's writes to global memory are computed.
struct WrittenPointers {
  bool AreKnown = false;
  std::vector<PointerParameter> Parameters;
  bool HasVariables = false; ///< Whether it also writes a variable by name.
};

/// What compiling a kernel gives, besides its instructions.
struct KernelCode {
  size_t FrameBytes = 0; ///< More than any one call takes of the stack.
  /// Whether the order of the blocks can matter only through a data race.
  bool AreBlocksIndependent = false;
  WrittenPointers Written;
  std::vector<uint64_t> ParameterSizes;
  std::vector<Variable> Variables;
  /// The code and the checks refer to a location by its index here.
  std::vector<Location> Locations;
};

/// Runs one sweep. The code holds no address of ours, so any EmulatedGpu will
/// do.
using KernelEntry = void(EmulatedGpu &);

struct LaunchSettings {
  double Seconds = 0;
  uint64_t Blocks = 0; ///< How many to run, evenly spread; 0 for all.
  /// Threads and blocks run backwards, and memory that is not set differs.
  bool IsPerturbed = false;
  bool ToleratesBadAccesses = false;
  std::vector<Observer *> Observers;
  std::optional<Dim3> Cluster;
  bool IsCooperative = false;
  /// Whether independent blocks may run on all cores. If they are observed,
  /// they need ObserveCore too, which makes the observers of one more core.
  bool SharesCores = true;
  std::function<std::span<Observer *const>()> ObserveCore;
  /// Once this is set, no more blocks start.
  const std::atomic<bool> *Abandons = nullptr;

  bool isAbandoned() const { return Abandons && *Abandons; }
  /// How many blocks run. Those that run at the same time are never parted.
  uint64_t blocksOf(Dim3 Grid) const;
  uint64_t residentBlocksOf(Dim3 Grid) const;
  /// The index in Grid of the block that runs as number Serial.
  Dim3 blockIndex(Dim3 Grid, uint64_t Serial) const;
};

/// Adds the kernel's own variables to the GPU's memory, filled with zeros.
void addVariables(EmulatedGpu &Gpu, const KernelCode &Code,
                  uint32_t DynamicSharedBytes);
/// Adds the next parameter. Name must outlast the launch.
void addParameter(EmulatedGpu &Gpu, std::string_view Name,
                  std::string_view Bytes);
/// Runs the blocks from First on, on all cores. The outcome is in Gpu, as if it
/// had run them in order.
void runOnAllCores(EmulatedGpu &Gpu, const LaunchSettings &Settings,
                   uint64_t First);
/// How many cores this process may use.
unsigned countCores();
/// Call it once the launch's objects are in memory. It leaves them there.
Execution runGrid(EmulatedGpu &Gpu, KernelEntry *Entry, const KernelCode &Code,
                  const Geometry &Shape, const LaunchSettings &Settings);

} // namespace cuda2ir::emulator
