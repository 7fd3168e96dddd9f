#include "Inject/Cubins.h"

namespace cuda2ir {

Cubins::Cubins(const ProgramJob &Job) {
  for (const ProgramModule &Unit : Job.Modules)
    for (const ProgramKernel &Kernel : Unit.Kernels)
      Wanted.insert(comparableName(Kernel.Symbol));
}

void Cubins::add(std::string_view Cubin) {
  // Each function has a section that is named after it.
  constexpr std::string_view Prefix("\0.text.", 7);
  std::shared_ptr<const std::string> Copy;
  for (size_t At = 0; (At = Cubin.find(Prefix, At)) != Cubin.npos;) {
    At += Prefix.size();
    std::string Symbol(Cubin.substr(At, Cubin.find('\0', At) - At));
    if (!Wanted.contains(comparableName(Symbol)))
      continue;
    if (!Copy)
      Copy = std::make_shared<const std::string>(Cubin);
    std::lock_guard Guard(Lock);
    BySymbol[Symbol] = Copy;
  }
}

std::string Cubins::find(const std::string &Symbol) {
  std::lock_guard Guard(Lock);
  auto It = BySymbol.find(Symbol);
  return It == BySymbol.end() ? "" : *It->second;
}

} // namespace cuda2ir
