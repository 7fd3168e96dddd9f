// A finding may be the fault of a size or value that we made up for the run,
// and not of the kernel. Such a finding is only a warning.

#include "Emulator/SyntheticFindings.h"

#include "Emulator/Execution/Scheduler.h"
#include "Emulator/InventedInput.h"
#include "Target/Limits.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Whether a size was chosen that the grid does not follow. Such a size may be
/// meant to stay below the length of one of the kernel's arrays.
static bool hasLooseSize(const KernelRun &Run, const OptionList &Given) {
  return any_of(
      drop_begin(Run.Samples, !Run.Samples.empty()),
      [&](const KernelRun &Sample) {
        const KernelRun &Base = Run.Samples[0];
        return Sample.Grid == Base.Grid &&
               Sample.SharedBytes == Base.SharedBytes &&
               any_of(zip(Sample.Parameters, Base.Parameters), [&](auto Pair) {
                 auto &[Own, Other] = Pair;
                 return Own.Bytes != Other.Bytes &&
                        none_of(Given, [&](auto &Each) {
                          return Each.second.starts_with(Own.Name + "=");
                        });
               });
      });
}

/// Whether the buffer that was too small has its length from tightenBuffers.
static bool isMeasured(const KernelRun &Run, const Finding &Overrun) {
  auto IsKnownIn = [&](const KernelRun &Each) {
    return any_of(Each.FromHost, [&](const auto &Setting) {
      return Setting.second.starts_with(Overrun.SizedName + "=[");
    });
  };
  return Overrun.SizedKind == Object::Buffer && !Run.Samples.empty() &&
         IsKnownIn(Run) && !IsKnownIn(Run.Samples[0]);
}

/// Withholds those of Doubted that a run on other invented input does not show.
static void confirm(std::vector<Finding *> Doubted, const KernelRun &Other,
                    const Recheck &CheckAgain) {
  std::erase_if(Doubted, std::mem_fn(&Finding::IsWithheld));
  auto Again = Doubted.empty() ? std::nullopt : CheckAgain(Other);
  for (Finding *Each : Doubted)
    Each->IsWithheld = Again && none_of(*Again, [&](const Finding &Seen) {
                         const Diagnostic &A = Seen.Message, &B = Each->Message;
                         return A.Rule == B.Rule &&
                                A.Position.Line == B.Position.Line &&
                                A.Position.File == B.Position.File;
                       });
}

/// Two threads store to one place if a list of indices has repeats, which a
/// real one may never have. An update, as in a histogram, expects them.
static void confirmWithDistinctValues(const std::vector<Finding *> &Doubted,
                                      KernelRun Run,
                                      const std::set<std::string> &Invented,
                                      const Recheck &CheckAgain) {
  bool HasChanged = false;
  for (BufferSpec &Buffer : Run.Buffers)
    if (Invented.contains(Buffer.Name) && !holdsFloats(Buffer.Element)) {
      Buffer.Fill = {FillRecipe::Iota};
      HasChanged = true;
    }
  if (HasChanged)
    confirm(Doubted, Run, CheckAgain);
}

/// A block that is smaller than the kernel expects leaves part of a tile unset.
static void confirmWithLargerBlocks(const std::vector<Finding *> &Doubted,
                                    KernelRun Run, const Recheck &CheckAgain) {
  for (Dim3 &Block = Run.Block;;) {
    Block.X *= 2;
    Block.Y *= Block.Y > 1 ? 2 : 1;
    if (countOf(Block) > Limits::ThreadsPerBlock)
      return;
    confirm(Doubted, Run, CheckAgain);
  }
}

/// Whether an invented size may explain the finding.
static bool mayRestOnSize(const Finding &Each, const KernelRun &Run,
                          const OptionList &Given,
                          const InventedInput &Invented) {
  // An odd size may break an alignment that the host code takes for granted.
  if (isOf(Each.Message, Rule::MisalignedAccess))
    return !Run.Samples.empty() && Given.empty();
  if (Each.SizedKind == Object::DynamicShared)
    return Invented.SharedBytes;
  if (Each.SizedKind == Object::Buffer)
    return Invented.Arguments.contains(Each.SizedName);
  return Each.SizedKind && hasLooseSize(Run, Given);
}

/// On the host's own launch, the contents of buffers can explain only where the
/// kernel goes in memory whose extent does not follow from the sizes.
static bool mayRestOnContents(const Finding &Each, const KernelRun &Run,
                              const KernelFacts &Kernel) {
  return Kernel.Launches.empty() || Each.IsInGlobalMemory ||
         isOf(Each.Message, Rule::MisalignedAccess) ||
         (isOf(Each.Message, Rule::OutOfBounds) && !isMeasured(Run, Each));
}

/// What a finding may rest on, as its message says. Empty for nothing invented.
static StringRef basisOf(bool OnSize, bool OnContents,
                         const InventedInput &Invented) {
  if (OnSize)
    return "a size";
  if (Invented.Grid)
    return Invented.Block ? "a grid and a block" : "a grid";
  if (Invented.Block)
    return "a block";
  return (OnContents ? Invented.AnySteers : Invented.NumbersSteer) ? "values"
                                                                   : "";
}

/// Invented strides and indices make accesses overlap, and an invented grid
/// need not cover an output.
static bool isUsualOnInventedInput(const Finding &Each,
                                   const InventedInput &Invented) {
  const Diagnostic &Text = Each.Message;
  return isOf(Text, Rule::UnwrittenOutput) ||
         (isOf(Text, Rule::DataRace) && Each.IsInGlobalMemory &&
          Invented.MayOverlap.contains(
              {Text.Position.File, Text.Position.Line}));
}

/// Invented buffers are ample, so a kernel that runs past them has been given
/// sizes that do not belong together. And an index from one can lead anywhere.
static void withholdOverruns(const std::vector<Finding *> &Overruns,
                             const InventedInput &Invented) {
  auto LeavesMemory = [](const Finding *Each) {
    return !Each->IsBeforeStart && Each->SizedKind != Object::Local &&
           Each->SizedKind != Object::Shared;
  };
  if (Invented.ContentsSteer || any_of(Overruns, LeavesMemory))
    for (Finding *Each : Overruns)
      Each->IsWithheld = true;
}

void demoteSyntheticFindings(std::vector<Finding> &Found, const KernelRun &Run,
                             const KernelFacts &Kernel, const OptionList &Given,
                             const Module &Reference, LocationTable Locations,
                             const Recheck &CheckAgain) {
  if (!Run.IsSynthetic || Found.empty())
    return;
  auto Invented =
      InventedInput::find(Run, Kernel, Given, Reference, std::move(Locations));
  std::vector<Finding *> Stores, UnsetReads, Overruns;
  for (Finding &Each : Found) {
    bool OnSize = mayRestOnSize(Each, Run, Given, Invented),
         OnContents = mayRestOnContents(Each, Run, Kernel);
    StringRef Basis = basisOf(OnSize, OnContents, Invented);
    if (Basis.empty())
      continue;
    Each.Message.Level = Severity::Warning;
    Each.Message.Message +=
        "; this may rest on " + Basis.str() + " that cuda2ir invented";

    bool OnLaunch =
        OnSize || Invented.Block ||
        (Invented.Grid && (OnContents || (Invented.NumbersSteer &&
                                          isOf(Each.Message, Rule::WarpMask))));
    // Host code that we could not follow most likely fits its launch to the
    // kernel.
    Each.IsWithheld = isUsualOnInventedInput(Each, Invented) ||
                      (OnLaunch && !Kernel.Launches.empty() && Given.empty());
    if (Each.AreBothWrites)
      Stores.push_back(&Each);
    if (isOf(Each.Message, Rule::UninitializedRead) && Invented.Block)
      UnsetReads.push_back(&Each);
    if (isOf(Each.Message, Rule::OutOfBounds) && Given.empty() &&
        (OnSize || Invented.hasShape()))
      Overruns.push_back(&Each);
  }
  withholdOverruns(Overruns, Invented);
  if (!Stores.empty())
    confirmWithDistinctValues(Stores, Run, Invented.Contents, CheckAgain);
  if (!UnsetReads.empty())
    confirmWithLargerBlocks(UnsetReads, Run, CheckAgain);
}

} // namespace cuda2ir::emulator
