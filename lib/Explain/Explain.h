// Relates a module's code to its source lines, for `inspect`. The module must
// have been translated with line tables.

#pragma once

#include "Backend/Backend.h"
#include "Kernel/KernelFacts.h"
#include "Report/Listing.h"

namespace cuda2ir {

struct Explanation {
  Listing Code;
  std::map<std::string, KernelCosts> Costs; ///< By the kernel's symbol.
};

/// Finds the costs that need no run. SASS is listed only WithSass, and if there
/// is an nvdisasm. This uses the module up.
Result<Explanation> explain(llvm::Module &M, const CompileOptions &Options,
                            const Target &For,
                            const std::vector<std::string> &LibraryFolders,
                            bool WithSass);

/// Whether it may have a `double` that explain would point out.
bool narrowsDoubles(const llvm::Module &M);

/// Counts launches on the CPU.
class RunCounter {
public:
  struct Settings {
    double Seconds = 0;
    uint64_t Blocks = 0; ///< The most of a grid that are run.
    OptionList Given;    ///< The options of a run that are the user's.
    std::vector<std::string> LibraryFolders;
  };

  /// Takes a copy of M.
  static Result<RunCounter> create(const llvm::Module &M, const Target &For,
                                   Settings How);
  RunCounter(RunCounter &&);
  ~RunCounter();

  /// Counts the first of the runs, or of their alternatives, that completes.
  KernelCosts count(const KernelFacts &Kernel,
                    const std::vector<KernelRun> &Runs) const;

private:
  RunCounter(std::unique_ptr<llvm::Module> Code, unsigned Architecture,
             Settings How);

  std::unique_ptr<llvm::Module> Code;
  unsigned Architecture;
  Settings How;
};

} // namespace cuda2ir
