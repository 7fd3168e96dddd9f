// A finding may be the fault of a size or value that we made up for the run,
// and not of the kernel. Such a finding is only a warning.

#include "Emulator/Checks/Checks.h"

#include "Emulator/Instrument/Prepare.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Whether an option's value comes from a launch in the source file.
static bool isFromLaunch(const KernelRun &Run, const KernelFacts &Kernel,
                         StringRef Option, StringRef Value) {
  auto Is = [](const LaunchShape &Shape, Dim3 Used) {
    return Shape.sides() == Sides{Used.X, Used.Y, Used.Z};
  };
  return any_of(Kernel.Launches, [&](const LaunchSite &Site) {
    if (Option == "--block")
      return Is(Site.Block, Run.Block);
    if (Option == "--grid")
      return Is(Site.Grid, Run.Grid);
    if (Option == "--shared-bytes")
      return Site.SharedBytes == Run.SharedBytes;
    return any_of(zip(Run.Parameters, Site.Arguments), [&](auto Pair) {
      return Value == std::get<0>(Pair).Name + "=" + std::get<1>(Pair).Value;
    });
  });
}

void demoteSyntheticFindings(std::vector<Finding> &Found, const KernelRun &Run,
                             const KernelFacts &Kernel, const OptionList &Given,
                             const Module &Reference) {
  if (!Run.IsSynthetic || Found.empty())
    return;
  bool ReadsGrid = any_of(Kernel.Builtins, [](StringRef Name) {
    return Name.starts_with("blockIdx") || Name.starts_with("gridDim");
  });
  std::string Shape;
  bool SharedIsInvented = false;
  std::set<std::string> Names, Variables;
  std::set<unsigned> Parameters;
  for (const auto &Setting : Run.Options) {
    const auto &[Option, Value] = Setting;
    if (is_contained(Given, Setting) ||
        isFromLaunch(Run, Kernel, Option, Value))
      continue;
    if (Option == "--block" ||
        (Option == "--grid" && (ReadsGrid || Run.Grid != Dim3())))
      Shape += (Shape.empty() ? "a " : " and a ") + Option.substr(2);
    SharedIsInvented |= Option == "--shared-bytes";
    if (Option != "--arg")
      continue;
    StringRef Name = StringRef(Value).split('=').first;
    Names.insert(Name.str());
    for (auto [Index, Parameter] : enumerate(Run.Parameters))
      if (Parameter.Name == Name.substr(0, Name.find_first_of(".[")))
        Parameters.insert(Index);
    for (const BufferSpec &Buffer : Run.Buffers)
      if (Buffer.Name == Name && !Buffer.Symbol.empty())
        Variables.insert(Buffer.Symbol);
  }
  auto Prepared = prepareKernel(Reference, Run.Symbol);
  bool IsTainted =
      !Prepared || reachesAddressOrBranch(*(*Prepared)->getFunction(Run.Symbol),
                                          Parameters, Variables);

  for (Finding &Each : Found) {
    bool IsSized = Each.SizedKind == Object::DynamicShared
                       ? SharedIsInvented
                       : Each.SizedKind == Object::Buffer &&
                             Names.contains(Each.SizedName);
    std::string Basis = IsSized          ? "a size"
                        : !Shape.empty() ? Shape
                        : IsTainted      ? "values"
                                         : "";
    if (Basis.empty())
      continue;
    Each.RestsOnInvented = true;
    Each.Message.Level = Severity::Warning;
    Each.Message.Message +=
        "; this may rest on " + Basis + " that cuda2ir invented";
  }
}

} // namespace cuda2ir::emulator
