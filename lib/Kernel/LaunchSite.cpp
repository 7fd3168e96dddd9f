#include "Kernel/LaunchSite.h"

#include "Kernel/LaunchRecipe.h"
#include "Kernel/MetadataTuple.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr StringRef LaunchesName = "cuda2ir.launches";
constexpr StringRef HostUseKind = "cuda2ir.host_use";
constexpr uint64_t LaunchVersion = 1;
constexpr uint64_t Unknown = ~uint64_t(0);

std::optional<uint64_t> readOptional(TupleReader &In) {
  uint64_t Number = In.number();
  return Number == Unknown ? std::nullopt : std::optional(Number);
}

MDNode *writeShape(LLVMContext &Context, const LaunchShape &Shape) {
  TupleWriter Out(Context);
  for (std::optional<uint64_t> Side : Shape.Known)
    Out.number(Side.value_or(Unknown));
  return Out.text(Shape.Text).position(Shape.Origin).done();
}

LaunchShape readShape(TupleReader In) {
  return {{readOptional(In), readOptional(In), readOptional(In)},
          In.text(),
          In.position()};
}

} // namespace

std::optional<Sides> parseSides(std::string_view Text) {
  SmallVector<StringRef, 3> Parts;
  StringRef(Text).split(Parts, ',', /*MaxSplit=*/2);
  Sides Shape = {1, 1, 1};
  for (auto [Side, Part] : zip(Shape, Parts))
    if (Part.trim().getAsInteger(10, Side) || Side == 0)
      return std::nullopt;
  return Shape;
}

void addLaunch(Module &M, const LaunchSite &Site) {
  LLVMContext &Context = M.getContext();
  TupleWriter Arguments(Context), Truncations(Context), Out(Context);
  for (const LaunchArgument &Argument : Site.Arguments)
    Arguments.text(Argument.Value).text(Argument.Text);
  for (const Truncation &Cut : Site.Truncations)
    Truncations.number(Cut.Axis).number(Cut.Dividend).number(Cut.Divisor);
  Out.number(LaunchVersion).text(Site.Symbol).position(Site.Position);
  Out.node(writeShape(Context, Site.Grid))
      .node(writeShape(Context, Site.Block));
  Out.number(Site.SharedBytes.value_or(Unknown)).text(Site.SharedText);
  Out.node(Arguments.done())
      .node(Truncations.done())
      .number(Site.MaySetCluster)
      .number(Site.Guarded);
  if (Site.Recipe)
    Out.node(writeRecipe(Context, *Site.Recipe));
  M.getOrInsertNamedMetadata(LaunchesName)->addOperand(Out.done());
}

std::vector<LaunchSite> readLaunches(const Module &M) {
  std::vector<LaunchSite> Sites;
  const NamedMDNode *All = M.getNamedMetadata(LaunchesName);
  for (unsigned I = 0; All && I < All->getNumOperands(); ++I) {
    bool Malformed = false;
    TupleReader In(All->getOperand(I), Malformed);
    if (In.number() != LaunchVersion)
      continue;
    std::string Symbol = In.text();
    if (!M.getFunction(Symbol))
      continue;
    LaunchSite Site{Symbol,
                    In.position(),
                    readShape(In.tuple()),
                    readShape(In.tuple()),
                    readOptional(In),
                    In.text()};
    for (TupleReader List = In.tuple(); !List.atEnd();)
      Site.Arguments.push_back({List.text(), List.text()});
    for (TupleReader List = In.tuple(); !List.atEnd();)
      Site.Truncations.push_back(
          {unsigned(List.number() % 3), List.number(), List.number()});
    Site.MaySetCluster = In.number();
    Site.Guarded = In.number();
    Site.Recipe = readRecipe(dyn_cast_or_null<MDNode>(In.node()));
    if (!Malformed)
      Sites.push_back(std::move(Site));
  }
  return Sites;
}

void clearLaunches(Module &M) {
  if (NamedMDNode *All = M.getNamedMetadata(LaunchesName))
    All->eraseFromParent();
}

void setHostUse(Function &Kernel, const HostUse &Use) {
  if (!Use.Escape.empty() || Use.SharedOptIn)
    Kernel.setMetadata(HostUseKind, TupleWriter(Kernel.getContext())
                                        .text(Use.Escape)
                                        .number(Use.SharedOptIn)
                                        .done());
}

HostUse readHostUse(const Function &Kernel) {
  bool Malformed = false;
  TupleReader In(Kernel.getMetadata(HostUseKind), Malformed);
  return {In.text(), In.number()};
}

} // namespace cuda2ir
