#include "Driver/BuildVariants.h"

#include "Driver/ApplyProfile.h"
#include "Support/Forks.h"
#include "Target/Limits.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"

#include <chrono>
#include <cmath>
#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace cuda2ir {

inline auto fieldsOf(BuiltVariant &B) {
  return std::tie(B.Cubin, B.Trouble, B.Resources, B.RegisterCap);
}

Result<Assembly> assembleToRun(const std::string &Ptx,
                               const ProgramSource &Source,
                               const std::string &GpuArchitecture) {
  CUDA2IR_TRY_VALUE(Gpu, parseArchitecture(GpuArchitecture));
  Target For = Source.Code.target();
  if (For.gpu().Number != Gpu.Number)
    For.Real = Gpu;
  CompileOptions Options = Source.Work.Options;
  Options.Relocatable = false;
  return assemble(Ptx, Options, For);
}

std::vector<ArgumentPart> usedPartsOf(const ProgramSource &Source,
                                      const std::string &Symbol) {
  std::vector<ArgumentPart> Parts =
      argumentPartsOf(*Source.Code.unoptimized().getFunction(Symbol));
  if (const Function *Plain = Source.Code.module().getFunction(Symbol))
    erase_if(Parts, [&](const ArgumentPart &Part) {
      return Plain->getArg(Part.Parameter)->use_empty();
    });
  return Parts;
}

KernelTraits traitsOf(const ProgramSource &Source, const std::string &Symbol,
                      const KernelResources &Plain) {
  const Target &For = Source.Code.target();
  KernelTraits Traits{.Parts = usedPartsOf(Source, Symbol),
                      .Architecture = For.gpu().Number,
                      .Registers = Plain.Registers,
                      .SharedBytes = Plain.Shared};
  SetVector<const Function *> Reached;
  if (const Function *Kernel = Source.Code.module().getFunction(Symbol))
    Reached.insert(Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Function *F = Reached[Next];
    for (auto Part = scc_begin(F); !Part.isAtEnd(); ++Part)
      Traits.HasLoops |= Part.hasCycle();
    for (const Instruction &I : instructions(*F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (const Function *Callee = Call->getCalledFunction();
            Callee && !Callee->isDeclaration())
          Reached.insert(Callee);
  }
  Traits.HasCalls = Reached.size() > 1;
  for (const KernelFacts &Kernel : gatherFacts(Source.Code.unoptimized()))
    if (Kernel.Signature.Symbol == Symbol) {
      Traits.MaySpillToShared = !Kernel.UsesDynamicShared &&
                                canSpillToShared(Source.Work.Options, For);
      Traits.LargestBlock = std::min(
          limitsOf(Traits.Architecture).threadsForRegisters(Plain.Registers),
          Kernel.RequiredBlock
              ? productOf(*Kernel.RequiredBlock)
              : Kernel.MaxThreads.value_or(Limits::ThreadsPerBlock));
    }
  return Traits;
}

std::string_view machineCodeOf(std::string_view Cubin,
                               const std::string &Symbol) {
  auto File = expectedToOptional(
      object::ObjectFile::createObjectFile(MemoryBufferRef(Cubin, "cubin")));
  if (File)
    for (object::SectionRef Section : (*File)->sections())
      if (expectedToOptional(Section.getName()) == ".text." + Symbol)
        return expectedToOptional(Section.getContents()).value_or(Cubin);
  return Cubin;
}

static Result<BuiltVariant> build(const VariantOrder &Order, Variant How,
                                  const std::string &GpuArchitecture) {
  CUDA2IR_TRY_VALUE(Ptx, Order.Source->Code.emitVariant(
                             {Order.Symbol, How, Order.Traits->Parts}));
  CUDA2IR_TRY_VALUE(Made, assembleToRun(Ptx, *Order.Source, GpuArchitecture));
  const KernelResources &Resources = Made.Resources[Order.Symbol];
  unsigned Most = Order.Traits->mostRegisters();
  if (Resources.Registers <= Most)
    return BuiltVariant{std::move(Made.Cubin), "", Resources, How.Registers};
  if (How.Registers)
    return unavailable("it needs too many registers");
  How.Registers = Most;
  return build(Order, How, GpuArchitecture);
}

std::vector<BuiltVariant>
buildVariants(const std::vector<VariantOrder> &Orders,
              const std::string &GpuArchitecture, unsigned Workers,
              double Seconds, const std::function<void(size_t)> &OnBuilt) {
  using Clock = std::chrono::steady_clock;
  auto Left = [Deadline =
                   Clock::now() + std::chrono::duration<double>(Seconds)] {
    return std::chrono::duration<double>(Deadline - Clock::now()).count();
  };
  auto Build = [&](size_t I) {
    if (Left() <= 0)
      return toRecord(BuiltVariant{.Trouble = OutOfTime});
    // SIGTERM also ends ptxas, and removes its files.
    std::signal(SIGALRM, [](int) { std::raise(SIGTERM); });
    ::alarm(std::max(1.0, std::ceil(Left())));
    Result<BuiltVariant> Made =
        build(Orders[I], Orders[I].How, GpuArchitecture);
    ::alarm(0);
    return toRecord(Made ? *Made
                         : BuiltVariant{.Trouble = Made.failure().Message});
  };
  std::vector<BuiltVariant> All;
  forkEach(Orders.size(), Workers, Build, [&](size_t I, Forked Done) {
    if (Done.Reply)
      All.push_back(std::move(fromRecords<BuiltVariant>(*Done.Reply)[0]));
    else
      All.push_back(
          {.Trouble = Left() <= 0 ? OutOfTime : Done.Reply.failure().Message});
    OnBuilt(I + 1);
  });
  return All;
}

} // namespace cuda2ir
