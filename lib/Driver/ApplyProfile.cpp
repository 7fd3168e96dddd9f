#include "Driver/ApplyProfile.h"

#include "Gpu/Runner.h"
#include "Kernel/Metadata.h"
#include "Support/InputFiles.h"
#include "Tune/Profile.h"
#include "Validate/Layout.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

/// A longer array in a struct is data, and would make the test at entry slow.
static constexpr uint64_t MostElements = 8;

static std::optional<ArgumentPart::KindType> kindOf(const ValueType &Type) {
  if (Type.Size > 8)
    return std::nullopt;
  switch (Type.Kind) {
  case ValueType::Signed:
    return ArgumentPart::Signed;
  case ValueType::Bool:
  case ValueType::Unsigned:
    return ArgumentPart::Unsigned;
  case ValueType::Float:
    return Type.Size > 2 ? std::optional(ArgumentPart::Real) : std::nullopt;
  case ValueType::Pointer:
    return ArgumentPart::Pointer;
  default:
    return std::nullopt;
  }
}

static void addParts(const Argument &Parameter, const Field &Source,
                     std::vector<ArgumentPart> &Parts) {
  Result<std::vector<TypeLeaf>> Leaves = leavesOf(Source.Type);
  // A version writes the members that it knows, which these forbid.
  if (!Leaves || (Parameter.hasByValAttr() &&
                  (Parameter.onlyReadsMemory() ||
                   Parameter.hasAttribute("nvvm.grid_constant"))))
    return;
  for (const TypeLeaf &Leaf : *Leaves) {
    std::optional<ArgumentPart::KindType> Kind = kindOf(*Leaf.Type);
    uint64_t Size = Leaf.Type->Size;
    bool Fits = Parameter.hasByValAttr() ? Kind != ArgumentPart::Pointer
                                         : Leaf.Type == &Source.Type;
    if (!Kind || !Fits || Leaf.Count > MostElements)
      continue;
    for (uint64_t I = 0; I < Leaf.Count; ++I) {
      std::string Name = Source.Name + Leaf.Path +
                         (Leaf.IsArray ? "[" + std::to_string(I) + "]" : "");
      // The parameters of a pack share a name, and so may members of bases.
      while (std::ranges::count(Parts, Name, &ArgumentPart::Name))
        Name += '\'';
      Parts.push_back(
          {Name, Parameter.getArgNo(), Leaf.Offset + I * Size, Size, *Kind});
    }
  }
}

std::vector<ArgumentPart> argumentPartsOf(const Function &Kernel) {
  std::vector<ArgumentPart> Parts;
  KernelSignature Signature = readSignature(Kernel);
  for (auto [Parameter, Source] : zip(Kernel.args(), Signature.Parameters))
    addParts(Parameter, Source, Parts);
  return Parts;
}

bool canSpillToShared(const CompileOptions &Options, const Target &For) {
  return For.Ptx >= 90 && !Options.Relocatable && !Options.DeviceDebug;
}

bool takesVariants(const CompileOptions &Options) {
  return Options.optLevel() == 3 && Options.Passes.empty();
}

/// Why the entry does not apply, or nothing if it does.
static std::string objectionTo(const ProfileEntry &Entry, const Function &F,
                               const Job &Work, const Target &For,
                               const std::string &Gpu) {
  if (Entry.Architecture != For.Arch.name())
    return "it was tuned for " + Entry.Architecture + ", and this is " +
           For.Arch.name();
  if (!Gpu.empty() && Entry.Gpu != Gpu)
    return "it was tuned on " + Entry.Gpu + ", and this is " + Gpu;
  if (!takesVariants(Work.Options))
    return "a profile needs -O3 and no --passes";
  if (std::string Code = hashOfKernel(F); Entry.Code != Code)
    return "the kernel has changed since it was tuned (its code is now " +
           Code + ")";
  if (Entry.How.SpillToShared && !canSpillToShared(Work.Options, For))
    return "spilling to shared memory needs PTX 9.0, and neither -rdc nor -G";
  std::vector<ArgumentPart> Parts = argumentPartsOf(F);
  auto Find = [&](const std::string &Name) {
    auto Part = std::ranges::find(Parts, Name, &ArgumentPart::Name);
    return Part == Parts.end() ? nullptr : &*Part;
  };
  for (const LaunchCase &Case : Entry.How.Cases) {
    for (const auto &[Name, Value] : Case.Arguments)
      if (!Find(Name) || !Find(Name)->takes(Value))
        return std::string("the kernel has no ") +
               (std::holds_alternative<double>(Value) ? "floating-point"
                                                      : "integer") +
               " argument '" + Name + "'";
    for (const std::string &Name : Case.Aligned)
      if (!Find(Name) || Find(Name)->Kind != ArgumentPart::Pointer)
        return "the kernel has no pointer argument '" + Name + "'";
  }
  return "";
}

Result<std::vector<KernelVariant>> variantsFor(const Module &M, const Job &Work,
                                               const Target &For,
                                               Diagnostics &Messages) {
  std::vector<KernelVariant> Variants;
  if (Work.Profile.empty())
    return Variants;
  noteInput(Work.Profile);
  CUDA2IR_TRY_VALUE(Entries, readProfile(Work.Profile));
  std::string Gpu = Work.GpuName;
  if (Gpu.empty() && Work.Options.NativeArchitecture)
    if (Result<GpuInfo> Found = queryGpu())
      Gpu = Found->Name;

  for (const Function &F : M) {
    if (!isKernel(F) || F.isDeclaration())
      continue;
    std::optional<Diagnostic> Warning;
    bool IsForOtherJob = false, IsForThisJob = false;
    for (const ProfileEntry &Entry : Entries) {
      if (Entry.Symbol != F.getName())
        continue;
      std::string Why = objectionTo(Entry, F, Work, For, Gpu);
      if (Why.empty()) {
        Variants.push_back({Entry.Symbol, Entry.How, argumentPartsOf(F)});
        Warning.reset();
        break;
      }
      if (IsForThisJob)
        continue;
      IsForThisJob = Entry.Architecture == For.Arch.name();
      IsForOtherJob |= any_of(Work.Options.Architectures, [&](auto Arch) {
        return Arch.name() == Entry.Architecture;
      });
      Warning = {Severity::Warning,
                 {Work.Profile, Entry.Line, 1},
                 "the entry for '" + Entry.Name + "' is ignored: " + Why,
                 StaleProfileRule};
    }
    // A build for several architectures need not have tuned them all.
    if (Warning && (IsForThisJob || !IsForOtherJob))
      Messages.push_back(*Warning);
  }
  return Variants;
}

} // namespace cuda2ir
