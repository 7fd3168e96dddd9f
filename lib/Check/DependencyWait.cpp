// Before:  float v = in[i]; cudaGridDependencySynchronize();
// After:   cudaGridDependencySynchronize(); float v = in[i];
//
// Up to that call, the previous kernel may still be writing. Loading constant
// data such as weights there is the point of the feature, so an early load is
// reported only with some sign that its buffer is not constant. A kernel that
// is launched early and never waits is reported at that launch.

#include "Check/DependencyWait.h"

#include "Kernel/LaunchRecipe.h"
#include "Ptx/Parser.h"
#include "Report/Rules.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

/// A pointer among the kernel's parameters: its parameter, and its offset
/// there.
using Buffer = std::pair<unsigned, int64_t>;

struct BufferUse {
  const Instruction *EarlyRead = nullptr, *LateRead = nullptr, *Write = nullptr;
};

struct KernelUse {
  const Instruction *Wait = nullptr;
  std::map<Buffer, BufferUse> Buffers;
  /// Whether it reads, after the wait, memory that it did not read before.
  bool WaitsForOther = false;
};

std::vector<ptx::Statement> inlinePtxOf(const CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Asm ? ptx::parse(Asm->getAsmString(), ptx::Syntax::Template)
             : std::vector<ptx::Statement>();
}

bool waits(const Instruction &I, SmallPtrSetImpl<const Function *> &Open) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (Call->getIntrinsicID() == Intrinsic::nvvm_griddepcontrol_wait)
    return true;
  if (const Function *Callee = Call->getCalledFunction())
    return Open.insert(Callee).second &&
           any_of(instructions(Callee),
                  [&](const Instruction &Inner) { return waits(Inner, Open); });
  return any_of(inlinePtxOf(*Call), [](const ptx::Statement &S) {
    return S.mnemonic() == "griddepcontrol" && S.has("wait");
  });
}

std::vector<const Instruction *> waitsOf(const Function &Kernel) {
  std::vector<const Instruction *> Waits;
  SmallPtrSet<const Function *, 8> Open;
  for (const Instruction &I : instructions(Kernel))
    if (waits(I, Open)) {
      Waits.push_back(&I);
      Open.clear();
    }
  return Waits;
}

/// The instructions that some path leads to from a wait; or with Backwards,
/// those from which some path leads to one.
DenseSet<const Instruction *> reach(ArrayRef<const Instruction *> Waits,
                                    bool Backwards) {
  DenseSet<const Instruction *> Seen;
  SmallVector<const Instruction *> Work(Waits);
  auto Visit = [&](const Instruction *I) {
    if (Seen.insert(I).second)
      Work.push_back(I);
  };
  while (!Work.empty()) {
    const Instruction *I = Work.pop_back_val();
    if (const Instruction *Next =
            Backwards ? I->getPrevNode() : I->getNextNode())
      Visit(Next);
    else if (Backwards)
      for (const BasicBlock *Block : predecessors(I->getParent()))
        Visit(&Block->back());
    else
      for (const BasicBlock *Block : successors(I))
        Visit(&Block->front());
  }
  return Seen;
}

std::optional<Buffer> bufferOf(const Value *Object, const DataLayout &Layout) {
  if (const auto *Parameter = dyn_cast<Argument>(Object);
      Parameter && !Parameter->hasByValAttr())
    return Buffer{Parameter->getArgNo(), 0};
  const auto *Load = dyn_cast<LoadInst>(Object);
  if (!Load)
    return std::nullopt;
  int64_t Offset = 0;
  const auto *Record = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(
      Load->getPointerOperand(), Offset, Layout));
  if (!Record || !Record->hasByValAttr())
    return std::nullopt;
  return Buffer{Record->getArgNo(), Offset};
}

/// Calls Visit(Address, Writes) for each address that I accesses. An atomic
/// update counts as a write alone, since it may well be meant to race.
void forEachAccess(const Instruction &I,
                   function_ref<void(const Value *, bool)> Visit) {
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    if (Load->isSimple())
      Visit(Load->getPointerOperand(), false);
  } else if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    Visit(Store->getPointerOperand(), true);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    Visit(I.getOperand(0), true);
  } else if (const auto *Copy = dyn_cast<MemTransferInst>(&I)) {
    Visit(Copy->getRawSource(), false);
    Visit(Copy->getRawDest(), true);
  } else if (const auto *Call = dyn_cast<CallBase>(&I)) {
    // A copy to shared memory reads its only address in global memory.
    bool Reads = Call->getCalledFunction() && Call->onlyReadsMemory();
    for (const ptx::Statement &S : inlinePtxOf(*Call))
      Reads |= (S.mnemonic() == "ld" && !S.has("volatile") &&
                !S.has("acquire") && !S.has("relaxed")) ||
               (S.mnemonic() == "cp" && (S.has("ca") || S.has("cg")));
    for (const Value *Operand : Call->args()) {
      if (const auto *Cast = dyn_cast<PtrToIntInst>(Operand))
        Operand = Cast->getPointerOperand();
      if (Reads && Operand->getType()->isPointerTy())
        Visit(Operand, false);
    }
  }
}

KernelUse useOf(const Function &Kernel) {
  std::vector<const Instruction *> Waits = waitsOf(Kernel);
  DenseSet<const Instruction *> After = reach(Waits, false),
                                Before = reach(Waits, true);
  KernelUse Use{Waits.empty() ? nullptr : Waits.front()};
  for (const Instruction &I : instructions(Kernel)) {
    bool IsLate = After.contains(&I);
    // A tensor copy, or a call, may read what we cannot follow.
    if (const auto *Call = dyn_cast<CallBase>(&I); Call && IsLate)
      Use.WaitsForOther |=
          (!isa<IntrinsicInst>(Call) && !Call->isInlineAsm() &&
           Call->mayReadFromMemory()) ||
          any_of(inlinePtxOf(*Call),
                 [](const ptx::Statement &S) { return S.has("bulk"); });
    forEachAccess(I, [&](const Value *Address, bool Writes) {
      SmallVector<const Value *> Objects;
      getUnderlyingObjects(Address, Objects, nullptr, 0);
      for (const Value *Object : Objects) {
        std::optional<Buffer> Which = bufferOf(Object, Kernel.getDataLayout());
        if (!Which) {
          const auto *Global = dyn_cast<GlobalVariable>(Object);
          Use.WaitsForOther |=
              IsLate && !Writes &&
              (Global
                   ? Global->getAddressSpace() ==
                             NVPTXAS::ADDRESS_SPACE_GLOBAL &&
                         !Global->isConstant()
                   : !isa<Argument, AllocaInst, ConstantPointerNull>(Object));
          continue;
        }
        BufferUse &Of = Use.Buffers[*Which];
        const Instruction *&First = Writes   ? Of.Write
                                    : IsLate ? Of.LateRead
                                             : Of.EarlyRead;
        if (!First &&
            (Writes || IsLate || Waits.empty() || Before.contains(&I)))
          First = &I;
      }
    });
  }
  for (const auto &[Which, Of] : Use.Buffers)
    Use.WaitsForOther |= Of.LateRead && !Of.EarlyRead;
  return Use;
}

/// The pointer's name and type, as far as the signature tells them.
Field describe(Buffer Which, const KernelSignature &Kernel) {
  Field Found = Kernel.Parameters[Which.first];
  for (uint64_t Offset = Which.second; Found.Type.Kind == ValueType::Struct;) {
    auto Member = find_if(Found.Type.Fields, [&](const Field &Each) {
      return Offset - Each.Offset < Each.Type.Size;
    });
    if (Member == Found.Type.Fields.end())
      break;
    Offset -= Member->Offset;
    Found = Field{Found.Name + "." + Member->Name, 0, Member->Type};
  }
  return Found;
}

/// The innermost place of I that is in the kernel's own file.
SourcePosition positionOf(const Instruction &I, const KernelSignature &Kernel) {
  const DISubprogram *Owner = I.getFunction()->getSubprogram();
  for (const DILocation *At = I.getDebugLoc(); At && Owner;
       At = At->getInlinedAt())
    if (At->getLine() && At->getFile() == Owner->getFile())
      return {Kernel.Position.File, At->getLine(), At->getColumn()};
  return Kernel.Position;
}

/// The launch just before one of Reader's, if it writes the same argument.
const LaunchSite *findProducer(const Module &M, const KernelFacts &Reader,
                               unsigned Parameter,
                               const std::vector<KernelFacts> &Kernels) {
  for (const LaunchSite &Site : Reader.Launches) {
    const LaunchSite *Last = nullptr;
    for (const KernelFacts &Kernel : Kernels)
      for (const LaunchSite &Other : Kernel.Launches)
        if (Other.Position.File == Site.Position.File &&
            Other.Position.Line < Site.Position.Line &&
            (!Last || Last->Position.Line < Other.Position.Line))
          Last = &Other;
    // Another launch of the same kernel is more likely an alternative.
    if (!Last || Last->Symbol == Site.Symbol ||
        Parameter >= Site.Arguments.size())
      continue;
    // A helper that forwards a pack writes all of its arguments alike.
    if (std::ranges::count(Site.Arguments, Site.Arguments[Parameter].Text,
                           &LaunchArgument::Text) > 1)
      continue;
    for (const auto &[Which, Of] : useOf(*M.getFunction(Last->Symbol)).Buffers)
      if (Of.Write && Which.first < Last->Arguments.size() &&
          Last->Arguments[Which.first].Text == Site.Arguments[Parameter].Text)
        return Last;
  }
  return nullptr;
}

Diagnostic note(const SourcePosition &At, std::string Text) {
  return {Severity::Note, At, std::move(Text), "", readSourceLine(At)};
}

/// For a kernel that has no wait at all.
Diagnostics checkEarlyLaunch(const Function &F, const KernelFacts &Kernel) {
  auto Early = find_if(Kernel.Launches, [](const LaunchSite &Site) {
    return Site.Recipe && Site.Recipe->MayStartEarly;
  });
  if (Early == Kernel.Launches.end())
    return {};
  for (const auto &[Which, Of] : useOf(F).Buffers) {
    if (!Of.EarlyRead)
      continue;
    Diagnostic Finding = makeFinding(
        Rule::ReadBeforeDependencyWait, Early->Position,
        "this launch lets '" + Kernel.Signature.Name +
            "' start while the previous kernel runs, and it never waits for "
            "that kernel");
    Finding.Notes = {note(positionOf(*Of.EarlyRead, Kernel.Signature),
                          "to fix this, call cudaGridDependencySynchronize() "
                          "before this read of '" +
                              describe(Which, Kernel.Signature).Name + "'")};
    return {Finding};
  }
  return {};
}

Diagnostics checkKernel(const Module &M, const KernelFacts &Kernel,
                        const std::vector<KernelFacts> &Kernels) {
  const KernelSignature &Signature = Kernel.Signature;
  const Function &F = *M.getFunction(Signature.Symbol);
  if (F.arg_size() != Signature.Parameters.size())
    return {};
  if (waitsOf(F).empty())
    return checkEarlyLaunch(F, Kernel);
  KernelUse Use = useOf(F);
  Diagnostics Likely, Possible;
  for (const auto &[Which, Of] : Use.Buffers) {
    if (!Of.EarlyRead)
      continue;
    Field Pointer = describe(Which, Signature);
    bool IsPointer = Pointer.Type.Kind == ValueType::Pointer;
    const LaunchSite *Producer =
        F.getArg(Which.first)->hasByValAttr()
            ? nullptr
            : findProducer(M, Kernel, Which.first, Kernels);
    Diagnostics *Into = &Likely;
    Diagnostic Sign;
    if (Producer)
      Sign = note(Producer->Position, "this launch writes it");
    else if (Of.Write)
      Sign = note(positionOf(*Of.Write, Signature),
                  "it is not constant, as the kernel writes it here");
    else if (Of.LateRead && IsPointer && !Pointer.Type.Fields[0].Type.IsConst)
      Sign = note(positionOf(*Of.LateRead, Signature),
                  "it is not const, and this read of it does wait");
    else if (Use.WaitsForOther)
      continue;
    else {
      Into = &Possible;
      Sign = note(Signature.Position,
                  "the kernel reads no other buffer after it has waited");
    }
    Into->push_back(makeFinding(
        Rule::ReadBeforeDependencyWait, positionOf(*Of.EarlyRead, Signature),
        "'" + Signature.Name + "' reads '" + Pointer.Name +
            "' before it waits for the previous kernel, which may still be "
            "writing it"));
    Into->back().Notes = {Sign,
                          note(positionOf(*Use.Wait, Signature),
                               "to fix this, move the read after this wait")};
  }
  return Likely.empty() ? Possible : Likely;
}

} // namespace

Diagnostics checkDependencyWaits(const Module &M,
                                 const std::vector<KernelFacts> &Kernels,
                                 Architecture Arch) {
  // Older GPUs start no kernel early, so code leaves the wait out for them.
  if (Arch.Number < 90)
    return {};
  Diagnostics Findings;
  for (const KernelFacts &Kernel : Kernels)
    append_range(Findings, checkKernel(M, Kernel, Kernels));
  return Findings;
}

} // namespace cuda2ir
