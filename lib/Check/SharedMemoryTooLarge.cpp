// Before:  k<<<1, 256, 65536>>>();
// After:   the same, once cudaFuncSetAttribute has opted in to 65536 bytes

#include "Check/Checks.h"
#include "Kernel/LaunchRecipe.h"

#include "llvm/Support/MathExtras.h"

namespace cuda2ir {

void rules::checkSharedMemoryTooLarge(Launch &L) {
  uint64_t Dynamic = L.Site.SharedBytes.value_or(0);
  if (L.Site.Guarded || Dynamic == 0)
    return;
  auto [Allowed, LateLine] =
      L.Site.Recipe ? L.Site.Recipe->Shared : OptIn{L.Kernel.Host.SharedOptIn};
  uint64_t Static = L.Kernel.Resources ? L.Kernel.Resources->Shared : 0;
  uint64_t Total = llvm::SaturatingAdd(Dynamic, Static);
  std::string Need =
      formatv("'{0}' is launched with {1} bytes of dynamic shared "
              "memory (from '{2}') beside {3} static",
              L.Name, Dynamic, L.Site.SharedText, Static);
  uint64_t Most = L.Limit.OptInSharedPerBlock;
  if (Total > Most)
    return L.report(Rule::SharedMemoryTooLarge,
                    formatv("{0}; {1} allows {2} in all", Need, L.Arch, Most),
                    "use smaller tiles");
  // An opt-in also lowers the limit, unless it asks for too much and fails.
  bool Fails = Allowed != AnyAmount && Allowed > Most - Static;
  if (Allowed && !Fails ? Dynamic <= Allowed : Total <= Limits::SharedPerBlock)
    return;
  std::string Why =
      Fails     ? formatv("the opt-in to {0} fails, as {1} allows {2} in all",
                          Allowed, L.Arch, Most)
                      .str()
      : Allowed ? formatv("the host opts in to only {0}", Allowed).str()
      : LateLine
          ? formatv("the opt-in on line {0} comes after it", LateLine).str()
          : formatv("without opting in a block may have {0} in all",
                    Limits::SharedPerBlock)
                .str();
  L.report(Rule::SharedMemoryTooLarge, Need + "; " + Why,
           formatv("first call cudaFuncSetAttribute({0}, "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize, {1})",
                   L.Name, Dynamic));
}

/// ptxas refuses too much static shared memory, and gives the sizes only as
/// text: `Entry function 'k' uses too much shared data (0xc004 bytes, 0xc000
/// max)`.
std::optional<Diagnostic> explainRefusal(const KernelFacts &Kernel,
                                         std::string_view Refusal) {
  const KernelSignature &Signature = Kernel.Signature;
  std::string Before = "'" + Signature.Symbol + "' uses too much shared data (";
  llvm::StringRef Numbers = llvm::StringRef(Refusal).split(Before).second;
  uint64_t Used, Most;
  if (Numbers.consumeInteger(0, Used) || !Numbers.consume_front(" bytes, ") ||
      Numbers.consumeInteger(0, Most))
    return std::nullopt;
  Diagnostic Finding =
      makeFinding(Rule::SharedMemoryTooLarge, Signature.Position,
                  llvm::formatv("'{0}' declares {1} bytes of __shared__ "
                                "variables; a kernel may declare {2}",
                                Signature.Name, Used, Most));
  Finding.Notes.push_back(
      {Severity::Note, Signature.Position,
       "to fix this, use an extern __shared__ array and opt in to its size"});
  return Finding;
}

} // namespace cuda2ir
