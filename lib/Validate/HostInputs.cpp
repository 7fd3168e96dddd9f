#include "Validate/HostInputs.h"

#include "Target/Limits.h"
#include "Validate/Layout.h"
#include "Validate/Values.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

namespace cuda2ir {
namespace {

/// Sizes to try in turn, until the grid has a few blocks. Each is odd.
constexpr struct {
  uint64_t Sizes[5], Unit;
} Ladder[] = {{{5, 7, 3, 11, 9}, 1},
              {{37, 43, 35, 41, 39}, 16},
              {{139, 151, 131, 149, 157}, 64},
              {{1003, 1013, 1009, 1019, 1021}, 256},
              {{4099, 4111, 4127, 4129, 4133}, 2048},
              {{16411, 16417, 16421, 16427, 16433}, 8192}};
constexpr Numeric WantedBlocks = 3;
constexpr uint64_t MaxTile = 4096;
/// With more sizes than this, some probably follow from the others.
constexpr size_t MaxFreeSizes = 5;

constexpr NumberType CountType = {NumberType::Unsigned, 64};

FormulaRef count(Numeric N) {
  return makeLeaf(Formula::Constant, CountType, N);
}

bool reads(std::span<const FormulaRef> Formulas, const FormulaRef &Input) {
  return std::ranges::count(inputsOf(Formulas), Input->Name, &Formula::Name);
}

bool isStride(const std::string &Name) {
  return mentions(Name, {"stride", "pitch", "step"}) ||
         (Name.starts_with("ld") && Name.size() <= 4);
}

std::optional<Numeric> parseNumeric(std::string_view Text, NumberType Type) {
  if (Type.Kind == NumberType::Real) {
    Result<uint64_t> Bits = parseScalar(Text, ScalarType::F64);
    return Bits ? std::optional(std::bit_cast<double>(*Bits)) : std::nullopt;
  }
  if (Result<uint64_t> Bits = parseScalar(Text, ScalarType::I64))
    return int64_t(*Bits);
  Result<uint64_t> Bits =
      parseScalar(Text, Type == BoolType ? ScalarType::Bool : ScalarType::U64);
  return Bits ? std::optional(*Bits) : std::nullopt;
}

} // namespace

bool mentions(std::string Name, std::initializer_list<const char *> Words) {
  for (char &Letter : Name)
    Letter = char(std::tolower(static_cast<unsigned char>(Letter)));
  return std::ranges::any_of(
      Words, [&](const char *Word) { return Name.find(Word) != Name.npos; });
}

bool soundsSmall(const std::string &Name) {
  return mentions(Name, {"iter", "pass", "radius", "level", "offset", "shift",
                         "bit", "log", "idx", "index", "start", "begin",
                         "depth", "loop", "repeat"});
}

std::vector<FormulaRef> inputsOf(std::span<const FormulaRef> Formulas) {
  std::vector<FormulaRef> Inputs;
  std::set<std::string_view> Names;
  forEachPart(Formulas, [&](const FormulaRef &F) {
    if (F->isInput() && Names.insert(F->Name).second)
      Inputs.push_back(F);
  });
  return Inputs;
}

const RecipeArgument *argumentFor(const LaunchRecipe &Recipe,
                                  const ArgumentSlot &Slot) {
  for (const RecipeArgument &Argument : Recipe.Arguments)
    if (Argument.Parameter == Slot.Parameter &&
        Argument.Offset == Slot.Offset && Argument.Value &&
        (Argument.Allocation ? Slot.Type->Kind == ValueType::Pointer
                             : scalarTypeOf(*Slot.Type).has_value()))
      return &Argument;
  return nullptr;
}

HostInputs::HostInputs(const KernelFacts &Kernel, const LaunchRecipe &Recipe,
                       const std::vector<ArgumentSlot> &Slots,
                       const RunRequest &Given)
    : Kernel(&Kernel), Recipe(&Recipe) {
  for (const FormulaRef &Condition : Recipe.Conditions)
    addCondition(Condition);
  auto Take = [&](const std::string &Name, FormulaRef F) {
    auto Value = parseNumeric(findArgument(Given, Name).value_or(""), F->Type);
    while (F->Kind == Formula::Cast)
      F = F->Operands[0];
    if (Value && F->isInput() && Values.emplace(F->Name, *Value).second)
      Footings[F->Name] = Stated;
    else if (Value && !constantOf(F))
      Equations.push_back(
          makeFormula(Formula::Equal, BoolType, {F, count(*Value)}));
  };
  for (const ArgumentSlot &Slot : Slots)
    if (const RecipeArgument *Argument = argumentFor(Recipe, Slot);
        Argument && !Argument->Allocation)
      Take(Slot.Name, Argument->Value);
  for (const FormulaRef &Input : inputsOf(Recipe.values()))
    if (!std::ranges::count(Slots, Input->Name, &ArgumentSlot::Name))
      Take(Input->Name, Input);
}

/// Splits `A && B` and `!(A || B)`, so that each half can be met on its own.
void HostInputs::addCondition(const FormulaRef &Condition) {
  if (!Condition)
    return;
  bool IsNegated = Condition->Kind == Formula::Equal &&
                   constantOf(Condition->Operands[1]) == 0;
  const Formula &Inner = *(IsNegated ? Condition->Operands[0] : Condition);
  if (IsNegated && Inner.Kind == Formula::Equal &&
      Inner.Operands[0]->Type == BoolType && constantOf(Inner.Operands[1]) == 0)
    return addCondition(Inner.Operands[0]);
  if (Inner.Kind != Formula::Select || Inner.Type != BoolType ||
      constantOf(Inner.Operands[2]) != IsNegated)
    return Conditions.push_back(Condition);
  addCondition(Inner.Operands[0]);
  addCondition(IsNegated ? makeNot(Inner.Operands[1]) : Inner.Operands[1]);
}

bool HostInputs::isRuledOut() const {
  Evaluator Evaluate(Values);
  return std::ranges::any_of(Conditions,
                             [&](auto &Each) { return Evaluate(Each) == 0; });
}

std::vector<FormulaRef> HostInputs::broken() const {
  Evaluator Evaluate(Values);
  std::vector<FormulaRef> Broken;
  for (const auto *List : {&Equations, &Conditions})
    for (const FormulaRef &Each : *List)
      if (Evaluate(Each).value_or(0) == 0)
        Broken.push_back(Each);
  return Broken;
}

/// Changes one input so that the condition holds, and fewer are broken.
bool HostInputs::repair(const FormulaRef &Condition, size_t Broken) {
  std::vector<Numeric> Marks;
  Evaluator Before(Values);
  forEachPart({&Condition, 1}, [&](const FormulaRef &F) {
    if (auto Value = Before(F); Value && F->Operands.empty())
      Marks.push_back(*Value);
  });
  constexpr size_t MaxMarks = 16;
  Marks.resize(std::min(Marks.size(), MaxMarks));
  for (const FormulaRef &Input : inputsOf({&Condition, 1})) {
    if (isPinned(Input))
      continue;
    Numeric &Value = Values[Input->Name], Old = Value;
    std::vector<Numeric> Candidates;
    for (Numeric Mark : Marks)
      if (Mark > 1)
        Candidates.push_back(std::ceil(Old / Mark) * Mark);
    for (Numeric Mark : Marks) {
      Candidates.insert(Candidates.end(), {Mark - 1, Mark + 1, Mark});
      for (Numeric Other : Marks)
        Candidates.push_back(Mark * Other);
    }
    for (int Power = 4; Power <= 16; ++Power)
      Candidates.push_back(std::ldexp(1, Power));
    for (Numeric Candidate : Candidates) {
      Value = Candidate;
      if ((Candidate > 0 || (Candidate == 0 && !Units.contains(Input->Name))) &&
          valueOf(Condition).value_or(0) != 0 && broken().size() < Broken) {
        if (Input->Kind != Formula::Free)
          Footings[Input->Name] = Invented;
        return true;
      }
    }
    Value = Old;
  }
  return false;
}

/// Whether the block grows with this input, and not just up to a limit.
bool HostInputs::shapesBlock(const FormulaRef &Input) {
  return std::ranges::any_of(Recipe->Block, [&](const FormulaRef &Side) {
    Numeric &Value = Values[Input->Name];
    Value = 1 << 12;
    std::optional<Numeric> Smaller = valueOf(Side);
    Value = 1 << 14;
    return Smaller != valueOf(Side);
  });
}

void HostInputs::chooseSize(const FormulaRef &Input, unsigned Ordinal) {
  auto Climb = [&](size_t Rung) {
    Values[Input->Name] = Ladder[Rung].Sizes[Ordinal % MaxFreeSizes];
    Units[Input->Name] = Ladder[Rung].Unit;
  };
  if (reads(Recipe->Grid, Input))
    for (size_t Rung = 0; Rung < std::size(Ladder); ++Rung) {
      Climb(Rung);
      if (std::ranges::all_of(Recipe->Grid, [&](const FormulaRef &Side) {
            return !reads({&Side, 1}, Input) || valueOf(Side) >= WantedBlocks;
          }))
        return;
    }
  // Any other size may have to fit an array of the kernel's.
  Climb(Ordinal == 0 && Kernel->MayStride[0] ? 3 : 1);
  Units[Input->Name] = std::max<uint64_t>(Units[Input->Name], 32);
}

bool HostInputs::choose(uint64_t Length, bool KeepsSmall) {
  std::vector<FormulaRef> Used = Recipe->values(), Sizes, Strides, Sides;
  for (const FormulaRef &Input : inputsOf(Used)) {
    const std::string &Name = Input->Name;
    if (isPinned(Input))
      continue;
    bool IsFree = Input->Kind == Formula::Free;
    Footings[Name] = IsFree || Input->Value != 0 ? Chosen : Invented;
    Numeric &Value = Values[Name] = Input->Value;
    if (Value != 0 || Input->Type == BoolType)
      continue;
    if (Input->Type.Kind == NumberType::Real) {
      Value = 0.5 + 0.125 * (Values.size() % 8);
    } else if (Input->Type.Bits == 8 || soundsSmall(Name) ||
               ((Name.ends_with(".y") || Name.ends_with(".z")) &&
                (reads(Recipe->Block, Input) || reads(Recipe->Grid, Input)))) {
      Value = soundsSmall(Name) ? 2 : 1;
      if (!mentions(Name, {"radius", "iter", "repeat"}))
        Footings[Name] = Invented;
    } else {
      Value = Ladder[0].Sizes[0];
      (isStride(Name) ? Strides : Sizes).push_back(Input);
      // A caller that gives the number of blocks fits it to the other sizes.
      if (mentions(Name, {"block", "grid", "thread"}))
        Footings[Name] = Invented;
    }
  }
  for (const FormulaRef &Input : inputsOf(Conditions))
    Values.emplace(Input->Name, Input->Value);

  std::erase_if(Sizes, [&](const FormulaRef &Input) {
    Numeric Old = Values[Input->Name];
    bool IsSide = shapesBlock(Input);
    Values[Input->Name] = IsSide ? 16 : Old;
    if (IsSide)
      Sides.push_back(Input);
    return IsSide;
  });
  if (Sides.size() == 1 && valueOf(Recipe->Block[1]) == 1)
    Values[Sides[0]->Name] = 256;
  if (Length && Sizes.size() > 1)
    return false;
  Numeric Largest = 1;
  for (unsigned I = 0; I < Sizes.size(); ++I) {
    chooseSize(Sizes[I], I);
    if (KeepsSmall && !reads(Recipe->Grid, Sizes[I])) {
      Values[Sizes[I]->Name] = 3;
      Units.erase(Sizes[I]->Name);
    }
    if (Length)
      Values[Sizes[I]->Name] = Length;
    Largest = std::max(Largest, Values[Sizes[I]->Name]);
  }
  for (const FormulaRef &Input : Strides)
    Values[Input->Name] = std::ceil(Largest / 16) * 16;
  // A kernel often relies on its block, and a stride on the sizes.
  if (Length || Sizes.size() > MaxFreeSizes)
    Strides.insert(Strides.end(), Sizes.begin(), Sizes.end());
  for (const auto *List : {&Strides, &Sides})
    for (const FormulaRef &Input : *List)
      Footings[Input->Name] = Invented;

  // A launch that is wrong whatever we choose is left for the run to refuse.
  auto Require = [&](const FormulaRef &Less, const FormulaRef &More) {
    FormulaRef Test = makeFormula(Formula::Less, BoolType, {Less, More});
    if (!std::ranges::all_of(inputsOf({&Test, 1}),
                             [&](auto &Input) { return isPinned(Input); }))
      Conditions.push_back(Test);
  };
  FormulaRef Threads = count(1);
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Require(count(0), Recipe->Grid[Axis]);
    Require(count(0), Recipe->Block[Axis]);
    Threads =
        makeFormula(Formula::Mul, CountType, {Threads, Recipe->Block[Axis]});
  }
  Require(Threads,
          count(Kernel->MaxThreads.value_or(Limits::ThreadsPerBlock) + 1));
  for (std::vector<FormulaRef> Broken; !(Broken = broken()).empty();)
    if (std::ranges::none_of(
            Broken, [&](auto &Each) { return repair(Each, Broken.size()); }))
      return false;
  return true;
}

HostInputs::Footing HostInputs::footingOf(const FormulaRef &Root) const {
  Evaluator Evaluate(Values);
  auto Of = [&](const FormulaRef &Input) {
    return Footings.contains(Input->Name) ? Footings.at(Input->Name) : Invented;
  };
  Footing Least = Root ? Stated : Invented;
  std::set<const Formula *> Seen;
  for (std::vector<FormulaRef> Open = {Root}; Root && !Open.empty();) {
    FormulaRef F = std::move(Open.back());
    Open.pop_back();
    if (!Seen.insert(F.get()).second)
      continue;
    if (F->isInput())
      Least = std::min(Least, Of(F));
    if (F->Kind != Formula::Select) {
      Open.insert(Open.end(), F->Operands.begin(), F->Operands.end());
      continue;
    }
    // A flag may go either way, and so may a test of numbers that are free.
    for (const FormulaRef &Input : inputsOf({F->Operands.data(), 1}))
      Least = std::min(
          Least,
          std::max(Of(Input), Input->Type == BoolType ? Chosen : Invented));
    Open.push_back(F->Operands[Evaluate(F->Operands[0]) == 0 ? 2 : 1]);
  }
  return Least;
}

std::vector<HostInputs> HostInputs::roundSamples() const {
  HostInputs Base = *this;
  Base.Equations.clear();
  // The sizes that the user gave vary too.
  for (const FormulaRef &Input : inputsOf(Recipe->values()))
    if (isPinned(Input) && Input->Type.Kind != NumberType::Real &&
        Input->Type.Bits > 8 && !soundsSmall(Input->Name) &&
        !isStride(Input->Name)) {
      HostInputs Trial = *this;
      if (Trial.shapesBlock(Input))
        continue;
      Trial.chooseSize(Input, 1);
      Base.Units[Input->Name] = Trial.Units[Input->Name];
    }
  auto Scale = [](HostInputs Sample, const std::string &Name, uint64_t Times) {
    Sample.Values[Name] = Times * Sample.Units[Name];
    return Sample;
  };
  std::vector<std::string> Varied;
  for (const auto &[Name, Unit] : std::map(Base.Units))
    if (Scale(Base, Name, 2).broken().empty() &&
        Scale(Base, Name, 3).broken().empty()) {
      Base = Scale(Base, Name, 2);
      Varied.push_back(Name);
    }
  if (Varied.empty() || Varied.size() > MaxFreeSizes)
    return {};
  // The tile may be larger than we took it to be, or no power of two.
  std::set<uint64_t> Tiles;
  forEachPart(Recipe->Grid, [&](const FormulaRef &F) {
    if (constantOf(F) > 1 && F->Value <= MaxTile)
      Tiles.insert(uint64_t(F->Value));
  });
  for (uint64_t Tile = 2; Tile <= MaxTile; Tile *= 2)
    Tiles.insert(Tile);
  for (const std::string &Name : Varied) {
    auto IsExact = [&](const HostInputs &Trial) {
      return std::ranges::all_of(Recipe->Grid, [&](const FormulaRef &Side) {
        Numeric Two = Scale(Trial, Name, 2).valueOf(Side).value_or(0),
                Three = Scale(Trial, Name, 3).valueOf(Side).value_or(0);
        return 3 * Two == 2 * Three ||
               Two == Scale(Trial, Name, MaxTile).valueOf(Side);
      });
    };
    HostInputs Trial = Base;
    for (auto Tile = Tiles.upper_bound(Base.Units[Name] / 2);
         !IsExact(Trial) && Tile != Tiles.end(); ++Tile)
      Trial.Units[Name] = *Tile;
    if (IsExact(Trial))
      Base = Scale(Trial, Name, 2);
  }
  std::vector<HostInputs> Samples = {Base};
  for (const std::string &Name : Varied)
    Samples.push_back(Scale(Base, Name, 3));
  return Samples;
}

} // namespace cuda2ir
