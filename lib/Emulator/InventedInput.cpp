#include "Emulator/InventedInput.h"

#include "Emulator/Instrument/Prepare.h"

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

static bool readsGrid(const KernelFacts &Kernel) {
  return any_of(Kernel.Builtins, [](StringRef Name) {
    return Name.starts_with("blockIdx") || Name.starts_with("gridDim");
  });
}

static bool holdsOnlyFloats(const BufferSpec &Buffer) {
  return all_of(Buffer.Element.Members, [](const ElementMember &Member) {
    return scalarInfo(Member.Type).isFloat();
  });
}

InventedInput InventedInput::find(const KernelRun &Run,
                                  const KernelFacts &Kernel,
                                  const OptionList &Given,
                                  const Module &Reference,
                                  LocationTable Locations) {
  auto Prepared = prepareKernel(Reference, Run.Symbol);
  // Any floats suit a kernel that the file launches, if it makes no index of
  // one.
  bool TakesAnyFloats =
      Prepared && !Kernel.Launches.empty() && !convertsFloats(**Prepared);
  InventedInput Found;
  std::set<std::string> Variables;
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
    Found.Grid |=
        Option == "--grid" && (readsGrid(Kernel) || Run.Grid != Dim3());
    Found.Block |= Option == "--block";
    Found.SharedBytes |= Option == "--shared-bytes";
    if (Option != "--arg")
      continue;
    if (!IsFromHost)
      Found.Arguments.insert(Name.str());
    if (IsBuffer)
      Found.Contents.insert(Name.str());
    if (IsBuffer && TakesAnyFloats && holdsOnlyFloats(*Buffer))
      continue;
    for (auto [Index, Parameter] : enumerate(Run.Parameters))
      if (Parameter.Name == Name.substr(0, Name.find_first_of(".["))) {
        Parameters.insert(Index);
        (IsBuffer ? Buffers : Numbers).insert(Index);
      }
    if (IsBuffer && !Buffer->Symbol.empty())
      Variables.insert(Buffer->Symbol);
  }
  if (!Prepared)
    return Found;

  Function &Code = *(*Prepared)->getFunction(Run.Symbol);
  Found.NumbersSteer = reachesAddressOrBranch(Code, Numbers, {});
  Found.ContentsSteer = reachesAddressOrBranch(Code, Buffers, Variables);
  Found.AnySteers = reachesAddressOrBranch(Code, Parameters, Variables);
  for (auto *Find : {stridedAccesses, scatteredWrites})
    for (const Instruction *I : Find(Code, Parameters)) {
      const SourcePosition &At = Locations[Locations.add(*I)].Position;
      Found.MayOverlap.emplace(At.File, At.Line);
    }
  return Found;
}

} // namespace cuda2ir::emulator
