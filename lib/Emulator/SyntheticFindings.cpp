// A finding may be the fault of a size or value that we made up for the run,
// and not of the kernel. Such a finding is only a warning.

#include "Emulator/SyntheticFindings.h"

#include "Emulator/Execution/Scheduler.h"
#include "Emulator/Instrument/Prepare.h"
#include "Target/Limits.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Whether a float that the kernel loads could become an index.
static bool convertsFloats(const Module &M) {
  return any_of(M, [](const Function &F) {
    return any_of(instructions(F), IsaPred<FPToSIInst, FPToUIInst>);
  });
}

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

void demoteSyntheticFindings(std::vector<Finding> &Found, const KernelRun &Run,
                             const KernelFacts &Kernel, const OptionList &Given,
                             const Module &Reference, LocationTable Locations,
                             const Recheck &CheckAgain) {
  if (!Run.IsSynthetic || Found.empty())
    return;
  bool ReadsGrid = any_of(Kernel.Builtins, [](StringRef Name) {
    return Name.starts_with("blockIdx") || Name.starts_with("gridDim");
  });
  auto Prepared = prepareKernel(Reference, Run.Symbol);
  // Any floats suit a kernel that the file launches, if it makes no index of
  // one.
  bool TakesAnyFloats =
      Prepared && !Kernel.Launches.empty() && !convertsFloats(**Prepared);
  std::string Shape;
  bool SharedIsInvented = false;
  std::set<std::string> Names, Variables, Filled;
  std::set<unsigned> Parameters, Numbers, Buffers;
  for (const auto &Setting : Run.Options) {
    const auto &[Option, Value] = Setting;
    StringRef Name = StringRef(Value).split('=').first;
    auto Buffer = std::ranges::find(Run.Buffers, Name, &BufferSpec::Name);
    bool IsBuffer = Option == "--arg" && Buffer != Run.Buffers.end();
    bool IsFromHost = is_contained(Run.FromHost, Setting);
    // The host code tells a buffer's length, but not its contents.
    if (is_contained(Given, Setting) || (IsFromHost && !IsBuffer))
      continue;
    if (Option == "--block" ||
        (Option == "--grid" && (ReadsGrid || Run.Grid != Dim3())))
      Shape += (Shape.empty() ? "a " : " and a ") + Option.substr(2);
    SharedIsInvented |= Option == "--shared-bytes";
    if (Option != "--arg")
      continue;
    if (!IsFromHost)
      Names.insert(Name.str());
    if (IsBuffer)
      Filled.insert(Name.str());
    if (IsBuffer && TakesAnyFloats &&
        all_of(Buffer->Element.Members, [](const ElementMember &Member) {
          return scalarInfo(Member.Type).isFloat();
        }))
      continue;
    for (auto [Index, Parameter] : enumerate(Run.Parameters))
      if (Parameter.Name == Name.substr(0, Name.find_first_of(".["))) {
        Parameters.insert(Index);
        (IsBuffer ? Buffers : Numbers).insert(Index);
      }
    if (IsBuffer && !Buffer->Symbol.empty())
      Variables.insert(Buffer->Symbol);
  }
  auto Reaches = [&](const std::set<unsigned> &From,
                     const std::set<std::string> &AlsoFrom) {
    return !Prepared ||
           reachesAddressOrBranch(*(*Prepared)->getFunction(Run.Symbol), From,
                                  AlsoFrom);
  };
  bool AnyReaches = Reaches(Parameters, Variables),
       NumbersReach = Reaches(Numbers, {});

  std::set<std::pair<std::string, unsigned>> Overlapping;
  if (Prepared)
    for (auto *Find : {stridedAccesses, scatteredWrites})
      for (const Instruction *I :
           Find(*(*Prepared)->getFunction(Run.Symbol), Parameters)) {
        const SourcePosition &At = Locations[Locations.add(*I)].Position;
        Overlapping.emplace(At.File, At.Line);
      }

  std::vector<Finding *> Stores, UnsetReads, Overruns;
  bool LeavesMemory = false;
  for (Finding &Each : Found) {
    bool IsSized = Each.SizedKind == Object::DynamicShared
                       ? SharedIsInvented
                       : Each.SizedKind == Object::Buffer &&
                             Names.contains(Each.SizedName);
    if (Each.SizedKind && Each.SizedKind != Object::Buffer &&
        Each.SizedKind != Object::DynamicShared)
      IsSized = hasLooseSize(Run, Given);
    // An odd size may break an alignment that the host code takes for granted.
    if (isOf(Each.Message, Rule::MisalignedAccess))
      IsSized = !Run.Samples.empty() && Given.empty();
    // On the host's own launch, the contents of buffers can explain only where
    // the kernel goes in memory whose extent does not follow from the sizes.
    bool MayRestOnContents =
        Kernel.Launches.empty() || Each.IsInGlobalMemory ||
        isOf(Each.Message, Rule::MisalignedAccess) ||
        (isOf(Each.Message, Rule::OutOfBounds) && !isMeasured(Run, Each));
    bool IsTainted = MayRestOnContents ? AnyReaches : NumbersReach;
    std::string Basis = IsSized          ? "a size"
                        : !Shape.empty() ? Shape
                        : IsTainted      ? "values"
                                         : "";
    if (Basis.empty())
      continue;
    // Accesses overlap if an invented stride is too short or invented indices
    // repeat. And an invented grid need not cover an output.
    const Diagnostic &Text = Each.Message;
    Each.IsWithheld =
        isOf(Each.Message, Rule::DataRace)
            ? Each.IsInGlobalMemory &&
                  Overlapping.contains({Text.Position.File, Text.Position.Line})
            : isOf(Each.Message, Rule::UnwrittenOutput);
    // Host code that we could not follow most likely fits its launch to the
    // kernel.
    Each.IsWithheld |=
        !Kernel.Launches.empty() && Given.empty() &&
        (IsSized || Shape.find("block") != Shape.npos ||
         (!Shape.empty() &&
          (MayRestOnContents ||
           (NumbersReach && isOf(Each.Message, Rule::WarpMask)))));
    if (Each.AreBothWrites)
      Stores.push_back(&Each);
    if (isOf(Each.Message, Rule::UninitializedRead) &&
        Shape.find("block") != Shape.npos)
      UnsetReads.push_back(&Each);
    if (isOf(Each.Message, Rule::OutOfBounds) && Given.empty() &&
        (IsSized || !Shape.empty())) {
      Overruns.push_back(&Each);
      LeavesMemory |= !Each.IsBeforeStart && Each.SizedKind != Object::Local &&
                      Each.SizedKind != Object::Shared;
    }
    Each.Message.Level = Severity::Warning;
    Each.Message.Message +=
        "; this may rest on " + Basis + " that cuda2ir invented";
  }
  // Invented buffers are ample, so a kernel that runs past them has been given
  // sizes that do not belong together. And an index from one can lead anywhere.
  LeavesMemory |= !Overruns.empty() && Reaches(Buffers, Variables);
  for (Finding *Each : Overruns)
    Each->IsWithheld |= LeavesMemory;
  if (!Stores.empty())
    confirmWithDistinctValues(Stores, Run, Filled, CheckAgain);
  if (!UnsetReads.empty())
    confirmWithLargerBlocks(UnsetReads, Run, CheckAgain);
}

} // namespace cuda2ir::emulator
