// `validate --program`. nvcc is not run: the reference is the code in the
// user's program.

#include "Driver/Program.h"

#include "Driver/ApplyProfile.h"
#include "Kernel/DriverFunctions.h"
#include "Ptx/Effects.h"
#include "Support/InputFiles.h"
#include "Validate/Layout.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <cmath>
#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

/// Whether the host or a kernel can change the variable.
bool isState(const GlobalVariable &Variable) {
  constexpr unsigned Global = 1, Constant = 4;
  unsigned Space = Variable.getAddressSpace();
  return (Space == Global || Space == Constant) &&
         (!Variable.isConstant() || Variable.isExternallyInitialized()) &&
         !Variable.getName().starts_with("llvm.");
}

/// IR tells floating-point types and the sizes of integers, which is enough to
/// compare arrays of either.
ElementLayout layoutOf(const Type *Of) {
  while (Of->isArrayTy())
    Of = Of->getArrayElementType();
  std::string Bits = std::to_string(Of->getScalarSizeInBits());
  std::optional<ScalarType> Scalar;
  if (Of->isFloatTy() || Of->isDoubleTy() || Of->isIntegerTy())
    Scalar = scalarTypeNamed((Of->isIntegerTy() ? "i" : "f") + Bits);
  if (!Scalar)
    return {};
  return {scalarInfo(*Scalar).Size, {{"", 0, *Scalar, 1}}};
}

bool holdsPointer(const Type *Of) {
  return Of->isPointerTy() || any_of(Of->subtypes(), holdsPointer);
}

bool mayHoldPointer(const ValueType &Type) {
  return Type.Kind == ValueType::Pointer || Type.Kind == ValueType::Opaque ||
         any_of(Type.Fields, [](const Field &Member) {
           return mayHoldPointer(Member.Type);
         });
}

/// Notes the effects that restoring memory would not undo.
void noteCallEffects(const CallBase &Call, ProgramKernel &Kernel) {
  if (Call.isIndirectCall()) {
    Kernel.SkipReason =
        "it calls through pointers, which may lead to the program's own code";
    return;
  }
  std::vector<ptx::Statement> Ptx;
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    Ptx = ptx::parse(Asm->getAsmString(), ptx::Syntax::Template);
  StringRef Name = Call.getCalledOperand()->getName();
  const Function *Callee = Call.getCalledFunction();
  if (Name == driver_functions::Printf)
    Kernel.SkipReason = "it calls printf, and a replay would print again";
  else if (Name == driver_functions::Malloc || Name == driver_functions::Free)
    Kernel.SkipReason = "it uses the device's heap, which is not tracked";
  else if (Name.starts_with("llvm.nvvm.sust") ||
           effectsOf(Ptx) & ptx::WritesSurface)
    Kernel.SkipReason = "it writes to a surface, which is not tracked";
  else if (Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
           Name != driver_functions::AssertFail)
    Kernel.SkipReason = "it calls '" + Name.str() + "', which its file lacks";
  Kernel.UsesAtomics |= Name.starts_with("llvm.nvvm.atomic");
  // `red.` also matches `ld.shared.u32`. Narrowing it would change verdicts.
  for (const ptx::Statement &S : Ptx)
    Kernel.UsesAtomics |=
        effectsOf(S) & ptx::Atomic || StringRef(S.Name).contains("red.");
}

/// Notes the effects of everything that the kernel reaches, and returns the
/// variables that it reaches.
std::vector<std::string> noteEffects(const Module &M, ProgramKernel &Kernel) {
  std::vector<std::string> Variables;
  SetVector<const Constant *> Reached;
  auto Follow = [&](const User &From) {
    for (const Value *Operand : From.operand_values())
      if (const auto *Next = dyn_cast_or_null<Constant>(Operand))
        Reached.insert(Next);
  };
  if (const Function *Entry = M.getFunction(Kernel.Symbol))
    Reached.insert(Entry);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Constant *Item = Reached[Next];
    Follow(*Item);
    if (const auto *V = dyn_cast<GlobalVariable>(Item); V && isState(*V)) {
      Variables.push_back(V->getName().str());
      Kernel.FollowsPointers |= holdsPointer(V->getValueType());
    }
    if (const auto *F = dyn_cast<Function>(Item))
      for (const Instruction &I : instructions(*F)) {
        Follow(I);
        Kernel.UsesAtomics |= isa<AtomicRMWInst, AtomicCmpXchgInst>(I);
        Kernel.FollowsPointers |= isa<IntToPtrInst>(I);
        if (const auto *Call = dyn_cast<CallBase>(&I))
          noteCallEffects(*Call, Kernel);
      }
  }
  return Variables;
}

ProgramKernel describe(const KernelSignature &Signature) {
  ProgramKernel Kernel{Signature.Name, Signature.Symbol};
  for (const Field &Parameter : Signature.Parameters) {
    Kernel.Parameters.push_back({Parameter.Type.Size});
    Result<std::vector<TypeLeaf>> Leaves = leavesOf(Parameter.Type);
    if (!Leaves) {
      Kernel.SkipReason =
          "'" + Parameter.Name + "' " + Leaves.failure().Message;
      continue;
    }
    for (const TypeLeaf &Leaf : *Leaves) {
      if (Leaf.Type->Kind != ValueType::Pointer)
        continue;
      const ValueType &Pointee = Leaf.Type->Fields.front().Type;
      Kernel.FollowsPointers |= mayHoldPointer(Pointee);
      Result<ElementLayout> Layout = elementLayoutOf(Pointee);
      bool Typed = Layout && Pointee.Kind != ValueType::Opaque;
      for (uint64_t I = 0; I < Leaf.Count; ++I)
        Kernel.Parameters.back().Pointers.push_back(
            {Parameter.Name + Leaf.Path +
                 (Leaf.IsArray ? "[" + std::to_string(I) + "]" : ""),
             Leaf.Offset + 8 * I, Typed ? *Layout : ElementLayout{}});
    }
  }
  return Kernel;
}

void addVariables(const Module &M, ProgramModule &Unit) {
  for (const GlobalVariable &Variable : M.globals())
    if (std::string Symbol = Variable.getName().str();
        isState(Variable) &&
        !std::ranges::count(Unit.Variables, Symbol, &ProgramVariable::Symbol))
      Unit.Variables.push_back({Symbol, layoutOf(Variable.getValueType())});
}

/// The source is translated even if IR stands in for it, since only the source
/// tells what the program's own kernel may do.
Result<ProgramModule> makeModule(const Job &Work, const std::string &Ir,
                                 Diagnostics &Messages,
                                 ProgramSources *ForTuning) {
  Job Whole = Work;
  Whole.Options.Kernels.clear();
  CUDA2IR_TRY_VALUE(Source, Translation::create(Whole, Messages, ForTuning));
  ProgramModule Unit{Work.Input};
  addVariables(Source.module(), Unit);
  for (const KernelSignature &Signature : Source.kernels())
    if (isSelected(Signature, Work.Options)) {
      ProgramKernel &Kernel = Unit.Kernels.emplace_back(describe(Signature));
      Kernel.Variables = noteEffects(Source.module(), Kernel);
    }
  if (Unit.Kernels.empty())
    return Unit;
  std::optional<Translation> Edited;
  if (!Ir.empty()) {
    Whole.Input = std::filesystem::absolute(Ir).string();
    Whole.Options.OptLevel = Work.Options.OptLevel.value_or(0);
    CUDA2IR_TRY_VALUE(Read, Translation::create(Whole, Messages));
    Edited.emplace(std::move(Read));
    addVariables(Edited->module(), Unit);
    for (ProgramKernel &Kernel : Unit.Kernels) {
      Kernel.Variables = noteEffects(Edited->module(), Kernel);
      if (!Edited->module().getFunction(Kernel.Symbol))
        Kernel.SkipReason = "'" + Ir + "' does not define it";
    }
  }
  CUDA2IR_TRY_VALUE(
      Ptx, (Edited ? *Edited : Source).emit(OutputKind::Ptx, Messages));
  Unit.Ptx = std::move(Ptx);
  if (ForTuning)
    ForTuning->Modules.push_back({Whole, std::move(Source)});
  return Unit;
}

/// A launch identifies its kernel only by name, so keep one kernel of each
/// name. Template instances are the same in every file; other namesakes are
/// skipped.
void resolveNamesakes(ProgramJob &Made) {
  std::map<std::string, ProgramKernel *> First;
  for (ProgramModule &Unit : Made.Modules) {
    erase_if(Unit.Kernels, [&](const ProgramKernel &Kernel) {
      auto It = First.find(comparableName(Kernel.Symbol));
      if (It != First.end() && !Kernel.Name.ends_with('>'))
        It->second->SkipReason =
            "'" + Unit.Source + "' has a kernel of the same name";
      return It != First.end();
    });
    for (ProgramKernel &Kernel : Unit.Kernels)
      First[comparableName(Kernel.Symbol)] = &Kernel;
  }
}

Status parseTolerance(StringRef Option, StringRef Text,
                      std::optional<double> &Into) {
  if (Text.empty())
    return success();
  double Value = 0;
  if (Text.getAsDouble(Value) || !std::isfinite(Value) || Value < 0)
    return usageError(Option.str() + " needs a number that is not negative");
  Into = Value;
  return success();
}

} // namespace

Result<ProgramJob> makeProgramJob(const ValidateRequest &Request,
                                  CompileOptions Options, Diagnostics &Messages,
                                  FailedFiles &Failed,
                                  ProgramSources *ForTuning) {
  ProgramJob Made{"cuda2ir " CUDA2IR_VERSION};
  CUDA2IR_TRY(parseTolerance("--rtol", Request.Run.RelativeTolerance,
                             Made.Tolerance.Relative));
  CUDA2IR_TRY(parseTolerance("--atol", Request.Run.AbsoluteTolerance,
                             Made.Tolerance.Absolute));
  GpuInfo Gpu;
  Status HasGpu = targetThisGpu(Request, Options, &Gpu);
  CUDA2IR_TRY_VALUE(Jobs, selectJobs(Request.From, Options));
  if (Jobs.size() != 1 && !Request.Ir.empty())
    return usageError("--ir stands in for one file, which must be named");
  std::set<std::string> Inputs;
  for (const Job &Work : Jobs)
    if (!Inputs.insert(Work.Options.WorkingDirectory + "/" + Work.Input).second)
      return usageError("'" + Work.Input +
                        "' would be translated more than once; --program "
                        "takes one architecture, so choose it with -arch");
  for (Job &Work : Jobs) {
    Work.GpuName = Gpu.Name;
    if (ForTuning && !takesVariants(Work.Options))
      return usageError("tuning a program needs -O3, and neither -G nor "
                        "--passes");
  }
  CUDA2IR_TRY(HasGpu);
  if (ForTuning) {
    ForTuning->GpuName = Gpu.Name;
    ForTuning->GpuArchitecture = Gpu.Architecture;
  }
  for (auto [Index, Work] : enumerate(Jobs)) {
    Request.Settings.OnRun(Index, Jobs.size(), Work.Input);
    Diagnostics Own; // An earlier file's errors must not fail this one.
    Result<ProgramModule> Unit = makeModule(Work, Request.Ir, Own, ForTuning);
    append_range(Messages, Own);
    if (!Unit)
      CUDA2IR_TRY(Failed.add(Work.Input, Unit.failure()));
    else if (!Unit->Kernels.empty())
      Made.Modules.push_back(std::move(*Unit));
  }
  if (Made.Modules.empty())
    return Failed.explainNoKernels();
  resolveNamesakes(Made);
  return Made;
}

Result<RunOutcome<ProgramReport>>
validateProgram(const ValidateRequest &Request, ProgramOptions Program,
                const CompileOptions &Options) {
  if (Request.RunsHere || !Program.Command.empty())
    CUDA2IR_TRY(splitCommand(Program.Command));
  Diagnostics Messages;
  FailedFiles Failed(Request.RunsHere);
  Result<ProgramJob> Made = makeProgramJob(Request, Options, Messages, Failed);
  Request.OnTranslated(Messages);
  CUDA2IR_TRY(Made);
  CUDA2IR_TRY(refuseOverwriting(Options.Output));
  if (!Request.RunsHere) {
    CUDA2IR_TRY(writeProgramJob(*Made, Request.BundleFolder));
    return RunOutcome<ProgramReport>();
  }
  Program.TimeoutSeconds = Request.Settings.TimeoutSeconds;
  CUDA2IR_TRY_VALUE(Report, validateInProgram(*Made, Program));
  ExitStatus Whole = Failed.conclude(Report.Validation);
  return RunOutcome<ProgramReport>{std::move(Report), Whole};
}

} // namespace cuda2ir
