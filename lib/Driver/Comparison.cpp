#include "Driver/Comparison.h"

#include "Validate/Layout.h"
#include "Validate/Plan.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

IgnoredBuffers::IgnoredBuffers(const ValidateRequest &Request, Module &Ours)
    : Request(Request) {
  for (GlobalVariable &Global : Ours.globals())
    if (is_contained(Request.Ignored, demangle(Global.getName())))
      Global.setExternallyInitialized(true);
  for (const ModuleVariable &Variable : gatherVariables(Ours)) {
    Result<ElementLayout> Element = elementLayoutOf(Variable.Element);
    if (!Element || !is_contained(Request.Ignored, Variable.Name))
      continue;
    Variables.push_back({Variable.Name,
                         *Element,
                         Variable.Count,
                         {FillRecipe::Zeros},
                         Variable.Symbol});
    Variables.back().IsOnlyOurs = true;
  }
}

void IgnoredBuffers::takeFrom(std::vector<ModuleVariable> &Shared) {
  for (BufferSpec &Buffer : Variables) {
    auto Found = std::ranges::find(Shared, Buffer.Name, &ModuleVariable::Name);
    if (Found == Shared.end())
      continue;
    Buffer.IsOnlyOurs = false;
    if (Request.LaunchFile.empty() &&
        !std::ranges::count(Request.Run.Arguments, Buffer.Name, ownerOf) &&
        !std::ranges::count(Request.Run.Expectations, Buffer.Name, ownerOf))
      Shared.erase(Found);
  }
}

void IgnoredBuffers::apply(KernelRun &Run, std::set<std::string> &Used) const {
  for (const BufferSpec &Buffer : Variables)
    if (!std::ranges::count(Run.Buffers, Buffer.Name, &BufferSpec::Name))
      Run.Buffers.push_back(Buffer);
  for (BufferSpec &Buffer : Run.Buffers)
    if (is_contained(Request.Ignored, Buffer.Name)) {
      Buffer.IsIgnored = true;
      Used.insert(Buffer.Name);
    }
  for (KernelRun &Other : Run.Alternatives)
    apply(Other, Used);
}

/// Names and qualifiers may differ.
static bool takeSameArguments(const KernelSignature &A,
                              const KernelSignature &B) {
  auto Left = slotsOf(A), Right = slotsOf(B);
  auto Key = [](const ArgumentSlot &Slot) {
    return std::tie(Slot.Parameter, Slot.Offset, Slot.Type->Kind,
                    Slot.Type->Size, Slot.Pointee);
  };
  return Left && Right && std::ranges::equal(*Left, *Right, {}, Key, Key);
}

Result<const KernelFacts *>
findReferenceKernel(const ValidateRequest &Request, const KernelFacts &Kernel,
                    const std::vector<KernelFacts> &Candidates) {
  const KernelSignature &Ours = Kernel.Signature;
  const std::string &Name =
      Request.ReferenceKernel.empty() ? Ours.Name : Request.ReferenceKernel;
  if (Request.ReferenceFile.empty() && selects(Name, Ours))
    return nullptr;
  const KernelFacts *Found = nullptr;
  for (const KernelFacts &Other : Candidates) {
    if (!selects(Name, Other.Signature) ||
        !takeSameArguments(Ours, Other.Signature))
      continue;
    if (Found)
      return usageError("the reference kernel could be '" +
                        Found->Signature.Name + "' or '" +
                        Other.Signature.Name + "'; name one");
    Found = &Other;
  }
  return Found;
}

/// Run's scalars under the reference's names, since its launch may follow from
/// them. Its buffers do not matter for that.
static std::vector<std::string> argumentsFor(const KernelSignature &Reference,
                                             const KernelRun &Run) {
  std::vector<std::string> Arguments;
  auto Slots = slotsOf(Reference);
  for (const ArgumentSlot &Slot : *Slots) {
    std::string Value = "[1]";
    if (Slot.Type->Kind != ValueType::Pointer)
      Value = formatScalar(
          scalarTypeOf(*Slot.Type).value_or(ScalarType::U64),
          loadBits(&Run.Parameters[Slot.Parameter].Bytes[Slot.Offset],
                   Slot.Type->Size));
    Arguments.push_back(Slot.Name + "=" + Value);
  }
  return Arguments;
}

Status launchReferenceKernel(const ValidateRequest &Request,
                             const KernelFacts &Reference, KernelRun &Run) {
  if (!Run.SkipReason.empty())
    return success();
  RunRequest Wanted = Request.ReferenceLaunch;
  auto FillFrom = [&](const RunRequest &Other) {
    for (auto Part :
         {&RunRequest::Grid, &RunRequest::Block, &RunRequest::SharedBytes})
      if ((Wanted.*Part).empty())
        Wanted.*Part = Other.*Part;
  };
  auto Spell = [](Dim3 D) {
    return std::to_string(D.X) + "," + std::to_string(D.Y) + "," +
           std::to_string(D.Z);
  };
  FillFrom(Request.Run);
  Wanted.Arguments = argumentsFor(Reference.Signature, Run);
  Diagnostics Notes;
  if (auto Known = makeKernelRuns(Reference, Wanted, Notes)) {
    Run.ReferenceLaunch = Known->front().geometry();
  } else {
    FillFrom(
        {Spell(Run.Grid), Spell(Run.Block), std::to_string(Run.SharedBytes)});
    CUDA2IR_TRY_VALUE(Made, makeKernelRun(Reference.Signature, Wanted));
    Run.ReferenceLaunch = Made.geometry();
  }
  // Two correct kernels need not agree on sizes that neither was written for.
  erase_if(Run.Alternatives, [&](const KernelRun &Other) {
    return Other.IsProbe || Other.Parameters != Run.Parameters ||
           Other.geometry() != Run.geometry();
  });
  for (KernelRun &Other : Run.Alternatives)
    Other.ReferenceLaunch = Run.ReferenceLaunch;
  return success();
}

} // namespace cuda2ir
