// One kernel, compiled for the host by ORC, with the device that it runs on.

#ifndef CUDA2IR_EMULATOR_EXECUTION_PROGRAM_H
#define CUDA2IR_EMULATOR_EXECUTION_PROGRAM_H

#include "Bundle/Judge.h"
#include "Emulator/Execution/Observer.h"
#include "Emulator/Execution/Sites.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

struct CompileSettings {
  bool Fuses = true; ///< Multiply-adds, as a GPU does.
  bool IsObserved = false;
  std::vector<std::string> LibraryFolders;
};

struct LaunchSettings {
  double Seconds = 0;
  uint64_t Blocks = 0; ///< How many to run, evenly spread; 0 for all.
  /// Threads and blocks run backwards, and memory that is not set differs.
  bool IsPerturbed = false;
  bool ToleratesBadAccesses = false;
  std::vector<Observer *> Observers;

  uint64_t blocksOf(Dim3 Grid) const;
  /// Of the block that runs at this position.
  Dim3 blockIndex(Dim3 Grid, uint64_t Serial) const;
};

class Program {
public:
  /// A failure's message is a phrase, like Execution::Detail.
  static Result<std::unique_ptr<Program>>
  compile(const llvm::Module &Whole, const std::string &Symbol,
          const CompileSettings &Settings);
  ~Program();

  Execution launch(const KernelRun &Run, const LaunchSettings &Settings);
  const SiteTable &sites() const;

private:
  struct Parts;
  Program() = default;

  std::unique_ptr<Parts> Own;
};

} // namespace cuda2ir::emulator

#endif
