// A local array that only ever receives constants is a table, which each thread
// would fill in its own local memory. One constant copy serves them all.
//
//   int days[12]; days[0] = 31; ... return days[month];
//
// An element is either unset or holds the one value that is ever stored there,
// so it does not matter when the stores would have run.

#include "Passes/Passes.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Smaller arrays are better off in registers.
constexpr uint64_t LeastBytes = 36, MostBytes = 65536;

class Table {
public:
  Table(AllocaInst &Slot, uint64_t Size)
      : Slot(Slot), Layout(Slot.getDataLayout()), Bytes(Size), IsSet(Size) {}

  bool share() {
    if (!follow(Slot, 0) || !IsIndexed || !is_contained(IsSet, true))
      return false;
    Constant *Contents = ConstantDataArray::get(Slot.getContext(), Bytes);
    auto *Shared = new GlobalVariable(
        *Slot.getModule(), Contents->getType(), /*isConstant=*/true,
        GlobalValue::PrivateLinkage, Contents, "table", nullptr,
        GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_GLOBAL);
    Shared->setAlignment(Slot.getAlign());
    Shared->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    for (Instruction *Each : Needless)
      Each->eraseFromParent();
    Slot.replaceAllUsesWith(
        ConstantExpr::getAddrSpaceCast(Shared, Slot.getType()));
    Slot.eraseFromParent();
    return true;
  }

private:
  /// Whether all uses of Pointer fit a table. Offset is its place, if constant.
  bool follow(Value &Pointer, std::optional<int64_t> Offset) {
    return all_of(Pointer.users(), [&](User *U) {
      auto *I = cast<Instruction>(U);
      if (auto *Step = dyn_cast<GetElementPtrInst>(I)) {
        APInt Added(64, 0);
        bool IsKnown = Offset &&
                       Step->accumulateConstantOffset(Layout, Added) &&
                       Added.isSignedIntN(32);
        return follow(*Step, IsKnown
                                 ? std::optional(*Offset + Added.getSExtValue())
                                 : std::nullopt);
      }
      if (auto *Load = dyn_cast<LoadInst>(I)) {
        IsIndexed |= !Offset;
        return Load->isSimple();
      }
      Needless.push_back(I);
      auto *Store = dyn_cast<StoreInst>(I);
      return Store ? Offset && record(*Store, *Offset)
                   : I->isLifetimeStartOrEnd() || isUnsetFill(*I);
    });
  }

  bool record(StoreInst &Store, int64_t Offset) {
    auto *Stored = dyn_cast<ConstantData>(Store.getValueOperand());
    if (!Stored || !Store.isSimple() || Offset < 0)
      return false;
    uint64_t Size = Layout.getTypeStoreSize(Stored->getType());
    if (Offset + Size > Bytes.size())
      return false;
    for (uint64_t I = 0, At = Offset; I < Size; ++I, ++At) {
      auto *Byte = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
          Stored, Type::getInt8Ty(Slot.getContext()), APInt(64, I), Layout));
      if (!Byte || (IsSet[At] && Bytes[At] != Byte->getZExtValue()))
        return false;
      Bytes[At] = Byte->getZExtValue();
      IsSet[At] = true;
    }
    return true;
  }

  AllocaInst &Slot;
  const DataLayout &Layout;
  std::vector<uint8_t> Bytes;
  std::vector<bool> IsSet;
  SmallVector<Instruction *> Needless;
  bool IsIndexed = false;
};

} // namespace

bool shareTables(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasOptNone())
      continue;
    SmallVector<AllocaInst *> Slots;
    for (Instruction &I : F.getEntryBlock())
      if (auto *Slot = dyn_cast<AllocaInst>(&I))
        Slots.push_back(Slot);
    for (AllocaInst *Slot : Slots)
      if (std::optional<TypeSize> Size =
              Slot->getAllocationSize(M.getDataLayout());
          Size && *Size >= LeastBytes && *Size <= MostBytes)
        Changed |= Table(*Slot, *Size).share();
  }
  return Changed;
}

} // namespace cuda2ir
