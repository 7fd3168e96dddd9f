// One kernel, compiled for the host by ORC. Its code holds the address of one
// EmulatedGpu, which it owns.

#pragma once

#include "Bundle/Judge.h"
#include "Emulator/Execution/Locations.h"
#include "Emulator/Execution/Observer.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

struct CompileSettings {
  bool Fuses = true;       ///< Whether to fuse multiply-adds, as a GPU does.
  bool IsObserved = false; ///< Whether observers must see every access.
  std::vector<std::string> LibraryFolders;
  /// Whether passes may have changed the accesses that the source makes.
  bool IsOptimized = false;
};

struct LaunchSettings {
  double Seconds = 0;
  uint64_t Blocks = 0; ///< How many to run, evenly spread; 0 for all.
  /// Threads and blocks run backwards, and memory that is not set differs.
  bool IsPerturbed = false;
  bool ToleratesBadAccesses = false;
  std::vector<Observer *> Observers;
  std::optional<Dim3> Cluster;
  bool IsCooperative = false;

  /// How many blocks run. Those that run at the same time are never parted.
  uint64_t blocksOf(Dim3 Grid) const;
  uint64_t residentBlocksOf(Dim3 Grid) const;
  /// The index in Grid of the block that runs as number Serial.
  Dim3 blockIndex(Dim3 Grid, uint64_t Serial) const;
};

class CompiledKernel {
public:
  /// A failure's message is a phrase, like Execution::Detail.
  static Result<std::unique_ptr<CompiledKernel>>
  compile(const llvm::Module &Whole, const std::string &Symbol,
          const CompileSettings &Settings);
  ~CompiledKernel();

  Execution launch(const KernelRun &Run, const LaunchSettings &Settings);
  const LocationTable &locations() const;

private:
  struct Impl;
  CompiledKernel() = default;

  std::unique_ptr<Impl> Own;
};

} // namespace cuda2ir::emulator
