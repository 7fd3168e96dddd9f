// An inspection for people. A value that is unknown appears as its source text,
// between backquotes.

#include "Report/Chart.h"
#include "Report/Inspection.h"

#include <algorithm>
#include <sstream>

using std::to_string;

namespace cuda2ir {
namespace {

constexpr unsigned BarWidth = 32;
constexpr size_t LabelWidth = 17;

std::string join(const auto &Parts, const char *Separator) {
  std::string Text;
  for (const char *Before = ""; const std::string &Part : Parts)
    Text += std::exchange(Before, Separator) + Part;
  return Text;
}

std::string backquoted(const std::string &Text) {
  return Text.empty() ? "unknown" : "`" + Text + "`";
}

std::string formatPosition(const SourcePosition &Position) {
  return Position.File + ":" + to_string(Position.Line);
}

/// The label in the left column, and the lines, or "none", in the right one.
std::string section(const std::string &Label, const std::string &Lines) {
  std::string Text, Margin = "  " + Label;
  std::istringstream In(Lines.empty() ? "none" : Lines);
  for (std::string Line; std::getline(In, Line);) {
    Margin.resize(LabelWidth, ' ');
    Text += std::exchange(Margin, "") + Line + "\n";
  }
  return Text;
}

std::string formatParameters(const KernelSignature &Kernel) {
  std::vector<TableRow> Rows;
  for (const Field &Parameter : Kernel.Parameters)
    Rows.push_back({Parameter.Name, Parameter.Type.Spelling,
                    counted(Parameter.Type.Size, "byte")});
  return formatTable(Rows, "llr", "");
}

/// `threadIdx.x` and `threadIdx.y` become `threadIdx.xy`.
std::string formatBuiltins(const std::set<std::string> &Builtins) {
  std::vector<std::string> Names;
  for (const std::string &Name : Builtins) {
    size_t Dot = Name.find('.');
    if (Dot != std::string::npos && !Names.empty() &&
        Names.back().starts_with(Name.substr(0, Dot + 1)))
      Names.back() += Name.substr(Dot + 1);
    else
      Names.push_back(Name);
  }
  return join(Names, ", ");
}

std::string formatDemands(const KernelFacts &Kernel) {
  std::string Text;
  if (Kernel.MaxThreads)
    Text +=
        "at most " + counted(*Kernel.MaxThreads, "thread") + " in a block\n";
  if (Kernel.RequiredBlock)
    Text += "blocks of " + formatSides(*Kernel.RequiredBlock) + "\n";
  if (Kernel.Cluster)
    Text += "clusters of " + formatSides(*Kernel.Cluster) + " blocks" +
            (Kernel.GridCountsClusters ? ", which the grid counts\n" : "\n");
  else if (Kernel.NeedsCluster)
    Text += "a launch in clusters\n";
  return Text;
}

std::string formatShape(const LaunchShape &Shape) {
  if (std::optional<Sides> Known = Shape.sides())
    return formatSides(*Known);
  std::vector<std::string> Parts;
  for (const std::optional<uint64_t> &Side : Shape.Known)
    Parts.push_back(Side ? to_string(*Side) : "?");
  std::string Partly = join(Parts, " x ");
  return backquoted(Shape.Text) +
         (Partly == "? x ? x ?" ? "" : " (" + Partly + ")");
}

std::string formatLaunch(const KernelFacts &Kernel, const LaunchSite &Site) {
  std::vector<TableRow> Rows = {{"grid", formatShape(Site.Grid)},
                                {"block", formatShape(Site.Block)}};
  if (std::optional<uint64_t> Threads = threadsPerBlock(Site)) {
    std::optional<uint64_t> Total = totalThreads(Kernel, Site);
    Rows.push_back(
        {"threads", to_string(*Threads) + " in a block" +
                        (Total ? ", " + to_string(*Total) + " in all" : "")});
  }
  if (Site.SharedBytes != uint64_t(0))
    Rows.push_back({"shared", Site.SharedBytes
                                  ? counted(*Site.SharedBytes, "byte")
                                  : backquoted(Site.SharedText)});
  std::vector<std::string> Arguments;
  const std::vector<Field> &Parameters = Kernel.Signature.Parameters;
  for (size_t I = 0; I < std::min(Parameters.size(), Site.Arguments.size());
       ++I) {
    const auto &[Value, Text] = Site.Arguments[I];
    Arguments.push_back(Parameters[I].Name + " = " +
                        (Value.empty() ? backquoted(Text) : Value));
  }
  if (!Arguments.empty())
    Rows.push_back({"arguments", join(Arguments, ", ")});
  return formatPosition(Site.Position) + "\n" + formatTable(Rows, "ll", "  ");
}

std::string formatLaunches(const KernelFacts &Kernel) {
  std::string Text;
  for (const LaunchSite &Site : Kernel.Launches)
    Text += section("launch", formatLaunch(Kernel, Site));
  if (Text.empty())
    Text = section("launch", "none found");
  if (!Kernel.Host.Escape.empty())
    Text += section("", "there may be others: " + Kernel.Host.Escape);
  return Text;
}

std::string formatResources(const KernelFacts &Kernel) {
  if (!Kernel.Resources)
    return section("resources", "unknown without ptxas's report");
  const KernelResources &Used = *Kernel.Resources;
  std::string Spills;
  if (Used.SpillStores || Used.SpillLoads)
    Spills = counted(Used.SpillStores, "byte") + " stored, " +
             to_string(Used.SpillLoads) + " loaded";
  return section("registers", to_string(Used.Registers) + " for each thread") +
         section("shared",
                 counted(Used.Shared, "byte") +
                     (Kernel.UsesDynamicShared ? " static, and dynamic" : "")) +
         section("constant", counted(Used.Constant, "byte")) +
         section("local", counted(Used.Local, "byte")) +
         section("spills", Spills);
}

std::string formatLargest(const KernelInspection &Kernel) {
  const auto &[Threads, LimitedBy] = Kernel.Largest;
  if (!Threads)
    return "none: the required block is too large for the " + LimitedBy;
  return counted(Threads, "thread") + ", limited by the " + LimitedBy +
         (Kernel.Facts.Resources ? "" : " (registers not counted)");
}

/// Thirty-two rows would bury the rest, so this shows the sizes that people
/// choose from, those that are launched, and the largest.
std::string formatChart(const KernelInspection &Kernel) {
  static constexpr uint64_t Usual[] = {32,  64,  96,  128, 192, 256,
                                       384, 512, 640, 768, 896};
  std::vector<TableRow> Rows = {
      {"block", "", "warps", "blocks", "limited by", ""}};
  for (const Occupancy &Held : Kernel.Chart) {
    bool IsLaunched =
        std::ranges::any_of(Kernel.Facts.Launches, [&](const LaunchSite &Site) {
          return threadsPerBlock(Site) == Held.Threads;
        });
    if (IsLaunched || std::ranges::count(Usual, Held.Threads) ||
        &Held == &Kernel.Chart.back())
      Rows.push_back({to_string(Held.Threads), formatBar(Held.Share, BarWidth),
                      formatFixed(100 * Held.Share, 0) + "%",
                      to_string(Held.Blocks),
                      Held.Share < 1 ? join(Held.LimitedBy, ", ") : "",
                      IsLaunched ? "<- launched" : ""});
  }
  std::string Title = "of one multiprocessor";
  if (Kernel.DynamicShared || Kernel.Facts.UsesDynamicShared)
    Title += ", with " + counted(Kernel.DynamicShared, "byte") +
             " of dynamic shared memory";
  return section("occupancy", Title) + formatTable(Rows, "rlrrll", "    ");
}

std::string formatRun(const CountedRun &Run) {
  std::string Text;
  if (Run.Blocks)
    Text = "on the CPU, " + counted(Run.Blocks, "block") + " of a grid of " +
           formatDim3(Run.Grid) + ", with blocks of " + formatDim3(Run.Block) +
           "\n";
  if (!Run.Invented.empty())
    Text += "the counts rest on invented input: " + Run.Invented + "\n";
  if (!Run.Problem.empty())
    Text +=
        (Run.Blocks ? "the counts are partial: " : "nothing: ") + Run.Problem;
  return section("counted", Text);
}

std::string formatCounts(const KernelCosts &Costs) {
  std::vector<TableRow> Rows = {{"line", "executions", "lanes",
                                 "sectors/request", "ideal", "bank conflicts"}};
  for (const auto &[Where, Line] : Costs.Lines) {
    if (!Line.Instructions)
      continue;
    const Traffic &Loads = Line.GlobalLoads, &Stores = Line.GlobalStores;
    auto PerRequest = [&](uint64_t Traffic::*Part) {
      uint64_t Requests = Loads.Requests + Stores.Requests;
      return Requests
                 ? formatFixed(double(Loads.*Part + Stores.*Part) / Requests, 1)
                 : "";
    };
    const Traffic &Reads = Line.SharedLoads, &Writes = Line.SharedStores;
    Rows.push_back({formatPosition({Where.File, Where.Line}),
                    to_string(Line.Executions),
                    formatFixed(Line.activeLanes(), 1),
                    PerRequest(&Traffic::Units), PerRequest(&Traffic::Ideal),
                    Reads.Requests + Writes.Requests
                        ? to_string(Reads.Units + Writes.Units - Reads.Ideal -
                                    Writes.Ideal)
                        : ""});
  }
  return Rows.size() > 1 ? formatTable(Rows, "lrrrrr", "    ") : "";
}

std::string formatCosts(const KernelCosts &Costs) {
  std::string Text =
                  Costs.Run ? formatRun(*Costs.Run) + formatCounts(Costs) : "",
              Lines;
  for (const auto &[Where, Given] : adviceFor(Costs))
    for (const Advice &Each : Given)
      Lines += formatPosition({Where.File, Where.Line}) + ": " + Each.Message +
               " [" + Each.Cause + "]\n";
  return Lines.empty() && !Costs.Run ? Text : Text + section("advice", Lines);
}

std::string formatKernel(const KernelInspection &Kernel) {
  const KernelFacts &Facts = Kernel.Facts;
  const KernelSignature &Signature = Facts.Signature;
  std::string Text =
      Signature.Name + "\n" + section("symbol", Signature.Symbol);
  if (Signature.Position.Line)
    Text += section("defined at", formatPosition(Signature.Position));
  Text += section("parameters", formatParameters(Signature)) +
          section("built-ins", formatBuiltins(Facts.Builtins)) +
          section("barriers", join(Facts.Barriers, ", "));
  if (std::string Demands = formatDemands(Facts); !Demands.empty())
    Text += section("requires", Demands);
  Text += formatLaunches(Facts) + formatResources(Facts) +
          section("largest block", formatLargest(Kernel));
  if (!Kernel.Chart.empty())
    Text += formatChart(Kernel);
  return Text + formatCosts(Kernel.Costs);
}

} // namespace

std::optional<uint64_t> threadsPerBlock(const LaunchSite &Site) {
  std::optional<Sides> Block = Site.Block.sides();
  return Block ? std::optional(productOf(*Block)) : std::nullopt;
}

std::optional<uint64_t> totalThreads(const KernelFacts &Kernel,
                                     const LaunchSite &Site) {
  std::optional<Sides> Grid = Site.Grid.sides();
  std::optional<uint64_t> Threads = threadsPerBlock(Site);
  if (!Grid || !Threads)
    return std::nullopt;
  uint64_t Blocks = Kernel.GridCountsClusters && Kernel.Cluster
                        ? productOf(*Kernel.Cluster)
                        : 1;
  return productOf({productOf(*Grid), Blocks, *Threads});
}

std::string formatInspectionsText(const std::vector<Inspection> &All) {
  std::string Text;
  for (const Inspection &Seen : All) {
    Text += (Text.empty() ? "" : "\n") + Seen.Source + " for " +
            Seen.Arch.name() + ": " +
            (Seen.Kernels.empty() ? "no kernels"
                                  : counted(Seen.Kernels.size(), "kernel")) +
            "\n";
    for (const KernelInspection &Kernel : Seen.Kernels)
      Text += "\n" + formatKernel(Kernel);
  }
  return Text;
}

} // namespace cuda2ir
