// The toolkit declares threadIdx and its kin as ordinary constant variables.
//
//   %x = load i32, ptr @threadIdx
//     ->   %threadIdx.x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
//
// A function that uses one as a whole, or takes its address, gets a local copy.

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

struct BuiltinVariable {
  StringRef Name;
  SmallVector<Intrinsic::ID, 3> Registers;

  Value *read(IRBuilder<> &B, unsigned Index) const {
    std::string Label = Name.str();
    if (Registers.size() > 1)
      Label += {'.', "xyz"[Index]};
    return B.CreateIntrinsic(Registers[Index], {}, {}, Label);
  }
};

void replaceLoads(const BuiltinVariable &Builtin, Value &Pointer,
                  const DataLayout &Layout, SmallVectorImpl<LoadInst *> &Dead) {
  for (User *U : Pointer.users()) {
    if (isa<GEPOperator, AddrSpaceCastOperator>(U))
      replaceLoads(Builtin, *U, Layout, Dead);
    auto *Load = dyn_cast<LoadInst>(U);
    if (!Load || !Load->getType()->isIntegerTy(32))
      continue;
    APInt Offset(64, 0);
    const Value *Base =
        Pointer.stripAndAccumulateConstantOffsets(Layout, Offset, true);
    if (!isa<GlobalVariable>(Base) || Offset.urem(4) ||
        Offset.uge(4 * Builtin.Registers.size()))
      continue;
    IRBuilder<> B(Load);
    Load->replaceAllUsesWith(Builtin.read(B, Offset.getZExtValue() / 4));
    Dead.push_back(Load);
  }
}

Value *createCopy(const BuiltinVariable &Builtin, GlobalVariable &Variable,
                  Function &F) {
  AllocaInst *Copy =
      createEntryAlloca(F, Variable.getValueType(), Builtin.Name);
  IRBuilder<> B(&F.getEntryBlock(),
                F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (unsigned I = 0; I < Builtin.Registers.size(); ++I)
    B.CreateStore(Builtin.read(B, I),
                  B.CreateConstInBoundsGEP1_32(B.getInt32Ty(), Copy, I));
  return Copy;
}

void lower(const BuiltinVariable &Builtin, GlobalVariable &Variable) {
  SmallVector<LoadInst *> Dead;
  replaceLoads(Builtin, Variable, Variable.getDataLayout(), Dead);
  for (LoadInst *Load : Dead) {
    Value *Pointer = Load->getPointerOperand();
    Load->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(Pointer);
  }

  Variable.removeDeadConstantUsers();
  convertUsersOfConstantsToInstructions(&Variable);
  DenseMap<Function *, Value *> Copies;
  for (User *U : make_early_inc_range(Variable.users()))
    if (auto *Cast = dyn_cast<AddrSpaceCastInst>(U)) {
      Value *&Copy = Copies[Cast->getFunction()];
      if (!Copy)
        Copy = createCopy(Builtin, Variable, *Cast->getFunction());
      Cast->replaceAllUsesWith(Copy);
      Cast->eraseFromParent();
    }
  if (Variable.use_empty())
    Variable.eraseFromParent();
}

} // namespace

bool lowerBuiltinVariables(Module &M) {
#define XYZ(Register)                                                          \
  {                                                                            \
    Intrinsic::nvvm_read_ptx_sreg_##Register##_x,                              \
        Intrinsic::nvvm_read_ptx_sreg_##Register##_y,                          \
        Intrinsic::nvvm_read_ptx_sreg_##Register##_z                           \
  }
  const BuiltinVariable Builtins[] = {
      {"threadIdx", XYZ(tid)},
      {"blockIdx", XYZ(ctaid)},
      {"blockDim", XYZ(ntid)},
      {"gridDim", XYZ(nctaid)},
      {"warpSize", {Intrinsic::nvvm_read_ptx_sreg_warpsize}}};
#undef XYZ
  bool Changed = false;
  for (const BuiltinVariable &Builtin : Builtins)
    if (GlobalVariable *Variable = M.getGlobalVariable(Builtin.Name);
        Variable && Variable->isDeclaration()) {
      lower(Builtin, *Variable);
      Changed = true;
    }
  return Changed;
}

} // namespace cuda2ir
