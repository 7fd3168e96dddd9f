#include "Tune/Search.h"

#include "Target/Occupancy.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cuda2ir {

/// Each case is a copy of the kernel.
static constexpr size_t MostCases = 4;
static constexpr unsigned FewestRegisters = 24, MostRegisters = 255;

unsigned KernelTraits::mostRegisters() const {
  unsigned Most = MostRegisters;
  while (Most > Registers &&
         limitsOf(Architecture).threadsForRegisters(Most) < LargestBlock)
    --Most;
  return Most;
}

std::vector<uint64_t> chooseLaunches(const KernelSurvey &Seen, unsigned Most) {
  std::set<uint64_t> Chosen;
  for (const LaunchGroup &Group : Seen.Groups)
    if (Chosen.size() < Most)
      Chosen.insert(Group.First);
  for (uint64_t I = 0; I < Seen.Launches && Chosen.size() < Most; ++I)
    Chosen.insert(I);
  return {Chosen.begin(), Chosen.end()};
}

static std::optional<ArgumentValue> valueOf(const ArgumentPart &Part,
                                            uint64_t Bits) {
  unsigned Unused = Part.Kind == ArgumentPart::Signed ? 64 - 8 * Part.Size : 0;
  if (Part.Kind != ArgumentPart::Real)
    return int64_t(Bits << Unused) >> Unused;
  double Number = std::bit_cast<double>(Bits);
  if (Part.Size == 4) {
    // So that a profile says 0.1, and not 0.10000000149011612.
    char Digits[32];
    auto Single = std::bit_cast<float>(uint32_t(Bits));
    std::from_chars(Digits, std::to_chars(Digits, std::end(Digits), Single).ptr,
                    Number);
  }
  if (!std::isfinite(Number) || Part.bitsOf(Number) != Bits)
    return std::nullopt;
  return Number;
}

/// What the group's launches agree in, leaving out the values that Skip marks.
static LaunchCase caseOf(const KernelTraits &Kernel, const LaunchGroup &Group,
                         const std::vector<char> &Skip, bool WithReals) {
  auto Shape = [&](size_t At) -> std::optional<std::array<uint64_t, 3>> {
    if (Skip[At] || Skip[At + 1] || Skip[At + 2])
      return std::nullopt;
    return {{Group.Values[At], Group.Values[At + 1], Group.Values[At + 2]}};
  };
  LaunchCase Case{Shape(LaunchGroup::BlockAt), Shape(LaunchGroup::GridAt)};
  size_t At = LaunchGroup::ProbesAt;
  for (const ArgumentPart &Part : Kernel.Parts) {
    uint64_t Bits = Group.Values[At];
    if (Skip[At++] || (Part.Kind == ArgumentPart::Real && !WithReals))
      continue;
    if (Part.Kind == ArgumentPart::Pointer) {
      if (Bits)
        Case.Aligned.insert(Part.Name);
    } else if (std::optional<ArgumentValue> Value = valueOf(Part, Bits)) {
      Case.Arguments[Part.Name] = *Value;
    }
  }
  return Case;
}

/// Ways to use the launches' facts. The first is the one to build on: it has no
/// floating-point arguments, which may change what is fused, and so not match.
static std::vector<std::vector<LaunchCase>>
specializations(const KernelTraits &Kernel, const KernelSurvey &Seen) {
  std::vector<std::vector<LaunchCase>> All;
  for (bool WithReals : {false, true}) {
    std::vector<LaunchCase> Each;
    for (const LaunchGroup &Group : Seen.Groups)
      if (LaunchCase Case = caseOf(
              Kernel, Group, std::vector<char>(Seen.Varies.size()), WithReals);
          !std::ranges::count(Each, Case))
        Each.push_back(Case);
    uint64_t Grouped = 0;
    for (const LaunchGroup &Group : Seen.Groups)
      Grouped += Group.Count;
    if (Each.size() > 1 && Each.size() <= MostCases && Grouped == Seen.Launches)
      All.push_back(Each);
    All.push_back({caseOf(Kernel, Seen.Groups[0], Seen.Varies, WithReals)});
  }
  // The test at entry costs time too.
  All.push_back(
      {{.Arguments =
            caseOf(Kernel, Seen.Groups[0], Seen.Varies, false).Arguments}});
  std::erase(All, std::vector{LaunchCase()});
  return All;
}

namespace {
/// Caps at which one more register would cost a block on each multiprocessor.
struct RegisterSteps {
  std::vector<unsigned> Lower, Higher; ///< The two nearest, in that order.

  RegisterSteps(const KernelTraits &Kernel, const KernelSurvey &Seen,
                uint64_t Now) {
    const uint64_t *Block = &Seen.Groups[0].Values[LaunchGroup::BlockAt];
    auto Blocks = [&](unsigned Registers) {
      return occupancyOf(Block[0] * Block[1] * Block[2], Registers,
                         Kernel.SharedBytes, 0, Kernel.Architecture)
          .value_or(Occupancy())
          .Blocks;
    };
    unsigned Most = Kernel.mostRegisters();
    for (unsigned Cap = std::min<uint64_t>(Now, Most + 1);
         Cap-- > FewestRegisters && Lower.size() < 2;)
      if (Blocks(Cap) > Blocks(Cap + 1))
        Lower.push_back(Cap);
    // With a cap, ptxas takes more registers than it would by itself.
    for (unsigned Cap = Now + 1; Cap < Most && Higher.empty(); ++Cap)
      if (Blocks(Cap) > Blocks(Cap + 1))
        Higher.push_back(Cap);
    if (Most > Now)
      Higher.push_back(Most);
  }
};

class VariantList {
public:
  void add(const Variant &How) {
    if (How != Variant() && !std::ranges::count(All, How))
      All.push_back(How);
  }
  template <class T> void add(Variant How, T Variant::*Setting, T Value) {
    How.*Setting = Value;
    add(How);
  }
  void addCaps(Variant How, const RegisterSteps &Steps, bool MaySpill) {
    for (const auto &Caps : {Steps.Higher, Steps.Lower})
      for (unsigned Cap : Caps)
        add(How, &Variant::Registers, Cap);
    if (!MaySpill)
      return;
    How.SpillToShared = true;
    for (unsigned Cap : Steps.Lower)
      add(How, &Variant::Registers, Cap);
  }

  std::vector<Variant> All;
};
} // namespace

std::vector<Variant> firstRound(const KernelTraits &Kernel,
                                const KernelSurvey &Seen) {
  VariantList List;
  for (const std::vector<LaunchCase> &Cases : specializations(Kernel, Seen))
    List.add({Cases});
  Variant Special = List.All.empty() ? Variant() : List.All[0], Plain;
  RegisterSteps Steps(Kernel, Seen, Kernel.Registers);
  if (Kernel.HasCalls)
    for (const Variant &Base : {Special, Plain})
      List.add(Base, &Variant::InlineAll, true);
  // Such a kernel is short of warps, and slow to build.
  if (Kernel.Registers > 64)
    List.addCaps(Plain, Steps, Kernel.MaySpillToShared);
  if (Kernel.HasLoops) {
    for (unsigned Count : {Variant::FullUnroll, 8u, 4u})
      List.add(Special, &Variant::Unroll, Count);
    List.add(Special, &Variant::LoopPasses, false);
  }
  List.add(Special, &Variant::Registers, Kernel.mostRegisters());
  // A case may need fewer registers than the general code beside it.
  if (!Steps.Lower.empty())
    List.add(Special, &Variant::Registers, Steps.Lower[0]);
  List.addCaps(Plain, Steps, Kernel.MaySpillToShared);
  if (Kernel.HasLoops) {
    List.add(Plain, &Variant::LoopPasses, false);
    for (unsigned Count : {16u, 2u, 1u})
      List.add(Special, &Variant::Unroll, Count);
    for (unsigned Count : {4u, 8u, 1u})
      List.add(Plain, &Variant::Unroll, Count);
    Special.LoopPasses = false;
    List.add(Special, &Variant::Unroll, 8u);
  }
  if (Kernel.MaySpillToShared && Kernel.Registers == Kernel.mostRegisters())
    List.add(Plain, &Variant::SpillToShared, true);
  return List.All;
}

/// Best, with each setting that Other makes.
static Variant combine(Variant Best, const Variant &Other) {
  if (Best.Cases.empty())
    Best.Cases = Other.Cases;
  if (Other.Unroll)
    Best.Unroll = Other.Unroll;
  if (Other.Registers)
    Best.Registers = Other.Registers;
  Best.InlineAll |= Other.InlineAll;
  Best.LoopPasses &= Other.LoopPasses;
  Best.SpillToShared |= Other.SpillToShared;
  return Best;
}

std::vector<Variant> secondRound(const KernelTraits &Kernel,
                                 const KernelSurvey &Seen,
                                 const TunedKernel &SoFar) {
  constexpr size_t RunnersUp = 5;
  const VariantTrial &Best = SoFar.Trials[*SoFar.Winner];
  std::vector<VariantTrial> Good;
  std::ranges::copy_if(SoFar.Trials, std::back_inserter(Good),
                       &VariantTrial::gains);
  std::ranges::sort(Good, {}, &VariantTrial::Microseconds);
  Good.resize(std::min(Good.size(), RunnersUp + 1));
  VariantList List;
  for (const VariantTrial &Other : Good)
    List.add(combine(Best.How, Other.How));
  // Other facts, if they did well with no other setting.
  for (const VariantTrial &Other : SoFar.Trials)
    if (Other.gains() && Other.How == Variant{Other.How.Cases})
      List.add(Best.How, &Variant::Cases, Other.How.Cases);
  List.addCaps(Best.How, RegisterSteps(Kernel, Seen, Best.Registers),
               Kernel.MaySpillToShared);
  if (Kernel.MaySpillToShared && Best.SpillBytes)
    List.add(Best.How, &Variant::SpillToShared, true);
  if (Kernel.HasLoops) {
    List.add(Best.How, &Variant::LoopPasses, !Best.How.LoopPasses);
    if (Best.How.Unroll == 8 || Best.How.Unroll == 16)
      List.add(Best.How, &Variant::Unroll, 2 * Best.How.Unroll);
  }
  std::erase_if(List.All, [&](const Variant &How) {
    return std::ranges::count(SoFar.Trials, How, &VariantTrial::How);
  });
  return List.All;
}

} // namespace cuda2ir
