#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Instrument/ThreadLoop.h"
#include "Emulator/Lowering/Lowering.h"
#include "Kernel/DriverFunctions.h"
#include "Passes/Lowering/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

std::string nameOfUnsupported(const CallBase &Call) {
  std::string Name = demangle(Call.getCalledOperand()->getName());
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
    SmallVector<StringRef> Words;
    SplitString(Asm->getAsmString(), Words);
    Name = "inline PTX `" + join(Words, " ").substr(0, 100) + "`";
  }
  return StringRef(Name).contains("bulk.tensor") ? "tensor maps (" + Name + ")"
                                                 : Name;
}

/// What is built next runs only if the condition holds.
void unlikely(IRBuilder<> &B, Value *Condition) {
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      Condition, B.GetInsertPoint(), false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
}

class ThreadInstrumenter {
public:
  ThreadInstrumenter(Module &M, Instrumentation &With)
      : With(With), B(M.getContext()) {
    for (Function &F : M)
      if (!F.isDeclaration() && F.hasAddressTaken())
        Targets.push_back(&F);
  }
  void run(Function &F);

private:
  /// Nothing if the call is not known, and null if it has no value.
  using Lowered = std::optional<Value *>;
  Lowered lowerRegister(StringRef Name);
  Lowered lowerBarrier(StringRef Name, CallBase &Call);
  Lowered lowerWarp(StringRef Name, CallBase &Call);
  Lowered lowerNvvm(StringRef Name, CallBase &Call);
  Lowered lowerLibrary(StringRef Name, CallBase &Call);
  Lowered lowerRoutine(CallBase &Call);
  void lowerCall(CallBase &Call);
  Value *locationOf(CallBase &Call) {
    return B.getInt32(With.Locations.add(Call, true));
  }
  Value *read(const uint32_t &Register) {
    size_t At = reinterpret_cast<const char *>(&Register) -
                reinterpret_cast<const char *>(&With.Gpu.Threads.Regs);
    bool IsOwn = At == offsetof(Registers, Thread) ||
                 At - offsetof(Registers, ThreadIndex) < sizeof(Dim3);
    return tag(B.CreateLoad(B.getInt32Ty(), hostAddress(B, &Register)),
               IsOwn ? ThreadMetadata : FixedMetadata, At);
  }
  /// For a call whose effect depends on the order of the blocks.
  Value *ordered(Value *Call) {
    With.AreBlocksIndependent = false;
    return Call;
  }
  void fault(const char *What) {
    With.call(B, callFault, {With.keep(B, What)});
  }

  Instrumentation &With;
  IRBuilder<> B;
  SmallVector<Function *> Targets;
  DenseMap<Function *, AllocaInst *> RoutineWords;
};

auto ThreadInstrumenter::lowerRegister(StringRef Name) -> Lowered {
  const Registers &Regs = With.Gpu.Threads.Regs;
  auto [Base, Axis] = Name.split('.');
  if (const Dim3 *Sides = StringSwitch<const Dim3 *>(Base)
                              .Case("tid", &Regs.ThreadIndex)
                              .Case("ctaid", &Regs.BlockIndex)
                              .Case("ntid", &Regs.Block)
                              .Case("nctaid", &Regs.Grid)
                              .Default(nullptr))
    return read(Axis == "x" ? Sides->X : Axis == "y" ? Sides->Y : Sides->Z);
  if (Name == "warpsize")
    return B.getInt32(WarpSize);
  if (Name == "warpid")
    return B.CreateUDiv(read(Regs.Thread), B.getInt32(WarpSize));
  if (Name == "dynamic_smem_size")
    return read(Regs.DynamicShared);
  // `this_grid()` reads these, even if it is only asked for a thread's rank.
  if (Name == "envreg1" || Name == "envreg2")
    return B.getInt32(Name == "envreg1" ? Hi_32(Memory::GridWorkspace)
                                        : Lo_32(Memory::GridWorkspace));
  if (Name == "smid" || Name == "nsmid")
    return B.getInt32(Name == "nsmid");
  if (Name.starts_with("clock") || Name.starts_with("globaltimer"))
    return ordered(With.call(B, callClock));
  if (!Name.starts_with("lane"))
    return std::nullopt;
  Value *Lane = B.CreateAnd(read(Regs.Thread), WarpSize - 1);
  if (Name == "laneid")
    return Lane;
  Value *Own = B.CreateShl(B.getInt32(1), Lane),
        *Below = B.CreateSub(Own, B.getInt32(1));
  Value *Mask = Axis == "eq"                   ? Own
                : Axis == "lt" || Axis == "ge" ? Below
                                               : B.CreateOr(Below, Own);
  return Axis.starts_with("g") ? B.CreateNot(Mask) : Mask;
}

auto ThreadInstrumenter::lowerBarrier(StringRef Name, CallBase &Call)
    -> Lowered {
  bool Reduces = Name.starts_with("red.");
  uint32_t Kind =
      (Name.contains("aligned") ? uint32_t(BarrierKind::Aligned) : 0) |
      (Name.starts_with("arrive") ? uint32_t(BarrierKind::OnlyArrives) : 0);
  uint32_t Location = With.Locations.add(Call, true);
  CallInst *Counts = With.call(
      B, callBarrier,
      {Call.getArgOperand(0),
       Name.ends_with("count") ? Call.getArgOperand(1) : B.getInt32(0),
       Reduces ? Call.getArgOperand(Call.arg_size() - 1) : B.getFalse(),
       B.getInt32(Kind), B.getInt32(Location)});
  if (auto *Id = dyn_cast<ConstantInt>(Call.getArgOperand(0));
      Id && Name.starts_with("sync") && !Name.ends_with("count"))
    tag(Counts, StopMetadata,
        Stop{Location, uint32_t(Id->getZExtValue() % BarrierCount),
             Kind == BarrierKind::Aligned, true}
            .bits());
  if (!Reduces)
    return nullptr;
  if (Name.starts_with("red.and"))
    return B.CreateIsNull(B.CreateLShr(Counts, 32));
  Value *True = B.CreateTrunc(Counts, B.getInt32Ty());
  return Name.starts_with("red.or") ? B.CreateIsNotNull(True) : True;
}

auto ThreadInstrumenter::lowerWarp(StringRef Name, CallBase &Call) -> Lowered {
  using enum WarpOperation;
  std::string Plain = Name.str();
  size_t Suffix = Plain.find(".sync");
  if (Suffix != std::string::npos)
    Plain.erase(Suffix, strlen(".sync"));
  auto Operation = StringSwitch<std::optional<WarpOperation>>(Plain)
                       .Case("bar.warp", Sync)
                       .StartsWith("shfl.idx", ShuffleIndex)
                       .StartsWith("shfl.up", ShuffleUp)
                       .StartsWith("shfl.down", ShuffleDown)
                       .StartsWith("shfl.bfly", ShuffleXor)
                       .Case("vote.ballot", Ballot)
                       .Case("vote.all", All)
                       .Case("vote.any", Any)
                       .Case("vote.uni", Uniform)
                       .StartsWith("match.any", MatchAny)
                       .StartsWith("match.all", MatchAll)
                       .Case("redux.add", Add)
                       .Case("redux.min", Min)
                       .Case("redux.max", Max)
                       .Case("redux.umin", UnsignedMin)
                       .Case("redux.umax", UnsignedMax)
                       .Case("redux.and", And)
                       .Case("redux.or", Or)
                       .Case("redux.xor", Xor)
                       .Default(std::nullopt);
  if (!Operation)
    return std::nullopt;
  // The mask, the value, and for a shuffle the source lane and the clamp.
  SmallVector<Value *> Arguments(Call.args());
  if (Suffix == std::string::npos)
    Arguments.insert(Arguments.begin(),
                     With.call(B, callActiveMask, {locationOf(Call)}));
  if (Name.starts_with("redux"))
    std::swap(Arguments[0], Arguments[1]);
  Arguments.resize(4, B.getInt32(0));
  if (Arguments[1]->getType()->isFloatTy())
    Arguments[1] = B.CreateBitCast(Arguments[1], B.getInt32Ty());
  uint32_t Location = With.Locations.add(Call, true);
  Arguments.insert(Arguments.begin(),
                   {B.getInt32(uint32_t(*Operation)), B.getInt32(Location)});
  With.call(B, callGiveToWarp, Arguments);
  tag(With.call(B, callWaitForWarp), StopMetadata,
      Stop{.Location = Location, .IsWarpOperation = true}.bits());
  Value *Both = With.call(B, callTakeFromWarp);
  auto *Pair = dyn_cast<StructType>(Call.getType());
  Type *T = Pair ? Pair->getElementType(0) : Call.getType();
  if (T->isVoidTy())
    return nullptr;
  Value *Result = B.CreateBitCast(
      B.CreateTrunc(Both, B.getIntNTy(T->getScalarSizeInBits())), T);
  if (!Pair)
    return Result;
  return B.CreateInsertValue(
      B.CreateInsertValue(PoisonValue::get(Pair), Result, 0),
      B.CreateTrunc(B.CreateLShr(Both, 32), B.getInt1Ty()), 1);
}

auto ThreadInstrumenter::lowerNvvm(StringRef Name, CallBase &Call) -> Lowered {
  if (Name.consume_front("read.ptx.sreg."))
    return lowerRegister(Name);
  if (Name.consume_front("barrier.cta."))
    return lowerBarrier(Name, Call);
  if (Name.starts_with("membar.")) {
    With.call(B, EmulatedGpu::acquire, {B.getInt32(Name == "membar.cta")});
    return With.call(B, EmulatedGpu::fence, {B.getInt32(Name == "membar.cta")});
  }
  if (Name == "activemask")
    return With.call(B, callActiveMask, {locationOf(Call)});
  if (Name == "nanosleep" || Name == "exit")
    return With.call(B, Name == "exit" ? callExit : callYield);
  if (Name.starts_with("prefetch") || Name.starts_with("griddepcontrol"))
    return nullptr;
  if (Name.consume_front("isspacep.") && !Name.contains("cluster")) {
    uint32_t Kinds =
        StringSwitch<uint32_t>(Name)
            .Case("shared", 1 << Object::Shared | 1 << Object::DynamicShared)
            .Case("local", 1 << Object::Local)
            .Case("const", 1 << Object::Constant)
            .Default(1 << Object::Buffer | 1 << Object::Variable |
                     1 << Object::Heap);
    Value *Kind = With.call(B, EmulatedGpu::kindOf, {Call.getArgOperand(0)});
    return B.CreateTrunc(B.CreateLShr(B.getInt32(Kinds), B.CreateAnd(Kind, 31)),
                         B.getInt1Ty());
  }
  return lowerWarp(Name, Call);
}

auto ThreadInstrumenter::lowerLibrary(StringRef Name, CallBase &Call)
    -> Lowered {
  auto Takes = [&](unsigned Count) {
    return Call.arg_size() >= Count && all_of(Call.args(), [](Value *V) {
             return V->getType()->isIntOrPtrTy();
           });
  };
  auto First = [&](unsigned Count) {
    return SmallVector<Value *>(Call.arg_begin(), Call.arg_begin() + Count);
  };
  if (Name == driver_functions::Printf && Takes(2))
    return ordered(With.call(B, EmulatedGpu::print, First(2)));
  if (Name == driver_functions::AssertFail && Takes(3))
    return With.call(B, EmulatedGpu::failAssertion, First(3));
  if ((Name == driver_functions::Malloc ||
       Name == "__cuda_syscall_aligned_malloc") &&
      Takes(1))
    return B.CreateIntToPtr(
        ordered(With.call(B, EmulatedGpu::allocate, First(1))), B.getPtrTy());
  if (Name == driver_functions::Free && Takes(1))
    return ordered(With.call(B, EmulatedGpu::release, First(1)));
  if (Name != "llvm.trap" && Name != "llvm.debugtrap")
    return std::nullopt;
  fault("traps");
  return nullptr;
}

auto ThreadInstrumenter::lowerRoutine(CallBase &Call) -> Lowered {
  AllocaInst *&Words = RoutineWords[Call.getFunction()];
  if (!Words)
    Words = createEntryAlloca(*Call.getFunction(),
                              ArrayType::get(B.getInt64Ty(), MaxRoutineWords),
                              "words");
  auto Word = [&](unsigned I) {
    return B.CreateConstGEP1_32(B.getInt64Ty(), Words, I);
  };
  for (auto [I, Operand] : enumerate(drop_begin(Call.args())))
    B.CreateStore(Operand, Word(I));
  With.call(B, routineOf(Call), {locationOf(Call), Words});
  return Call.getType()->isVoidTy() ? nullptr
                                    : B.CreateLoad(Call.getType(), Word(1));
}

void ThreadInstrumenter::lowerCall(CallBase &Call) {
  B.SetInsertPoint(&Call);
  if (Call.hasFnAttr(IndirectAttribute)) {
    Value *IsWild = B.getTrue();
    for (Function *Target : Targets)
      if (Target->arg_size() == Call.arg_size())
        IsWild = B.CreateAnd(IsWild,
                             B.CreateICmpNE(Call.getCalledOperand(), Target));
    unlikely(B, IsWild);
    return fault("calls what is not such a function");
  }
  Function *Callee = Call.getCalledFunction();
  if (Callee ? !Callee->isDeclaration() : !Call.isInlineAsm())
    return;
  StringRef Name = Callee ? Callee->getName() : "";
  bool IsNvvm = Name.consume_front("llvm.nvvm.");
  if (!IsNvvm && Callee && Callee->isIntrinsic() &&
      (Callee->doesNotAccessMemory() || Name == "llvm.prefetch.p0"))
    return;
  Lowered Result = Name == "llvm.fake.use" ||
                           Name.starts_with("llvm.prefetch") ||
                           Name.starts_with("llvm.lifetime")
                       ? Lowered(nullptr)
                   : IsNvvm                          ? lowerNvvm(Name, Call)
                   : Name.starts_with(RoutinePrefix) ? lowerRoutine(Call)
                                                     : lowerLibrary(Name, Call);
  if (!Result)
    With.call(B, EmulatedGpu::giveUp, {With.keep(B, nameOfUnsupported(Call))});
  if (Type *T = Call.getType(); !T->isVoidTy())
    Call.replaceAllUsesWith(!Result            ? Constant::getNullValue(T)
                            : T->isIntegerTy() ? B.CreateZExtOrTrunc(*Result, T)
                                               : *Result);
  Call.eraseFromParent();
}

void countIteration(BasicBlock::iterator At, Instrumentation &With) {
  IRBuilder<> B(At->getParent(), At);
  Value *Budget = hostAddress(B, &With.Gpu.Threads.Regs.Budget);
  Value *Left =
      B.CreateSub(B.CreateLoad(B.getInt32Ty(), Budget), B.getInt32(1));
  B.CreateStore(Left, Budget);
  unlikely(B, B.CreateIsNull(Left));
  With.call(B, callTick);
}

void ThreadInstrumenter::run(Function &F) {
  SmallVector<Instruction *> Work;
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
    else if (isa<CallBase, UnreachableInst, AllocaInst>(I))
      Work.push_back(&I);
  for (AllocaInst *Slot : Slots)
    Slot->moveBefore(F.getEntryBlock().begin());

  for (Instruction *I : Work) {
    B.SetInsertPoint(I);
    if (auto *Call = dyn_cast<CallBase>(I))
      lowerCall(*Call);
    else if (isa<AllocaInst>(I))
      With.call(B, EmulatedGpu::giveUp, {With.keep(B, "alloca")});
    else
      fault("reaches code that the compiler took to be unreachable");
  }
  if (F.use_empty())
    return;
  countIterations(F, With);
  // A function that is called may recurse, so check the stack and the time.
  BasicBlock::iterator First = F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  B.SetInsertPoint(First);
  unlikely(
      B, B.CreateICmpULT(
             B.CreateIntrinsic(Intrinsic::frameaddress, B.getPtrTy(),
                               B.getInt32(0)),
             B.CreateLoad(B.getPtrTy(),
                          hostAddress(B, &With.Gpu.Threads.Regs.StackLimit))));
  With.call(B, EmulatedGpu::giveUp, {With.keep(B, "so deep a recursion")});
  countIteration(First, With);
}

} // namespace

void countIterations(Function &F, Instrumentation &With) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  for (const BasicBlock *Header :
       SetVector<const BasicBlock *>(from_range, make_second_range(BackEdges)))
    countIteration(const_cast<BasicBlock *>(Header)->getFirstInsertionPt(),
                   With);
}

void instrumentThreads(Module &M, Instrumentation &With) {
  ThreadInstrumenter Instrumenter(M, With);
  for (Function &F : M)
    if (!F.isDeclaration())
      Instrumenter.run(F);
}

} // namespace cuda2ir::emulator
