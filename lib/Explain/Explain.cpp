// PTX and cubins keep one line for an instruction, and forget its inlining. So
// each distinct debug location of the IR is numbered as an origin, and that
// number then travels through the back end and ptxas in place of the line.

#include "Explain/Explain.h"

#include "Backend/Ptxas.h"
#include "Emulator/Instrument/LocationTable.h"
#include "Explain/Cubin.h"
#include "Kernel/DriverFunctions.h"
#include "Kernel/Metadata.h"
#include "Passes/Passes.h"
#include "Ptx/Parser.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Origins become lines from here on, above the real lines of functions' heads.
constexpr uint32_t FirstLine = 1'000'000;

uint32_t originOfLine(uint32_t Line) {
  return Line < FirstLine ? 0 : Line - FirstLine;
}

bool isNarrowing(const Instruction &I) {
  return isa<FPTruncInst>(I) && I.getOperand(0)->getType()->isDoubleTy() &&
         I.getType()->isFloatTy();
}

/// Whether the user can do nothing about this access to local memory.
bool isUnavoidable(const Instruction &I) {
  const Value *Pointer = getLoadStorePointerOperand(&I);
  const auto *Slot =
      Pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(Pointer)) : nullptr;
  return Slot && (Slot->hasMetadata(RarelyUsedMetadata) ||
                  any_of(Slot->users(), [](const User *U) {
                    return isa<CallBase>(U) &&
                           cast<CallBase>(U)->getCalledOperand()->getName() ==
                               driver_functions::Printf;
                  }));
}

/// What is known of the instructions that have one origin in one function.
struct OriginFacts {
  bool Widens = false, Narrows = false, HasDoubleConstant = false;
  bool IsLocalInPtx = false, IsUnavoidable = false;
  unsigned LocalInstructions = 0; ///< In the cubin.
};

class Explainer {
public:
  Explainer(Module &M, const std::vector<std::string> &LibraryFolders)
      : M(M), Locations(LibraryFolders) {
    Made.Code.Origins.emplace_back();
  }

  void listIr();
  void listPtx(const std::string &Text);
  void addCubin(const Assembly &Assembled, const Target &For, bool WithSass);
  Explanation finish();

private:
  uint32_t originOf(const Instruction &I);
  void listFunction(const Function &F, ModuleSlotTracker &Slots);
  KernelCosts costsOf(const std::string &Kernel);

  Module &M;
  emulator::LocationTable Locations;
  Explanation Made;
  DenseMap<const DILocation *, uint32_t> Numbers;
  DenseMap<const Instruction *, uint32_t> Origins;
  std::map<std::string, std::map<uint32_t, OriginFacts>> Facts;
  std::vector<std::string> Kernels;
};

uint32_t Explainer::originOf(const Instruction &I) {
  auto [Entry, IsNew] = Numbers.try_emplace(I.getDebugLoc().get(), 0);
  if (!IsNew)
    return Entry->second;
  std::vector<SourceLine> Chain;
  for (const SourcePosition &Each : Locations.usersLines(I))
    Chain.push_back({Each.File, Each.Line});
  if (Chain.empty())
    return 0;
  Made.Code.Origins.push_back(std::move(Chain));
  return Entry->second = Made.Code.Origins.size() - 1;
}

void Explainer::listFunction(const Function &F, ModuleSlotTracker &Slots) {
  ListedFunction &Listed = Made.Code.Functions[F.getName().str()];
  auto Add = [&](uint32_t Origin, auto Print) {
    std::string Text;
    raw_string_ostream Out(Text);
    Print(Out);
    for (StringRef Line : split(Text, '\n'))
      Listed.Ir.push_back({Line.str(), Origin});
  };
  Slots.incorporateFunction(F);
  Add(0, [&](raw_ostream &Out) {
    Out << "define " << (isKernel(F) ? "ptx_kernel " : "");
    F.getReturnType()->print(Out, false, /*NoDetails=*/true);
    Out << " @" << F.getName() << "(";
    interleaveComma(F.args(), Out, [&](const Argument &Each) {
      Each.printAsOperand(Out, true, Slots);
    });
    Out << ") {";
  });
  SetVector<const Function *> Callees;
  for (const BasicBlock &Block : F) {
    Listed.Ir.push_back(
        {(Block.hasName() ? Block.getName().str()
                          : std::to_string(Slots.getLocalSlot(&Block))) +
         ":"});
    for (const Instruction &I : Block) {
      Add(Origins[&I], [&](raw_ostream &Out) { I.print(Out, Slots); });
      OriginFacts &Own = Facts[F.getName().str()][Origins[&I]];
      Own.Widens |= isa<FPExtInst>(I) && I.getType()->isDoubleTy();
      Own.Narrows |= isNarrowing(I);
      Own.IsUnavoidable |= isUnavoidable(I);
      for (const Value *Operand : I.operands()) {
        Own.HasDoubleConstant |=
            isa<ConstantFP>(Operand) && Operand->getType()->isDoubleTy();
        if (const auto *Callee = dyn_cast<Function>(Operand);
            Callee && !Callee->isDeclaration() && Callees.insert(Callee))
          Listed.Callees.push_back(Callee->getName().str());
      }
    }
  }
  Listed.Ir.push_back({"}"});
}

void Explainer::listIr() {
  if (any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
        return Unit->getEmissionKind() == DICompileUnit::FullDebug;
      }))
    stripNonLineTableDebugInfo(M);
  // The IR is shown without its `!dbg`.
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      Origins[&I] = originOf(I);
      I.setDebugLoc({});
    }
  ModuleSlotTracker Slots(&M);
  for (const Function &F : M) {
    if (!F.isDeclaration())
      listFunction(F, Slots);
    if (isKernel(F))
      Kernels.push_back(F.getName().str());
  }
  for (const GlobalValue &Global : M.global_values())
    if (Global.getName().starts_with("_Z"))
      Made.Code.Demangled[Global.getName().str()] = demangle(Global.getName());
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (DISubprogram *Scope = F.getSubprogram())
        I.setDebugLoc(
            DILocation::get(M.getContext(), FirstLine + Origins[&I], 0, Scope));
}

void Explainer::listPtx(const std::string &Text) {
  std::vector<ptx::Statement> Module = ptx::parse(Text, ptx::Syntax::Module);
  for (const ptx::Function &F : ptx::functionsOf(Module)) {
    auto Listed = Made.Code.Functions.find(std::string(F.Name));
    if (F.Body.empty() || Listed == Made.Code.Functions.end())
      continue;
    std::vector<ListedLine> &Lines = Listed->second.Ptx;
    Lines.push_back({(F.IsKernel ? ".entry " : ".func ") + Listed->first});
    uint32_t Origin = 0, Line = 0;
    for (const ptx::Statement &S : F.Body) {
      if (S.Name == ".loc" && to_integer(S.Words[1], Line))
        Origin = originOfLine(Line);
      if (S.Name == ".loc" || S.Name.starts_with("$L__tmp") ||
          S.Name.starts_with("$L__func_"))
        continue;
      SmallVector<StringRef> Words;
      SplitString(S.Text, Words);
      bool IsCode = S.Kind == ptx::Statement::Instruction;
      Lines.push_back(
          {(IsCode || S.Kind == ptx::Statement::Directive ? "  " : "") +
               join(Words, " "),
           IsCode ? Origin : 0});
      if (IsCode && S.has("local") && S.mnemonic() != "cvta")
        Facts[Listed->first][Origin].IsLocalInPtx = true;
    }
  }
}

void Explainer::addCubin(const Assembly &Assembled, const Target &For,
                         bool WithSass) {
  CubinFunctions Functions = readCubin(Assembled.Cubin, For.gpu());
  for (const auto &[Symbol, Used] : Assembled.Resources)
    if (const CubinFunction &Code = Functions[Symbol];
        Used.SpillStores || Used.SpillLoads)
      for (uint64_t Offset : Code.LocalAccesses)
        ++Facts[Symbol][originOfLine(Code.lineAt(Offset))].LocalInstructions;
  if (!WithSass)
    return;
  for (auto &[Symbol, Lines] :
       disassemble(Assembled.Cubin, Functions, For.Kit)) {
    for (ListedLine &Each : Lines)
      Each.Origin = originOfLine(Each.Origin);
    Made.Code.Functions[Symbol].Sass = std::move(Lines);
  }
}

KernelCosts Explainer::costsOf(const std::string &Kernel) {
  SetVector<StringRef> Reached;
  Reached.insert(Kernel);
  std::map<uint32_t, OriginFacts> ByOrigin;
  std::map<SourceLine, OriginFacts> ByLine;
  for (size_t I = 0; I < Reached.size(); ++I) {
    Reached.insert_range(Made.Code.Functions[Reached[I].str()].Callees);
    for (const auto &[Origin, Own] : Facts[Reached[I].str()]) {
      if (!Origin || Origin >= Made.Code.Origins.size())
        continue;
      OriginFacts &Sum = ByOrigin[Origin],
                  &OfLine = ByLine[Made.Code.Origins[Origin].front()];
      Sum.IsLocalInPtx |= Own.IsLocalInPtx;
      Sum.IsUnavoidable |= Own.IsUnavoidable;
      Sum.LocalInstructions += Own.LocalInstructions;
      OfLine.Widens |= Own.Widens;
      OfLine.Narrows |= Own.Narrows;
      OfLine.HasDoubleConstant |= Own.HasDoubleConstant;
    }
  }
  KernelCosts Costs;
  for (const auto &[Line, Own] : ByLine)
    if (Own.Widens && Own.Narrows && Own.HasDoubleConstant)
      Costs.Lines[Line].UsesDouble = true;
  // ptxas makes spills, so they are the local accesses that the PTX lacks.
  for (const auto &[Origin, Own] : ByOrigin) {
    const SourceLine &Line = Made.Code.Origins[Origin].front();
    if (Own.IsLocalInPtx && !Own.IsUnavoidable)
      Costs.Lines[Line].UsesLocalMemory = true;
    else if (Own.LocalInstructions && !Own.IsLocalInPtx)
      Costs.Lines[Line].SpillInstructions += Own.LocalInstructions;
  }
  return Costs;
}

Explanation Explainer::finish() {
  for (const std::string &Kernel : Kernels)
    Made.Costs[Kernel] = costsOf(Kernel);
  return std::move(Made);
}

} // namespace

bool narrowsDoubles(const Module &M) {
  return any_of(M, [](const Function &F) {
    return any_of(instructions(F), isNarrowing);
  });
}

Result<Explanation> explain(Module &M, const CompileOptions &Options,
                            const Target &For,
                            const std::vector<std::string> &LibraryFolders,
                            bool WithSass) {
  Explainer Steps(M, LibraryFolders);
  Steps.listIr();
  Diagnostics Repeated;
  CUDA2IR_TRY_VALUE(Ptx,
                    emitModule(M, OutputKind::Ptx, Options, For, Repeated));
  Steps.listPtx(Ptx);
  if (Result<Assembly> Assembled = assemble(Ptx, Options, For))
    Steps.addCubin(*Assembled, For, WithSass);
  return Steps.finish();
}

} // namespace cuda2ir
