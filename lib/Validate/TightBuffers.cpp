#include "Validate/TightBuffers.h"

#include "Validate/Request.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace cuda2ir {

/// A size's value in each sample, and last in the run itself.
using Series = std::vector<double>;

static constexpr size_t MaxSizes = 6;
/// Such as the halo of a stencil, or the last of a list of offsets.
static constexpr double MaxExtraElements = 16;

/// Adds a number's values to Sizes, if they vary and are new.
static void addSize(std::vector<Series> &Sizes, const KernelRun &Run,
                    const std::function<double(const KernelRun &)> &ValueIn) {
  Series Values;
  std::ranges::transform(Run.Samples, std::back_inserter(Values), ValueIn);
  bool Varies = std::ranges::min(Values) != std::ranges::max(Values);
  Values.push_back(ValueIn(Run));
  if (Varies && !std::ranges::count(Sizes, Values))
    Sizes.push_back(std::move(Values));
}

/// The run's length if each extent is `Factor * Product + Extra`; otherwise 0.
/// It is infinite if the run's sizes end inside a group of packed data.
static double fit(const Series &Extents, const Series &Product,
                  unsigned Degree) {
  auto Other = std::ranges::find_if(
      Product, [&](double Value) { return Value != Product[0]; });
  size_t At = Other - Product.begin();
  if (At >= Extents.size())
    return 0;
  double Factor = (Extents[At] - Extents[0]) / (*Other - Product[0]);
  double Extra = Extents[0] - Factor * Product[0];
  // With two sizes, a fraction does not tell how each is rounded up.
  if (Factor <= 0 || std::abs(Extra) > MaxExtraElements ||
      (Factor != std::floor(Factor) && Degree > 1))
    return 0;
  for (size_t I = 0; I < Extents.size(); ++I)
    if (Extents[I] != Factor * Product[I] + Extra)
      return 0;
  // Such as 32 values in 18 bytes. Their callers pass whole groups.
  if (double Length = Factor * Product.back();
      Length != std::floor(Length) && 1 / Factor != std::floor(1 / Factor))
    return INFINITY;
  // Where one element stands for several, the last may be a part.
  return std::ceil(Factor * Product.back()) + std::max(Extra, 0.0);
}

/// Tries each size to the powers 0, 1 and 2, and takes the longest that fits.
static double longestFit(const Series &Extents, std::span<const Series> Sizes,
                         Series Product, unsigned Degree) {
  if (Sizes.empty())
    return fit(Extents, Product, Degree);
  double Longest = 0;
  for (unsigned Power = 0; Power <= 2; ++Power) {
    Longest = std::max(Longest, longestFit(Extents, Sizes.subspan(1), Product,
                                           Degree + Power));
    std::ranges::transform(Product, Sizes[0], Product.begin(),
                           std::multiplies());
  }
  return Longest;
}

void tightenBuffers(KernelRun &Run, const KernelSignature &Kernel,
                    const MeasureExtents &Measure) {
  auto Slots = slotsOf(Kernel);
  if (Run.Samples.empty() || !Slots)
    return;
  std::vector<Series> Sizes;
  for (const ArgumentSlot &Slot : *Slots)
    if (Slot.Type->Kind == ValueType::Signed ||
        Slot.Type->Kind == ValueType::Unsigned)
      addSize(Sizes, Run, [&](const KernelRun &Each) {
        return loadBits(&Each.Parameters[Slot.Parameter].Bytes[Slot.Offset],
                        Slot.Type->Size);
      });
  // The grid is rounded up, so it serves only for a size that no parameter has.
  std::vector<Series> WithGrid = Sizes;
  for (auto Side : {&Dim3::X, &Dim3::Y, &Dim3::Z})
    addSize(WithGrid, Run,
            [&](const KernelRun &Each) { return Each.Grid.*Side; });
  if (Sizes.empty() || Sizes.size() > MaxSizes)
    return;
  std::map<std::string, Series> Extents;
  for (const KernelRun &Sample : Run.Samples) {
    std::vector<uint64_t> Ends = Measure(Sample);
    if (Ends.empty())
      return;
    for (size_t I = 0; I < Ends.size(); ++I)
      Extents[Sample.Buffers[I].Name].push_back(
          std::ceil(double(Ends[I]) / double(Sample.Buffers[I].Element.Size)));
  }
  KernelRun Tight = Run;
  for (BufferSpec &Buffer : Tight.Buffers) {
    std::string Old = Buffer.Name + "=[" + std::to_string(Buffer.Count) + "]";
    auto Option = std::ranges::find_if(Tight.Options, [&](const auto &Each) {
      return Each.second.starts_with(Old);
    });
    if (!Buffer.Symbol.empty() || Option == Tight.Options.end() ||
        std::ranges::count(Tight.FromHost, *Option) ||
        Extents[Buffer.Name].size() != Run.Samples.size())
      continue;
    Series Ones(Run.Samples.size() + 1, 1);
    double Length = longestFit(Extents[Buffer.Name], Sizes, Ones, 0);
    bool FollowsGrid = Length == 0;
    if (FollowsGrid)
      Length = longestFit(Extents[Buffer.Name], WithGrid, Ones, 0);
    if (std::isinf(Length))
      return;
    if (Length < 1 || Length > double(Buffer.Count))
      continue;
    Buffer.Count = uint64_t(Length);
    Buffer.FollowsGrid = FollowsGrid;
    Option->second.replace(
        0, Old.size(), Buffer.Name + "=[" + std::to_string(Buffer.Count) + "]");
    Tight.FromHost.push_back(*Option);
  }
  Run = std::move(Tight);
}

} // namespace cuda2ir
