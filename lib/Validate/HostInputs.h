// Chooses values for the inputs of a launch's recipe: those that the user gave,
// and for the rest sizes that differ from each other, are no multiples of a
// tile, and pass the tests that the host code makes before the launch.

#pragma once

#include "Kernel/KernelFacts.h"
#include "Kernel/LaunchRecipe.h"
#include "Validate/Request.h"

#include <map>

namespace cuda2ir {

/// Whether the name holds one of these words, in any case.
bool mentions(std::string Name, std::initializer_list<const char *> Words);
/// Whether the name suggests a step count or a position, and not a size.
bool soundsSmall(const std::string &Name);

/// The inputs that these formulas read, each once.
std::vector<FormulaRef> inputsOf(std::span<const FormulaRef> Formulas);

/// The formula for a number or a pointer among the parameters, or null.
const RecipeArgument *argumentFor(const LaunchRecipe &Recipe,
                                  const ArgumentSlot &Slot);

class HostInputs {
public:
  /// Takes only what Given says, of the kernel's parameters or the inputs.
  HostInputs(const KernelFacts &Kernel, const LaunchRecipe &Recipe,
             const std::vector<ArgumentSlot> &Slots, const RunRequest &Given);

  /// Gives the other inputs values. Length, if not 0, is that of a buffer that
  /// the user gave. KeepsSmall is for the sizes that the grid does not follow.
  /// Returns whether the host would make the launch.
  bool choose(uint64_t Length, bool KeepsSmall);

  std::optional<Numeric> valueOf(const FormulaRef &F) const {
    return Evaluator(Values)(F);
  }
  /// Whether the host certainly skips the launch with the values so far.
  bool isRuledOut() const;

  /// How far a value can be trusted, from the least to the most.
  enum Footing {
    Invented, ///< It needs an input that may be tied to others.
    Chosen,   ///< The host code would use it for the inputs that were chosen.
    Stated,   ///< It follows from the host code and the user's options alone.
  };
  Footing footingOf(const FormulaRef &F) const;

  /// The same inputs with sizes that are multiples of any likely tile: one
  /// base, and for each size a variation in it alone.
  std::vector<HostInputs> roundSamples() const;

private:
  bool isPinned(const FormulaRef &Input) const {
    return Footings.contains(Input->Name) && Footings.at(Input->Name) == Stated;
  }
  void addCondition(const FormulaRef &Condition);
  std::vector<FormulaRef> broken() const;
  bool repair(const FormulaRef &Condition, size_t Broken);
  bool shapesBlock(const FormulaRef &Input);
  void chooseSize(const FormulaRef &Input, unsigned Ordinal);

  const KernelFacts *Kernel;
  const LaunchRecipe *Recipe;
  std::vector<FormulaRef> Conditions, Equations;
  Evaluator::InputValues Values;
  std::map<std::string, Footing> Footings;
  /// For each input that is a size, a multiple of its likely tile.
  std::map<std::string, uint64_t> Units;
};

} // namespace cuda2ir
