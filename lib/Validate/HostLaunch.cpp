// Turns a launch's recipe into the options of a run, for the inputs that
// HostInputs chooses. The user's own options always win.

#include "Validate/HostInputs.h"
#include "Validate/Layout.h"
#include "Validate/Plan.h"
#include "Validate/Values.h"

#include <algorithm>

namespace cuda2ir {

/// A launch beyond these would take the CPU too long.
static constexpr uint64_t MaxThreads = 1 << 22, MaxBufferBytes = 64 << 20;

static std::optional<uint64_t> countOf(const HostInputs &Inputs,
                                       const FormulaRef &F) {
  std::optional<Numeric> Value = Inputs.valueOf(F);
  return Value >= 0 ? std::optional(uint64_t(*Value)) : std::nullopt;
}

static std::optional<Sides> sidesOf(const HostInputs &Inputs,
                                    const std::array<FormulaRef, 3> &Shape) {
  Sides All;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    All[Axis] = countOf(Inputs, Shape[Axis]).value_or(0);
  return productOf(All) && std::ranges::max(All) <= UINT32_MAX
             ? std::optional(All)
             : std::nullopt;
}

std::optional<LaunchSite> resolveLaunch(const KernelFacts &Kernel,
                                        LaunchSite Site,
                                        const RunRequest &Given) {
  auto Slots = slotsOf(Kernel.Signature);
  if (!Site.Recipe || !Slots)
    return Site;
  const LaunchRecipe &Recipe = *Site.Recipe;
  HostInputs Inputs(Kernel, Recipe, *Slots, Given);
  if (Inputs.isRuledOut())
    return std::nullopt;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Site.Grid.Known[Axis] = countOf(Inputs, Recipe.Grid[Axis]);
    Site.Block.Known[Axis] = countOf(Inputs, Recipe.Block[Axis]);
  }
  Site.SharedBytes = countOf(Inputs, Recipe.SharedBytes);
  for (const ArgumentSlot &Slot : *Slots)
    if (const RecipeArgument *Argument = argumentFor(Recipe, Slot);
        Argument && !Argument->Allocation &&
        Slot.Parameter < Site.Arguments.size() &&
        Slot.Name == Kernel.Signature.Parameters[Slot.Parameter].Name)
      if (std::optional<Numeric> Value = Inputs.valueOf(Argument->Value))
        Site.Arguments[Slot.Parameter].Value =
            formatNumeric(*Value, Argument->Value->Type);
  return Site;
}

bool isHostInput(const KernelFacts &Kernel, std::string_view Argument) {
  std::string_view Name = trimSpaces(Argument.substr(0, Argument.find('=')));
  auto Slots = slotsOf(Kernel.Signature);
  return Slots && !std::ranges::count(*Slots, Name, &ArgumentSlot::Name) &&
         std::ranges::any_of(Kernel.Launches, [&](const LaunchSite &Site) {
           return Site.Recipe &&
                  std::ranges::count(inputsOf(Site.Recipe->values()), Name,
                                     &Formula::Name);
         });
}

RunRequest withoutHostInputs(const KernelFacts &Kernel, RunRequest Request) {
  std::erase_if(Request.Arguments, [&](const std::string &Argument) {
    return isHostInput(Kernel, Argument);
  });
  return Request;
}

namespace {
class LaunchWriter {
public:
  LaunchWriter(const KernelFacts &Kernel, const LaunchRecipe &Recipe,
               const std::vector<ArgumentSlot> &Slots, const HostInputs &Inputs,
               RunRequest Given)
      : Kernel(Kernel), Recipe(Recipe), Slots(Slots), Inputs(Inputs),
        // Expected values hold for one input, which we may not choose.
        Needed(Given.Expectations.empty() ? HostInputs::Chosen
                                          : HostInputs::Stated),
        Made{std::move(Given)} {}

  HostLaunch write() {
    RunRequest &Request = Made.Request;
    for (auto [Option, Shape, Text] :
         {std::tuple("--grid", &Recipe.Grid, &Request.Grid),
          {"--block", &Recipe.Block, &Request.Block}})
      if (std::optional<Sides> Value = sidesOf(Inputs, *Shape);
          Value && Text->empty())
        note(Option, *Text = formatOption(*Value), *Shape);
    if (std::optional<uint64_t> Bytes = countOf(Inputs, Recipe.SharedBytes);
        Bytes && Request.SharedBytes.empty() &&
        (*Bytes || Kernel.UsesDynamicShared))
      note("--shared-bytes", Request.SharedBytes = std::to_string(*Bytes),
           {&Recipe.SharedBytes, 1});
    Made.Cluster = sidesOf(Inputs, Recipe.Cluster);
    for (const ArgumentSlot &Slot : Slots)
      if (const RecipeArgument *Argument = argumentFor(Recipe, Slot);
          Argument && !findArgument(Request, Slot.Name) &&
          (Slot.ArrayName.empty() || !findArgument(Request, Slot.ArrayName)))
        Argument->Allocation ? addBuffer(Slot, *Argument)
                             : addScalar(Slot, Argument->Value);
    return std::move(Made);
  }

private:
  void note(std::string Option, std::string Value,
            std::span<const FormulaRef> From) {
    if (std::ranges::all_of(From, [&](const FormulaRef &F) {
          return Inputs.footingOf(F) >= Needed;
        }))
      Made.FromHost.emplace_back(std::move(Option), std::move(Value));
  }

  void addScalar(const ArgumentSlot &Slot, const FormulaRef &F) {
    std::optional<Numeric> Value = Inputs.valueOf(F);
    std::string Text = Value ? formatNumeric(*Value, F->Type) : "";
    if (parseScalar(Text, *scalarTypeOf(*Slot.Type)))
      note("--arg", Made.Request.Arguments.emplace_back(Slot.Name + "=" + Text),
           {&F, 1});
  }

  void addBuffer(const ArgumentSlot &Slot, const RecipeArgument &Argument) {
    uint64_t Bytes = countOf(Inputs, Argument.Value).value_or(0);
    if (Bytes < Slot.Pointee.Size || Bytes > MaxBufferBytes ||
        Needed == HostInputs::Stated ||
        Inputs.footingOf(Argument.Value) == HostInputs::Invented)
      return;
    auto [Owner, IsFirst] = Owners.emplace(Argument.Allocation, Slot.Name);
    if (IsFirst)
      Made.Lengths[Slot.Name] = Bytes / Slot.Pointee.Size;
    else
      note("--arg",
           Made.Request.Arguments.emplace_back(Slot.Name + "=&" +
                                               Owner->second + "[0]"),
           {});
  }

  const KernelFacts &Kernel;
  const LaunchRecipe &Recipe;
  const std::vector<ArgumentSlot> &Slots;
  const HostInputs &Inputs;
  HostInputs::Footing Needed;
  HostLaunch Made;
  std::map<uint64_t, std::string> Owners;
};
} // namespace

std::optional<HostLaunch> followLaunch(const KernelFacts &Kernel,
                                       const LaunchSite &Site,
                                       const RunRequest &Given,
                                       bool KeepsSmall) {
  auto Slots = slotsOf(Kernel.Signature);
  if (!Site.Recipe || !Slots)
    return std::nullopt;
  const LaunchRecipe &Recipe = *Site.Recipe;
  HostInputs Inputs(Kernel, Recipe, *Slots, Given);
  if (Inputs.isRuledOut() ||
      !Inputs.choose(shortestBuffer(*Slots, Given), KeepsSmall))
    return std::nullopt;
  std::optional<Sides> Grid = sidesOf(Inputs, Recipe.Grid),
                       Block = sidesOf(Inputs, Recipe.Block);
  if (!Block || (Grid && Given.Arguments.empty() && Given.Grid.empty() &&
                 productOf(*Grid) > MaxThreads / productOf(*Block)))
    return std::nullopt;
  // If the host code tells no more than the block, a guess is a better input.
  if (Site.Block.sides() && (Site.SharedBytes || !Kernel.UsesDynamicShared) &&
      std::ranges::any_of(Recipe.Grid, [&](const FormulaRef &Side) {
        return Inputs.footingOf(Side) == HostInputs::Invented;
      }))
    return std::nullopt;

  RunRequest Own = withoutHostInputs(Kernel, Given);
  HostLaunch Made = LaunchWriter(Kernel, Recipe, *Slots, Inputs, Own).write();
  if (!Own.Grid.empty() || !Own.Block.empty() || !Own.Expectations.empty())
    return Made;
  // A sample keeps only the numbers for which the recipe has no formula.
  std::erase_if(Own.Arguments, [&](const std::string &Text) {
    return std::ranges::any_of(*Slots, [&](const ArgumentSlot &Slot) {
      const RecipeArgument *Argument = argumentFor(Recipe, Slot);
      return findArgument({.Arguments = {Text}}, Slot.Name) &&
             (Slot.Type->Kind == ValueType::Pointer ||
              (Argument && !constantOf(Argument->Value)));
    });
  });
  for (const HostInputs &Sample : Inputs.roundSamples())
    Made.Samples.push_back(
        LaunchWriter(Kernel, Recipe, *Slots, Sample, Own).write());
  return Made;
}

} // namespace cuda2ir
