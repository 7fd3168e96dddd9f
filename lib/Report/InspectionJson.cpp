// An inspection for tools, as docs/formats.md describes it. Every key is always
// there, and what is unknown is null.

#include "Kernel/LaunchRecipe.h"
#include "Report/DiagnosticJson.h"
#include "Report/Inspection.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

template <class T> static Json orNull(const std::optional<T> &Value) {
  return Value ? Json(*Value) : Json();
}

static Json orNull(const std::string &Text) {
  return Text.empty() ? Json() : Json(Text);
}

static Json toJson(const LaunchShape &Shape) {
  const auto &[X, Y, Z] = Shape.Known;
  return {{"sides", Json::array({orNull(X), orNull(Y), orNull(Z)})},
          {"text", Shape.Text}};
}

/// The host's inputs that give the block, or null if other code has a say.
static Json blockInputs(const LaunchSite &Site) {
  if (!Site.Recipe)
    return Site.Block.sides() ? Json::array() : Json();
  std::set<std::string> Names;
  bool Follows = !std::ranges::count(Site.Recipe->Block, nullptr);
  forEachPart(Site.Recipe->Block, [&](const FormulaRef &F) {
    Follows &= F->Kind != Formula::Opaque;
    if (F->isInput())
      Names.insert(F->Name);
  });
  return Follows ? Json(Names) : Json();
}

static Json toJson(const KernelFacts &Kernel, const LaunchSite &Site) {
  Json Arguments = Json::array();
  for (const LaunchArgument &Argument : Site.Arguments)
    Arguments.push_back(
        {{"value", orNull(Argument.Value)}, {"text", Argument.Text}});
  return {{"position", toJson(Site.Position)},
          {"grid", toJson(Site.Grid)},
          {"block", toJson(Site.Block)},
          {"threads_per_block", orNull(threadsPerBlock(Site))},
          {"total_threads", orNull(totalThreads(Kernel, Site))},
          {"shared_bytes",
           {{"value", orNull(Site.SharedBytes)}, {"text", Site.SharedText}}},
          {"arguments", Arguments},
          {"block_follows_from", blockInputs(Site)}};
}

static Json toJson(const KernelResources &Used) {
  return {{"registers", Used.Registers},
          {"shared_bytes", Used.Shared},
          {"constant_bytes", Used.Constant},
          {"local_bytes", Used.Local},
          {"spill_store_bytes", Used.SpillStores},
          {"spill_load_bytes", Used.SpillLoads}};
}

static Json occupancyJson(const KernelInspection &Kernel) {
  if (Kernel.Chart.empty())
    return nullptr;
  Json Sizes = Json::array();
  for (const Occupancy &Held : Kernel.Chart)
    Sizes.push_back({{"threads", Held.Threads},
                     {"blocks", Held.Blocks},
                     {"warps", Held.Warps},
                     {"share", Held.Share},
                     {"limited_by", Held.LimitedBy}});
  return {{"dynamic_shared_bytes", Kernel.DynamicShared}, {"sizes", Sizes}};
}

static Json toJson(const Traffic &Counted, const std::string &Unit) {
  if (!Counted.Requests)
    return nullptr;
  Json Made = {{"requests", Counted.Requests},
               {Unit, Counted.Units},
               {"ideal_" + Unit, Counted.Ideal}};
  if (Unit == "passes")
    Made["conflicts"] = Counted.Units - Counted.Ideal;
  return Made;
}

static Json toJson(const CountedRun &Run) {
  auto Sides = [&](Dim3 Of) {
    return Run.Blocks ? Json{Of.X, Of.Y, Of.Z} : Json();
  };
  return {{"grid", Sides(Run.Grid)},
          {"block", Sides(Run.Block)},
          {"counted_blocks", Run.Blocks},
          {"invented", orNull(Run.Invented)},
          {"problem", orNull(Run.Problem)}};
}

static Json linesJson(const KernelCosts &Costs) {
  Json Lines = Json::array();
  auto Advised = adviceFor(Costs);
  for (const auto &[Where, Line] : Costs.Lines) {
    Json Given = Json::array();
    for (const Advice &Each : Advised[Where])
      Given.push_back({{"cause", Each.Cause},
                       {"message", Each.Message},
                       {"on_invented_input",
                        Each.IsCounted && !Costs.Run->Invented.empty()}});
    Lines.push_back(
        {{"file", Where.File},
         {"line", Where.Line},
         {"executions", Costs.Run ? Json(Line.Executions) : Json()},
         {"instructions", Costs.Run ? Json(Line.Instructions) : Json()},
         {"active_lanes",
          Line.Instructions ? Json(Line.activeLanes()) : Json()},
         {"global_loads", toJson(Line.GlobalLoads, "sectors")},
         {"global_stores", toJson(Line.GlobalStores, "sectors")},
         {"shared_loads", toJson(Line.SharedLoads, "passes")},
         {"shared_stores", toJson(Line.SharedStores, "passes")},
         {"advice", Given}});
  }
  return Lines;
}

static Json toJson(const KernelInspection &Kernel) {
  const KernelFacts &Facts = Kernel.Facts;
  Json Parameters = Json::array(), Launches = Json::array();
  for (const Field &Parameter : Facts.Signature.Parameters)
    Parameters.push_back({{"name", Parameter.Name},
                          {"type", Parameter.Type.Spelling},
                          {"offset", Parameter.Offset},
                          {"size", Parameter.Type.Size}});
  for (const LaunchSite &Site : Facts.Launches)
    Launches.push_back(toJson(Facts, Site));
  return {{"name", Facts.Signature.Name},
          {"symbol", Facts.Signature.Symbol},
          {"position", toJson(Facts.Signature.Position)},
          {"parameters", Parameters},
          {"builtins", Facts.Builtins},
          {"barriers", Facts.Barriers},
          {"uses_dynamic_shared", Facts.UsesDynamicShared},
          {"max_threads", orNull(Facts.MaxThreads)},
          {"required_block", orNull(Facts.RequiredBlock)},
          {"cluster", orNull(Facts.Cluster)},
          {"needs_cluster", Facts.NeedsCluster},
          {"grid_counts_clusters", Facts.GridCountsClusters},
          {"launches", Launches},
          {"other_launches", orNull(Facts.Host.Escape)},
          {"resources", Facts.Resources ? toJson(*Facts.Resources) : Json()},
          {"largest_block",
           {{"threads", Kernel.Largest.Threads},
            {"limited_by", Kernel.Largest.LimitedBy}}},
          {"occupancy", occupancyJson(Kernel)},
          {"run", Kernel.Costs.Run ? toJson(*Kernel.Costs.Run) : Json()},
          {"lines", linesJson(Kernel.Costs)}};
}

static Json limitsJson(const Limits &Most) {
  return {{"threads_per_block", Most.ThreadsPerBlock},
          {"block", Most.BlockSides},
          {"grid", Most.GridSides},
          {"registers_per_block", Most.RegistersPerBlock},
          {"shared_bytes_per_block", Most.SharedPerBlock},
          {"opt_in_shared_bytes_per_block", Most.OptInSharedPerBlock},
          {"reserved_shared_bytes_per_block", Most.ReservedSharedPerBlock},
          {"threads_per_multiprocessor", Most.ThreadsPerMultiprocessor},
          {"registers_per_multiprocessor", Most.RegistersPerMultiprocessor},
          {"shared_bytes_per_multiprocessor", Most.SharedPerMultiprocessor},
          {"warp_size", Most.WarpSize}};
}

std::string formatInspectionsJson(const std::vector<Inspection> &All) {
  Json Modules = Json::array();
  for (const Inspection &Seen : All) {
    Json Kernels = Json::array();
    for (const KernelInspection &Kernel : Seen.Kernels)
      Kernels.push_back(toJson(Kernel));
    Modules.push_back(
        {{"source", Seen.Source},
         {"architecture", Seen.Arch.name()},
         {"limits", limitsJson(limitsOf(Seen.Arch.Number))},
         {"not_assembled", Seen.Refusal ? Json(Seen.Refusal->Message) : Json()},
         {"kernels", Kernels}});
  }
  return formatJson(
      {{"format", "cuda2ir-inspection"}, {"version", 1}, {"modules", Modules}});
}

} // namespace cuda2ir
