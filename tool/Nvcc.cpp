// cuda2ir under its two other names: `cuda2ir-nvcc`, and the `cicc` that nvcc
// then starts. Driver/DropIn.h explains them. A program that they have built
// for the CPU may also start it, as a linker.

#include "Command.h"
#include "Manual.h"

#include "Driver/CpuProgram.h"
#include "Driver/DropIn.h"

#include <algorithm>
#include <iomanip>
#include <ostream>

namespace cuda2ir {

static constexpr const char *Summary =
    "Does what nvcc does, with all device code from cuda2ir";

static constexpr OptionHelp Options[] = {
    {"--device", "gpu|cpu",
     "With cpu, the program runs its kernels in our emulator"},
    {"--profile", "FILE", "Compile kernels as `cuda2ir tune --program` chose"},
    {"--passes", "PIPELINE", "Run this pipeline, written as for opt"},
    {"--load-pass-plugin", "FILE", "Load passes from a plug-in, as opt does"},
    {"--device-library", "FILE",
     "Link what the passes call from a .cu, .ll or .bc file"},
    {"--save-ir", "DIR", "Keep the IR of each source in DIR"},
    {"--use-ir", "DIR", "Take the IR of a source from DIR, where it has that"},
    {"--fallback", "",
     "Let nvcc compile a file that we cannot, with a warning"},
};

static void printHelp(std::ostream &Out) {
  Out << "usage: cuda2ir-nvcc [nvcc] NVCC_ARGUMENTS...\n\n"
      << Summary
      << ". These options may stand\n"
         "anywhere on the line, or in $CUDA2IR_FLAGS:\n\n";
  for (const auto &[Name, Value, Description] : Options)
    Out << "  " << std::left << std::setw(25)
        << Name + std::string(*Value ? "=" : "") + Value << Description << '\n';
  Out << "\nThe other arguments are nvcc's:\n" << std::flush;
}

static int conclude(const Result<int> &Ended, std::ostream &Errors) {
  if (Ended)
    return *Ended;
  const Failure &Why = Ended.failure();
  if (!Why.Diagnosed)
    Errors << "cuda2ir-nvcc: "
           << (Why.Status == ExitStatus::Bug ? "internal " : "")
           << "error: " << Why.Message << '\n';
  return int(Why.Status);
}

int runAsNvcc(const std::vector<std::string> &Words, std::ostream &Out,
              std::ostream &Errors) {
  if (Words.size() == 1 && Words[0] == "--man-page") {
    Out << nvccManPage(Summary, Options);
    return 0;
  }
  if (std::ranges::count(Words, "--help") || std::ranges::count(Words, "-h"))
    printHelp(Out);
  return conclude(buildWithNvcc(Words, Errors), Errors);
}

int runAsCicc(const std::vector<std::string> &Words, std::ostream &Errors) {
  Diagnostics Messages;
  Result<int> Ended = replaceCicc(Words, Messages);
  for (const Diagnostic &Message : Messages)
    Errors << formatDiagnostic(Message);
  return conclude(Ended, Errors);
}

std::optional<int> runAsLinker(const std::vector<std::string> &Words,
                               std::ostream &Errors) {
  if (!asksToLinkForCpu(Words))
    return std::nullopt;
  Diagnostics Messages;
  Status Linked = linkForCpu(Words, Messages);
  for (const Diagnostic &Message : Messages)
    Errors << formatDiagnostic(Message);
  return Linked ? 0 : conclude(Linked.failure(), Errors);
}

} // namespace cuda2ir
