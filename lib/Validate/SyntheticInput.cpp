// Makes up the arguments that neither the user nor a launch in the file gives.
// A signature does not say which integer is a size, so this offers several
// inputs, and validation keeps those on which the reference runs cleanly.
// Integers are small compared with the buffers, so most accesses stay in
// bounds.

#include "Validate/Plan.h"

#include "Bundle/Inputs.h"
#include "Validate/HostInputs.h"
#include "Validate/Layout.h"
#include "Validate/Values.h"

#include <algorithm>

namespace cuda2ir {
namespace {

/// One recipe for an input: the shape of the launch, the sizes and the values.
struct Style {
  bool FollowsLaunch; ///< Takes the grid and the scalars that a launch gives.
  uint32_t Row, Tile; ///< A side of a block of one dimension, and of two.
  uint32_t Blocks;    ///< On each axis that the kernel reads.
  /// How an integer argument compares with the number of threads; chooseSize
  /// has the formulas. Whole and Long count all axes, and the others only x.
  enum { Ragged, Several, Exact, Small, Tiny, Whole, Long } Size;
  /// Indices are as Signed for floats, and small for integers.
  enum { Signed, Positive, Bits, Nans, Indices } Values;
  enum {
    Even,
    Uneven, ///< The sides of the grid differ.
    Lone,   ///< One block, of one row if the kernel allows.
  } Shape = Even;
};

/// These are tried until two suit the kernel.
constexpr Style Guesses[] = {
    {true, 256, 16, 4, Style::Ragged, Style::Signed},
    {false, 128, 16, 3, Style::Several, Style::Positive},
    {false, 64, 8, 2, Style::Exact, Style::Positive},
    {false, 256, 32, 2, Style::Small, Style::Positive},
    {false, 32, 4, 1, Style::Exact, Style::Bits},
    {false, 512, 32, 1, Style::Tiny, Style::Positive},
};

/// Each aims at a kind of mistake that the guesses cannot show.
std::vector<Style> probesFor(const KernelFacts &Kernel) {
  std::vector<Style> Probes;
  // With many blocks, a stride that is too short only repeats work. And a loop
  // must run often enough to reach its unrolled copy.
  if (Kernel.MayStride[0])
    Probes.push_back(
        {false, 256, 16, 1, Style::Long, Style::Signed, Style::Lone});
  bool StridesAcross = Kernel.MayStride[0] && Kernel.MayStride[1];
  if (StridesAcross)
    Probes.push_back({false, 256, 16, 2, Style::Long, Style::Signed});
  // Finds a mix-up of two axes, which equal sides or sides of 1 would hide.
  if (Kernel.MayStride[1] || Kernel.Builtins.contains("blockIdx.z"))
    Probes.push_back({false, 256, 16, 4,
                      StridesAcross ? Style::Whole : Style::Ragged,
                      Style::Signed, Style::Uneven});
  // Finds a lost test for NaN, or a stray read that is multiplied by zero.
  Probes.push_back(Guesses[0]);
  Probes.back().Values = Style::Nans;
  return Probes;
}

constexpr uint64_t MaxLaunchThreads = 1 << 18;
constexpr uint64_t MinElements = 1 << 16;
constexpr uint64_t MaxBufferBytes = 16 << 20;

std::optional<Sides> readOption(const std::string &Text) {
  if (Result<Dim3> Read = parseDim3(Text))
    return Sides{Read->X, Read->Y, Read->Z};
  return std::nullopt;
}

std::optional<std::string_view> valueFor(const RunRequest &Request,
                                         const ArgumentSlot &Slot) {
  auto Own = findArgument(Request, Slot.Name);
  return Own || Slot.ArrayName.empty() ? Own
                                       : findArgument(Request, Slot.ArrayName);
}

/// The highest element of this buffer to which another parameter points.
uint64_t furthestStart(const std::vector<ArgumentSlot> &Slots,
                       const RunRequest &Request, const ArgumentSlot &Slot) {
  uint64_t Furthest = 0;
  for (const ArgumentSlot &Other : Slots)
    if (auto Address = parseAddress(valueFor(Request, Other).value_or(""));
        Address && Address->Buffer == Slot.Name)
      Furthest = std::max(Furthest, Address->Index);
  return std::min(Furthest, MaxRunBytes);
}

class InputSynthesizer {
public:
  InputSynthesizer(const KernelFacts &Kernel,
                   const std::vector<ArgumentSlot> &Slots, const Style &How,
                   const LaunchSite &Site, RunRequest Given)
      : Kernel(Kernel), Slots(Slots), How(How), Site(Site),
        Made(std::move(Given)) {}

  RunRequest complete(const std::vector<ModuleVariable> &Variables,
                      const std::map<std::string, uint64_t> &Lengths = {});

private:
  bool reads(const char *Builtin, unsigned Axis) const {
    return Kernel.Builtins.contains(std::string(Builtin) + "." + "xyz"[Axis]);
  }
  /// Cooperative groups read every axis, even of a launch that has only one.
  bool hasRows(const char *Index, const LaunchShape &Launched) const {
    return reads(Index, 1) && Launched.Known[1] != 1u;
  }
  bool hasBothSigns() const {
    return How.Values == Style::Signed || How.Values == Style::Nans;
  }
  std::optional<std::string_view> given(const ArgumentSlot &Slot) const {
    return valueFor(Made, Slot);
  }
  void measureGiven();
  Sides chooseBlock() const;
  Sides chooseGrid(const Sides &Block) const;
  uint64_t chooseSize(uint64_t Threads) const;
  std::string chooseScalar(const ArgumentSlot &Slot, uint64_t Size,
                           unsigned Ordinal) const;
  std::string chooseFill(const ElementLayout &Element) const;

  const KernelFacts &Kernel;
  const std::vector<ArgumentSlot> &Slots;
  const Style &How;
  const LaunchSite &Site;
  RunRequest Made;
  bool FollowsLaunch = false, IsFlat = true;
  uint64_t Largest = 0, Second = 0; ///< Of the integers that have values.
  uint64_t Product = 1;             ///< Of them all, up to a limit.
  uint64_t Shortest = UINT64_MAX;   ///< Of the buffers that have.
};

/// Values that do not parse are left for makeKernelRun to complain of.
void InputSynthesizer::measureGiven() {
  Largest = Second = 0;
  Product = 1;
  if (uint64_t Length = shortestBuffer(Slots, Made))
    Shortest = Length;
  for (const ArgumentSlot &Slot : Slots) {
    std::string_view Value = given(Slot).value_or("");
    if (Slot.Type->Kind == ValueType::Signed ||
        Slot.Type->Kind == ValueType::Unsigned) {
      if (auto Number = parseScalar(Value, ScalarType::U32)) {
        Second = std::max(Second, std::min(Largest, *Number));
        Largest = std::max(Largest, *Number);
        Product = std::min(Product * std::max<uint64_t>(*Number, 1),
                           MaxBufferBytes / 16);
      }
    }
  }
}

Sides InputSynthesizer::chooseBlock() const {
  if (Kernel.RequiredBlock)
    return *Kernel.RequiredBlock;
  bool IsRow = !hasRows("threadIdx", Site.Block);
  Sides Block = {IsRow ? How.Row : How.Tile, How.Tile, 2};
  // A kernel with launch bounds is often written for just that many threads.
  if (IsRow && How.FollowsLaunch && Kernel.MaxThreads)
    Block[0] = *Kernel.MaxThreads;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (!reads("threadIdx", Axis)) // More threads would only race.
      Block[Axis] = Axis == 0 && !Kernel.Barriers.empty() ? 32 : 1;
  // Kernels often rely on their block, so every style takes the launch's.
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (Site.Block.Known[Axis].value_or(0))
      Block[Axis] = *Site.Block.Known[Axis];
  // A kernel that reads blockDim.z probably handles any shape, so flatten its
  // block, unless its __shared__ arrays may assume one shape.
  if (How.Shape == Style::Lone && reads("blockDim", 2) &&
      !Kernel.UsesStaticShared)
    Block = {productOf(Block), 1, 1};
  while (productOf(Block) >
         std::max<uint64_t>(Kernel.MaxThreads.value_or(1024), 1))
    *std::ranges::max_element(Block) /= 2;
  return Block;
}

Sides InputSynthesizer::chooseGrid(const Sides &Block) const {
  if (FollowsLaunch && Site.Grid.sides())
    return *Site.Grid.sides();
  Sides Grid;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Grid[Axis] =
        reads("blockIdx", Axis) && !(How.Size == Style::Long && Axis == 2)
            ? How.Blocks - (How.Shape == Style::Uneven ? Axis : 0)
            : 1;
  uint64_t Elements = Largest ? Largest : Shortest;
  if (reads("blockIdx", 0) && Elements != UINT64_MAX &&
      (How.Size == Style::Ragged || Shortest != UINT64_MAX)) {
    uint64_t Covering = (Elements - 1) / Block[0] + 1;
    if (IsFlat && Elements >= Block[0])
      Grid[0] = std::min<uint64_t>(Covering, 1 << 16);
    else if (IsFlat && !Largest)
      Grid[0] = 1;
  }
  for (unsigned Axis = 0; Kernel.Cluster && Axis < 3; ++Axis)
    if (!Kernel.GridCountsClusters && Grid[Axis] % (*Kernel.Cluster)[Axis])
      Grid[Axis] *= (*Kernel.Cluster)[Axis];
  return Grid;
}

uint64_t InputSynthesizer::chooseSize(uint64_t Threads) const {
  // A few threads that have no element try the kernel's bounds check.
  const uint64_t Sizes[] = {Threads > 16 ? Threads - 4 : 60,
                            std::max<uint64_t>(Threads, 8) * (IsFlat ? 8 : 2),
                            Threads,
                            16,
                            2,
                            Threads + 3,
                            Threads * 9 + 3};
  if (IsFlat && How.Size == Style::Ragged && Shortest != UINT64_MAX)
    return Shortest;
  return std::min(Sizes[How.Size], Shortest);
}

std::string InputSynthesizer::chooseScalar(const ArgumentSlot &Slot,
                                           uint64_t Size,
                                           unsigned Ordinal) const {
  // The values differ, so that swapping two parameters changes the result.
  static constexpr const char *Reals[] = {"0.75", "1.25", "0.375", "1.5",
                                          "0.625"};
  switch (Slot.Type->Kind) {
  case ValueType::Bool:
    return hasBothSigns() ? "true" : "false";
  case ValueType::Float:
  case ValueType::BFloat:
    return Reals[Ordinal % std::size(Reals)];
  default:
    if (Slot.Type->Size == 1 || !Slot.ArrayName.empty() ||
        soundsSmall(Slot.Name))
      return std::to_string(How.Size == Style::Tiny ? 0 : 1 + How.Blocks);
    // A pitch is often in bytes, and rows must not overlap even so.
    if (mentions(Slot.Name, {"pitch"}))
      Size *= 16;
    return std::to_string(
        std::min<uint64_t>(Size, Slot.Type->Size == 2 ? INT16_MAX : INT32_MAX));
  }
}

std::string InputSynthesizer::chooseFill(const ElementLayout &Element) const {
  // Some rows of a matrix must stay without a NaN.
  if (How.Values == Style::Nans && holdsFloats(Element))
    return ":nans(" +
           std::to_string(std::max<uint64_t>(IsFlat ? 0 : Largest, 32)) + ")";
  auto Has = [&](auto Predicate) {
    return std::ranges::any_of(Element.Members, Predicate,
                               &ElementMember::Type);
  };
  if (hasBothSigns() || Has([](ScalarType T) { return T == ScalarType::Bool; }))
    return "";
  if (!Has([](ScalarType T) { return !scalarInfo(T).isFloat(); }))
    return How.Values == Style::Indices ? "" : ":random(0.125,1)";
  return How.Values == Style::Bits ? ":random(0,1)" : ":random(0,31)";
}

RunRequest
InputSynthesizer::complete(const std::vector<ModuleVariable> &Variables,
                           const std::map<std::string, uint64_t> &Lengths) {
  IsFlat = !hasRows("threadIdx", Site.Block) && !hasRows("blockIdx", Site.Grid);
  Sides Block = readOption(Made.Block).value_or(chooseBlock());
  std::optional<Sides> Launched = Site.Grid.sides();
  FollowsLaunch = How.FollowsLaunch &&
                  (!Launched || (productOf(*Launched) &&
                                 productOf(*Launched) <=
                                     MaxLaunchThreads / productOf(Block)));
  if (FollowsLaunch &&
      Site.Arguments.size() == Kernel.Signature.Parameters.size())
    for (const ArgumentSlot &Slot : Slots)
      if (auto Type = scalarTypeOf(*Slot.Type); Type && !given(Slot)) {
        const std::string &Value = Site.Arguments[Slot.Parameter].Value;
        auto Number = parseScalar(Value, ScalarType::U64);
        if (parseScalar(Value, *Type) &&
            !(Number && *Number > MaxLaunchThreads))
          Made.Arguments.push_back(Slot.Name + "=" + Value);
      }
  measureGiven();
  Sides Grid = readOption(Made.Grid).value_or(chooseGrid(Block));
  if (Made.Block.empty())
    Made.Block = formatOption(Block);
  if (Made.Grid.empty())
    Made.Grid = formatOption(Grid);
  if (Made.SharedBytes.empty() && Kernel.UsesDynamicShared)
    Made.SharedBytes = std::to_string(Site.SharedBytes.value_or(
        How.Size == Style::Exact ? 96 << 10 : 32 << 10));

  uint64_t Size = chooseSize(
      How.Size == Style::Whole || How.Size == Style::Long
          ? std::min(productOf({productOf(Grid), productOf(Block), 1}),
                     MaxLaunchThreads / 16)
          : Grid[0] * Block[0]);
  unsigned Ordinal = 0;
  for (const ArgumentSlot &Slot : Slots)
    if (Slot.Type->Kind != ValueType::Pointer && !given(Slot))
      Made.Arguments.push_back(Slot.Name + "=" +
                               chooseScalar(Slot, Size, Ordinal++));

  // Room for a few elements a thread, or for a matrix of the two largest sizes.
  measureGiven();
  uint64_t Threads = productOf({productOf(Grid), productOf(Block), 1});
  uint64_t Needed = std::max(std::min<uint64_t>(Threads, 1 << 26), Largest);
  uint64_t Ample = std::max({MinElements, 8 * Needed, Largest * Second});
  if (How.Values == Style::Indices)
    Ample = std::max(Ample, 4 * Product);
  for (const ArgumentSlot &Slot : Slots)
    if (Slot.Type->Kind == ValueType::Pointer && !given(Slot)) {
      uint64_t Count =
          std::max(Needed, std::min(Ample, MaxBufferBytes / Slot.Pointee.Size));
      Count += furthestStart(Slots, Made, Slot);
      if (auto Allocated = Lengths.find(Slot.Name); Allocated != Lengths.end())
        Count = Allocated->second;
      // An expected result tells its buffer's length.
      for (std::string_view Text : Made.Expectations)
        if (Text.starts_with(Slot.Name + "=@"))
          if (auto Bytes = readNpy(Text.substr(Slot.Name.size() + 2),
                                   Slot.Pointee, /*MayRound=*/true))
            Count = Bytes->size() / Slot.Pointee.Size;
      Made.Arguments.push_back(Slot.Name + "=[" + std::to_string(Count) + "]" +
                               chooseFill(Slot.Pointee));
    }

  // A lone integer in device memory is usually a counter that starts at zero.
  for (const ModuleVariable &Variable : Variables)
    if (auto Element = elementLayoutOf(Variable.Element);
        Element && !findArgument(Made, Variable.Name) &&
        !std::ranges::count(Kernel.Signature.Parameters, Variable.Name,
                            &Field::Name) &&
        (Variable.IsConstant || Variable.Count > 1 ||
         Variable.Element.Kind != ValueType::Signed))
      Made.Arguments.push_back(Variable.Name + "=[" +
                               std::to_string(Variable.Count) + "]" +
                               chooseFill(*Element));
  return Made;
}

} // namespace

uint64_t shortestBuffer(const std::vector<ArgumentSlot> &Slots,
                        const RunRequest &Request) {
  uint64_t Shortest = 0;
  for (const ArgumentSlot &Slot : Slots) {
    if (Slot.Type->Kind != ValueType::Pointer)
      continue;
    std::string_view Value = valueFor(Request, Slot).value_or("");
    uint64_t Count = 0;
    if (Result<BufferSpec> Buffer = parseBuffer(Value))
      Count = Buffer->Count;
    else if (Value.starts_with('@'))
      if (auto Bytes = readNpy(Value.substr(1), Slot.Pointee))
        Count = Bytes->size() / Slot.Pointee.Size;
    Count -= std::min(Count, furthestStart(Slots, Request, Slot));
    // A short buffer is more likely a result than an array.
    if (Count > 1 && (!Shortest || Count < Shortest))
      Shortest = Count;
  }
  return Shortest;
}

Result<RunRequest>
completeLaunch(const KernelFacts &Kernel, const LaunchSite &Site,
               const HostLaunch &Launch,
               const std::vector<ModuleVariable> &Variables) {
  CUDA2IR_TRY_VALUE(Slots, slotsOf(Kernel.Signature));
  Style How = Guesses[0];
  How.Values = Style::Indices;
  return InputSynthesizer(Kernel, Slots, How, Site, Launch.Request)
      .complete(Variables, Launch.Lengths);
}

Result<std::vector<SyntheticRequest>>
synthesizeRequests(const KernelFacts &Kernel, const RunRequest &Given,
                   const std::vector<ModuleVariable> &Variables) {
  CUDA2IR_TRY_VALUE(Slots, slotsOf(Kernel.Signature, Given));
  std::vector<SyntheticRequest> All;
  auto Add = [&](const Style &How, size_t Turn, bool IsProbe) {
    const std::vector<LaunchSite> &Sites = Kernel.Launches;
    const LaunchSite NoLaunch;
    const LaunchSite &Site =
        Sites.empty() ? NoLaunch : Sites[Turn % Sites.size()];
    RunRequest Made =
        InputSynthesizer(Kernel, Slots, How, Site, Given).complete(Variables);
    if (!std::ranges::count(All, Made, &SyntheticRequest::Request))
      All.push_back({std::move(Made), IsProbe});
  };
  for (size_t Turn = 0; Turn < std::size(Guesses); ++Turn) {
    Add(Guesses[Turn], Turn, /*IsProbe=*/false);
    if (!Given.Expectations.empty()) // They hold for one input only.
      return All;
  }
  for (const Style &How : probesFor(Kernel))
    Add(How, 0, /*IsProbe=*/true);
  return All;
}

} // namespace cuda2ir
