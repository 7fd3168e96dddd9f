// What a run needs besides its options: cooperation, clusters and the
// assembler's flags.

#include "Kernel/LaunchRecipe.h"
#include "Validate/Plan.h"
#include "Validate/Values.h"

#include <algorithm>

namespace cuda2ir {

AssemblerOptions assemblerOptionsOf(const std::vector<std::string> &Flags,
                                    Diagnostics &Messages) {
  static constexpr std::pair<std::string_view,
                             std::optional<uint32_t> AssemblerOptions::*>
      Taken[] = {{"maxrregcount", &AssemblerOptions::MaxRegisters},
                 {"O", &AssemblerOptions::OptLevel},
                 {"opt-level", &AssemblerOptions::OptLevel},
                 {"maxntid", &AssemblerOptions::MaxThreads},
                 {"minnctapersm", &AssemblerOptions::MinBlocks},
                 {"dlcm", &AssemblerOptions::CachesInL1},
                 {"def-load-cache", &AssemblerOptions::CachesInL1}};
  AssemblerOptions Options;
  for (size_t I = 0; I < Flags.size(); ++I) {
    std::string_view Name = Flags[I];
    Name.remove_prefix(std::min(Name.find_first_not_of('-'), Name.size()));
    size_t End = Name.starts_with('O') && Name.size() == 2 ? 1 : Name.find('=');
    std::string Written = Flags[I], Value;
    if (End != Name.npos)
      Value = Name.substr(End + (Name[End] == '='));
    else if (I + 1 < Flags.size() && !Flags[I + 1].starts_with('-'))
      Written += " " + (Value = Flags[++I]);
    Name = Name.substr(0, End);
    const auto *Known =
        std::ranges::find(Taken, Name, [](auto &Each) { return Each.first; });
    Result<uint64_t> Number = parseScalar(Value == "ca"   ? "1"
                                          : Value == "cg" ? "0"
                                                          : Value,
                                          ScalarType::U32);
    bool OnlyPrints = Name == "v" || Name == "verbose" || Name == "w" ||
                      Name == "Werror" || Name.starts_with("warn");
    if (Known != std::end(Taken) && Number)
      Options.*Known->second = *Number;
    else if (!OnlyPrints)
      Messages.push_back({Severity::Warning,
                          {},
                          "the driver assembles the PTX for this run, and does "
                          "not take ptxas's '" +
                              Written + "'"});
  }
  return Options;
}

std::optional<Sides> clusterOf(const KernelFacts &Kernel) {
  if (Kernel.Cluster)
    return Kernel.Cluster;
  for (const LaunchSite &Site : Kernel.Launches) {
    Sides Shape = {};
    for (unsigned Axis = 0; Site.Recipe && Axis < 3; ++Axis)
      if (auto Side = constantOf(Site.Recipe->Cluster[Axis]);
          Side > 0 && Side <= UINT16_MAX)
        Shape[Axis] = uint64_t(*Side);
    if (productOf(Shape))
      return Shape;
  }
  return Kernel.NeedsCluster ? std::optional(Sides{2, 1, 1}) : std::nullopt;
}

void setLaunchAttributes(KernelRun &Run, const KernelFacts &Kernel,
                         const AssemblerOptions &Assembler) {
  if (!Run.SkipReason.empty())
    return;
  Run.Assembler = Assembler;
  Run.IsCooperative =
      Kernel.Launches.empty()
          ? Kernel.Barriers.contains("grid barrier")
          : std::ranges::any_of(Kernel.Launches, [](const LaunchSite &Site) {
              return Site.Recipe && Site.Recipe->IsCooperative;
            });
  if (auto Shape = clusterOf(Kernel); Shape && !Kernel.Cluster && !Run.Cluster)
    Run.Cluster = {uint32_t((*Shape)[0]), uint32_t((*Shape)[1]),
                   uint32_t((*Shape)[2])};
  for (auto *Others : {&Run.Alternatives, &Run.Samples})
    for (KernelRun &Other : *Others)
      setLaunchAttributes(Other, Kernel, Assembler);
}

} // namespace cuda2ir
