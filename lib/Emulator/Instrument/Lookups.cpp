#include "Emulator/Instrument/Lookups.h"

#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Instrument/ThreadLoop.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::NVPTXAS;
using namespace llvm::PatternMatch;

namespace cuda2ir::emulator {

bool staysInBlock(const Value *Pointer) {
  SmallVector<const Value *> Bases;
  getUnderlyingObjects(Pointer, Bases);
  auto IsShared = [](const Value *V) {
    return V->getType()->getPointerAddressSpace() == ADDRESS_SPACE_SHARED;
  };
  return IsShared(Pointer) || all_of(Bases, IsShared);
}

void prefetchAfter(IRBuilder<> &B, Value *Host) {
  B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                    {B.CreatePtrAdd(Host, B.getInt64(Memory::LookAhead)),
                     B.getInt32(0), B.getInt32(3), B.getInt32(1)});
}

bool Lookups::readParameter(LoadInst &Load) {
  const DataLayout &Layout = F.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Load.getPointerOperandType()), 0);
  auto *Parameter = dyn_cast<Argument>(
      Load.getPointerOperand()->stripAndAccumulateConstantOffsets(
          Layout, Offset, true));
  if (!Parameter || !isKernel() || !Load.isSimple())
    return false;
  Attribute Copied =
      F.getAttributes().getParamAttr(Parameter->getArgNo(), CopiedAttribute);
  if (!Copied.isValid() || Offset.isNegative() ||
      Offset.getZExtValue() + Layout.getTypeStoreSize(Load.getType()) >
          std::stoull(Copied.getValueAsString().str()))
    return false;
  IRBuilder<> B(&Load);
  Value *Bytes = loadLink(B, hostAddress(B, &With.Gpu.Links.Parameters),
                          Parameter->getArgNo(), B.getPtrTy());
  Load.setOperand(0, B.CreatePtrAdd(Bytes, B.getInt(Offset)));
  tag(&Load, FixedMetadata)->setAlignment(Align());
  return true;
}

void Lookups::addLocal(IRBuilder<> &B, Value *Address, AllocaInst &Slot) {
  Locals[Address] = {cast<IntToPtrInst>(Address)->getOperand(0),
                     B.getInt64(*Slot.getAllocationSize(F.getDataLayout())),
                     &Slot};
}

/// Whether all threads of a block give V the same value.
static bool isFixed(const Value *V, unsigned Depth = 6) {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || (Depth && isMovable(*I) &&
                all_of(I->operand_values(), [&](const Value *Operand) {
                  return isFixed(Operand, Depth - 1);
                }));
}

/// The object that Pointer most likely is in, if that is a local variable or
/// is known before any thread runs. A wrong guess costs only time.
auto Lookups::viewFor(Value *Pointer) -> std::optional<Range> {
  SmallVector<const Value *> Bases;
  getUnderlyingObjects(Pointer, Bases);
  if (Bases.size() != 1)
    return std::nullopt;
  auto *Base = const_cast<Value *>(Bases.front());
  if (auto Known = Locals.find(Base);
      Known != Locals.end() &&
      Pointer->getType()->getPointerAddressSpace() != ADDRESS_SPACE_GLOBAL)
    return Known->second;
  if (!isKernel() || !isFixed(Base))
    return std::nullopt;
  if (auto Known = Views.find(Base); Known != Views.end())
    return Known->second;
  if (Views.size() == MaxViews)
    return std::nullopt;
  auto *Source = dyn_cast<Instruction>(Base);
  IRBuilder<> B(Source ? Source->getNextNode()
                       : &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Found =
      fixedCall(With.call(B, callView, {B.getInt32(Views.size()), Base}));
  auto Field = [&](Type *T, size_t Offset) {
    return tag(B.CreateLoad(T, B.CreatePtrAdd(Found, B.getInt64(Offset))),
               FixedMetadata);
  };
  return Views[Base] = {Field(B.getInt64Ty(), offsetof(View, Start)),
                        Field(B.getInt64Ty(), offsetof(View, Size)),
                        Field(B.getPtrTy(), offsetof(View, Host))};
}

auto Lookups::cachedFor(IRBuilder<> &B, Value *Address) -> Range {
  Value *Page = B.CreateAnd(B.CreateLShr(Address, Memory::PageBits),
                            Memory::CacheSize - 1);
  Value *Entry = B.CreatePtrAdd(hostAddress(B, With.Gpu.Mem.Cache),
                                B.CreateMul(Page, B.getInt64(sizeof(Object))));
  auto Field = [&](Type *T, size_t Offset) {
    return B.CreateLoad(T, B.CreatePtrAdd(Entry, B.getInt64(Offset)));
  };
  return {Field(B.getInt64Ty(), offsetof(Object, Start)),
          Field(B.getInt64Ty(), offsetof(Object, Size)),
          Field(B.getPtrTy(), offsetof(Object, Host))};
}

Value *Lookups::lookUp(IRBuilder<> &B, Value *Pointer, uint64_t Size,
                       Align Alignment, Constant *Static) {
  Value *Address = B.CreatePtrToInt(Pointer, B.getInt64Ty());
  std::optional<Range> Viewed = viewFor(Pointer);
  Range In = Viewed ? *Viewed : cachedFor(B, Address);
  Value *Offset = B.CreateSub(Address, In.Start),
        *Host = B.CreatePtrAdd(In.Host, Offset);
  if (!staysInBlock(Pointer) && !isa<AllocaInst>(In.Host))
    prefetchAfter(B, Host);

  Value *Tested = Viewed ? In.Start : Address;
  SmallVector<Value *> SlowCases = {
      B.CreateIsNotNull(B.CreateAnd(Tested, Alignment.value() - 1))};
  if (unsigned Space = Pointer->getType()->getPointerAddressSpace();
      Space == ADDRESS_SPACE_GLOBAL || Space == ADDRESS_SPACE_SHARED)
    SlowCases.push_back(B.CreateICmp(
        Space == ADDRESS_SPACE_GLOBAL ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGE,
        Tested, B.getInt64(Memory::SharedEnd)));
  Value *IsSlow = nullptr;
  if (Viewed) {
    // Only the last comparison is made by each thread. The rotation turns a
    // misaligned offset into a huge one.
    Value *Bits = B.getInt64(Log2(Alignment));
    SlowCases.push_back(B.CreateICmpULT(In.Size, B.getInt64(Size)));
    Value *Last = B.CreateLShr(B.CreateSub(In.Size, B.getInt64(Size)), Bits);
    Value *Limit = B.CreateSelect(B.CreateOr(SlowCases), B.getInt64(0),
                                  B.CreateAdd(Last, B.getInt64(1)));
    IsSlow = B.CreateICmpUGE(B.CreateIntrinsic(Intrinsic::fshr, B.getInt64Ty(),
                                               {Offset, Offset, Bits}),
                             Limit);
  } else {
    SlowCases.push_back(B.CreateICmpUGE(Offset, In.Size));
    SlowCases.push_back(
        B.CreateICmpUGT(B.CreateAdd(Offset, B.getInt64(Size)), In.Size));
    IsSlow = B.CreateOr(SlowCases);
  }

  Instruction *Next = &*B.GetInsertPoint();
  BasicBlock *Fast = Next->getParent();
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      IsSlow, Next, false,
      MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
  if (Viewed)
    tag(Fast->getTerminator(), BoundsMetadata);
  CallInst *Resolved =
      With.call(B, EmulatedGpu::resolve,
                {Static, Address, B.getInt64(Size), hostAddress(B, nullptr)});
  B.SetInsertPoint(Next);
  PHINode *Either = B.CreatePHI(B.getPtrTy(), 2);
  Either->addIncoming(Host, Fast);
  Either->addIncoming(Resolved, Resolved->getParent());
  return Either;
}

} // namespace cuda2ir::emulator
