#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Lookups.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Instrument/ThreadLoop.h"
#include "Passes/Lowering/Calls.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir::emulator {
namespace {

/// An access must have the alignment that the IR states, since NVPTX may merge
/// it with its neighbours. No instruction needs more than this.
constexpr Align MaxAlignment = Align::Constant<16>();

Object::KindType kindOf(const GlobalVariable &Global) {
  if (Global.getAddressSpace() == ADDRESS_SPACE_SHARED)
    return Global.isDeclaration() ? Object::DynamicShared : Object::Shared;
  return Global.getAddressSpace() == ADDRESS_SPACE_CONST ? Object::Constant
                                                         : Object::Variable;
}

/// Makes the code ask for the address of a variable that the program holds.
void linkVariable(GlobalVariable &Global, unsigned Index,
                  Instrumentation &With) {
  convertUsersOfConstantsToInstructions(&Global);
  DenseMap<Function *, Value *> Addresses;
  for (Use &U : make_early_inc_range(Global.uses())) {
    Function *F = cast<Instruction>(U.getUser())->getFunction();
    Value *&Address = Addresses[F];
    if (IRBuilder<> B(&F->getEntryBlock().front()); !Address)
      Address = B.CreateIntToPtr(
          loadLink(B, hostAddress(B, &With.Gpu.Links.Variables), Index,
                   B.getInt64Ty()),
          Global.getType());
    U.set(Address);
  }
  Global.eraseFromParent();
}

Status placeVariables(Module &M, Instrumentation &With) {
  unsigned Shared = 0, Others = 0;
  SmallVector<GlobalVariable *> Globals(make_pointer_range(M.globals()));
  for (GlobalVariable *Global : Globals) {
    Variable Made{kindOf(*Global), Global->getName().str(),
                  variableName(Global->getName())};
    if (With.ProgramVariables && With.ProgramVariables->contains(Made.Symbol)) {
      linkVariable(*Global, With.ProgramVariables->at(Made.Symbol), With);
      continue;
    }
    if (Global->isDeclaration() && Made.Kind != Object::DynamicShared)
      return unavailable("uses '" + Made.Name +
                         "', which another file defines");
    // All `extern __shared__` arrays are the first shared object.
    Made.Start =
        Memory::addressOf(Made.Kind, Made.Kind == Object::DynamicShared ? 0
                                     : Made.Kind == Object::Shared ? ++Shared
                                                                   : Others++);
    if (Shared >= Memory::MaxShared)
      return unavailable("has more shared variables than the CPU device holds");
    Made.Size = M.getDataLayout().getTypeAllocSize(Global->getValueType());
    Global->replaceAllUsesWith(ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(M.getContext()), Made.Start),
        Global->getType()));
    if (Constant *Image =
            Global->hasInitializer() ? Global->getInitializer() : nullptr;
        Image && !Image->isNullValue() && !isa<UndefValue>(Image))
      Made.ImageSymbol =
          (new GlobalVariable(M, Image->getType(), true,
                              GlobalValue::ExternalLinkage, Image, "image"))
              ->getName();
    Global->eraseFromParent();
    With.Variables.push_back(std::move(Made));
  }
  return success();
}

class FunctionInstrumenter {
public:
  FunctionInstrumenter(Function &F, Instrumentation &With)
      : F(F), With(With), B(F.getContext()), Inline(F, With) {}
  void run();

private:
  Constant *describe(Instruction &I, Value *Pointer, uint32_t Flags,
                     Align Alignment);
  void redirect(Instruction &I, unsigned Operand, Type *T, uint32_t Flags,
                Align Alignment, Value *Stored = nullptr);
  bool isOfBlock(SyncScope::ID Scope) const {
    return Scope == F.getContext().getOrInsertSyncScopeID("block");
  }
  void fence(SyncScope::ID Scope);
  void lowerBulk(MemIntrinsic &Call);
  void addFloat(AtomicRMWInst &Update, Value *Pointer);
  void lowerAccess(Instruction &I, uint32_t Flags);
  void placeLocals(ArrayRef<AllocaInst *> Slots);

  Function &F;
  Instrumentation &With;
  IRBuilder<> B;
  Lookups Inline;
  DenseMap<Type *, AllocaInst *> NewValueSlots;
};

Constant *FunctionInstrumenter::describe(Instruction &I, Value *Pointer,
                                         uint32_t Flags, Align Alignment) {
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  Flags |= Space == ADDRESS_SPACE_GLOBAL   ? Access::InGlobal
           : Space == ADDRESS_SPACE_SHARED ? Access::InShared
                                           : Access::Flag();
  uint32_t Location = With.Locations.add(I);
  // Libraries copy structs word by word.
  if (!I.hasMetadata(WrittenMetadata) || With.Locations[Location].IsInLibrary)
    Flags |= Access::Bulk;
  if (I.hasMetadata(UnracedMetadata))
    Flags |= Access::Unraced;
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && With.IsOptimized) {
    // Optimisation moves the first read of a spin wait out of its loop.
    if (Load->isVolatile())
      Flags |= Access::Polls;
    else if (isa<Constant>(Pointer))
      Flags |= Access::Speculable;
  }
  auto Fields = std::bit_cast<std::array<uint32_t, 3>>(StaticAccess{
      Location, Flags, uint32_t(std::min(Alignment, MaxAlignment).value())});
  Constant *Words = ConstantDataArray::get(F.getContext(), Fields);
  return new GlobalVariable(*F.getParent(), Words->getType(), true,
                            GlobalValue::PrivateLinkage, Words);
}

void FunctionInstrumenter::redirect(Instruction &I, unsigned Operand, Type *T,
                                    uint32_t Flags, Align Alignment,
                                    Value *Stored) {
  Value *Pointer = I.getOperand(Operand);
  uint64_t Size = F.getDataLayout().getTypeStoreSize(T);
  Alignment = std::min(Alignment, MaxAlignment);
  if (Flags & (Access::Atomic | Access::Volatile) && !staysInBlock(Pointer))
    With.AreBlocksIndependent = false;
  Constant *Static = describe(I, Pointer, Flags, Alignment);
  if (With.InlinesLookups && !With.IsObserved &&
      !(Flags & (Access::Atomic | Access::Volatile)))
    return I.setOperand(Operand,
                        Inline.lookUp(B, Pointer, Size, Alignment, Static));
  Value *NewValue = hostAddress(B, nullptr);
  if (Stored && With.IsObserved) {
    AllocaInst *&Slot = NewValueSlots[T];
    if (!Slot)
      Slot = createEntryAlloca(F, T, "stored");
    B.CreateStore(Stored, NewValue = Slot);
  }
  bool MayTakeShortcut =
      !(Flags & (Access::Atomic | Access::Volatile | Access::Polls)) &&
      isPowerOf2_64(Size) && Log2_64(Size) < Shortcuts::SizeCount;
  I.setOperand(Operand,
               With.call(B,
                         MayTakeShortcut
                             ? Shortcuts::Resolvers[bool(
                                   Flags & Access::Writes)][Log2_64(Size)]
                             : EmulatedGpu::resolve,
                         {Static, Pointer, B.getInt64(Size), NewValue}));
}

void FunctionInstrumenter::fence(SyncScope::ID Scope) {
  if (With.IsObserved && Scope != SyncScope::SingleThread)
    With.call(B, EmulatedGpu::fence, {B.getInt32(isOfBlock(Scope))});
}

void FunctionInstrumenter::lowerBulk(MemIntrinsic &Call) {
  auto *Length = dyn_cast<ConstantInt>(Call.getLength());
  auto Needed = [&](MaybeAlign Stated) {
    return Length ? commonAlignment(Stated.valueOrOne(), Length->getZExtValue())
                  : Align();
  };
  Constant *Write = describe(Call, Call.getRawDest(), Access::Writes,
                             Needed(Call.getDestAlign()));
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
    With.call(B, EmulatedGpu::copy,
              {Write,
               describe(Call, Copy->getRawSource(), 0,
                        Needed(Copy->getSourceAlign())),
               Call.getRawDest(), Copy->getRawSource(), Call.getLength()});
  else
    With.call(B, EmulatedGpu::fill,
              {Write, Call.getRawDest(), cast<MemSetInst>(Call).getValue(),
               Call.getLength()});
  Call.eraseFromParent();
}

void FunctionInstrumenter::addFloat(AtomicRMWInst &Update, Value *Pointer) {
  Update.replaceAllUsesWith(
      callHost(B, addAtomically,
               {Update.getPointerOperand(), Update.getValOperand(), Pointer}));
  Update.eraseFromParent();
}

/// One thread of the host does everything, so nothing need stay atomic.
void FunctionInstrumenter::lowerAccess(Instruction &I, uint32_t Flags) {
  B.SetInsertPoint(&I);
  if (auto *Call = dyn_cast<MemIntrinsic>(&I))
    return lowerBulk(*Call);
  if (I.isVolatile())
    Flags |= Access::Volatile;
  if (I.isAtomic())
    Flags |= Access::Atomic;
  if (I.isAtomic() && isOfBlock(*getAtomicSyncScopeID(&I)))
    Flags |= Access::OfBlock;
  auto Release = [&](AtomicOrdering Order) {
    if (isReleaseOrStronger(Order))
      fence(*getAtomicSyncScopeID(&I));
  };
  auto Acquire = [&](AtomicOrdering Order) {
    if (isAcquireOrStronger(Order))
      Flags |= Access::Acquires;
  };
  auto MakePlain = [](auto *Plain) {
    Plain->setAtomic(AtomicOrdering::NotAtomic);
    Plain->setAlignment(Align());
  };
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    if (Inline.readParameter(*Load)) {
      if (With.IsObserved)
        B.CreateStore(B.getInt64(0),
                      hostAddress(B, &With.Gpu.Threads.Regs.ResultMark));
      return;
    }
    Acquire(Load->getOrdering());
    redirect(I, 0, I.getType(), Flags, Load->getAlign());
    MakePlain(Load);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Release(Store->getOrdering());
    Value *Stored = Store->getValueOperand();
    redirect(I, 1, Stored->getType(), Flags | Access::Writes, Store->getAlign(),
             Stored);
    MakePlain(Store);
  } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    Release(Update->getOrdering());
    Acquire(Update->getOrdering());
    bool OnlyStores = Update->getOperation() == AtomicRMWInst::Xchg;
    if (!OnlyStores)
      Flags |= Access::Updates;
    Value *Pointer = Update->getPointerOperand();
    redirect(I, 0, I.getType(), Flags | Access::Writes, Update->getAlign(),
             OnlyStores ? Update->getValOperand() : nullptr);
    if (Update->getOperation() == AtomicRMWInst::FAdd &&
        I.getType()->isFloatTy())
      addFloat(*Update, Pointer);
    else
      lowerAtomicRMWInst(Update);
  } else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I)) {
    Release(Swap->getMergedOrdering());
    Acquire(Swap->getMergedOrdering());
    redirect(I, 0, Swap->getNewValOperand()->getType(),
             Flags | Access::Writes | Access::Updates, Swap->getAlign());
    lowerAtomicCmpXchgInst(Swap);
  } else {
    AtomicOrdering Order = cast<FenceInst>(I).getOrdering();
    if (With.IsObserved && isAcquireOrStronger(Order))
      With.call(B, EmulatedGpu::acquire,
                {B.getInt32(bool(Flags & Access::OfBlock))});
    Release(Order);
    I.eraseFromParent();
  }
}

void FunctionInstrumenter::placeLocals(ArrayRef<AllocaInst *> Slots) {
  for (AllocaInst *Slot : Slots) {
    SmallVector<Use *> Uses(make_pointer_range(Slot->uses()));
    tag(Slot, LocalMetadata)
        ->setAlignment(std::max(Slot->getAlign(), Align(16)));
    B.SetInsertPoint(Slot->getNextNode());
    StringRef Name = Slot->getName().split('.').first;
    Value *Address = B.CreateIntToPtr(
        With.call(B, EmulatedGpu::pushLocal,
                  {With.keep(B, Name.empty() ? "a local variable" : Name.str()),
                   Slot,
                   B.getInt64(*Slot->getAllocationSize(F.getDataLayout()))}),
        Slot->getType());
    for (Use *U : Uses)
      U->set(Address);
    Inline.addLocal(B, Address, *Slot);
  }
  for (BasicBlock &Block : F)
    if (!Slots.empty() && isa<ReturnInst>(Block.getTerminator())) {
      B.SetInsertPoint(Block.getTerminator());
      With.call(B, EmulatedGpu::popLocals, {B.getInt64(Slots.size())});
    }
}

void FunctionInstrumenter::run() {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<std::pair<Instruction *, uint32_t>> Accesses;
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
    else if ((isa<LoadInst, StoreInst, MemIntrinsic>(I) || I.isAtomic()) &&
             !I.hasMetadata(LLVMContext::MD_nosanitize))
      Accesses.emplace_back(&I, With.IsObserved ? idiomFlags(I, Loops) : 0);
  // The allocas go first, so that they stay in the entry block when it is
  // split.
  for (AllocaInst *Slot : reverse(Slots))
    Slot->moveBefore(F.getEntryBlock().begin());
  placeLocals(Slots);
  for (auto [I, Flags] : Accesses)
    lowerAccess(*I, Flags);
}

} // namespace

std::string variableName(StringRef Symbol) {
  std::string Name = demangle(Symbol);
  size_t Scope = Name.rfind("::");
  return Scope == std::string::npos ? Name : Name.substr(Scope + 2);
}

Status instrumentMemory(Module &M, Instrumentation &With) {
  CUDA2IR_TRY(placeVariables(M, With));
  for (Function &F : M)
    if (!F.isDeclaration())
      FunctionInstrumenter(F, With).run();
  return success();
}

} // namespace cuda2ir::emulator
