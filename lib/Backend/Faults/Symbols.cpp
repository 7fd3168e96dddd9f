// Symbols that NVPTX prints wrongly, or at which it stops the process. The
// numbers are those of llvm-project's pull requests that describe the faults.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cuda2ir {
namespace {

std::string quote(const GlobalValue &Symbol) {
  return "'" + Symbol.getName().str() + "'";
}

/// NVPTX renames what is local, and stops at any other such name.
Status checkName(const GlobalValue &Symbol) {
  if (Symbol.hasLocalLinkage() ||
      (Symbol.isDeclaration() && Symbol.use_empty()) ||
      all_of(GlobalValue::dropLLVMManglingEscape(Symbol.getName()), [](char C) {
        return isAlnum(C) || StringRef("_$.@").contains(C);
      }))
    return success();
  return inputError("PTX cannot spell the name " + quote(Symbol) +
                    "; use ASCII letters, digits and '_'");
}

/// 222651: PTX's `.alias` is only for a device function, and neither name may
/// be weak. Any other function that must have two names is copied.
Status resolveAlias(GlobalAlias &Alias) {
  auto *F =
      dyn_cast<Function>(Alias.getAliasee()->stripPointerCastsAndAliases());
  if (F && F->getCallingConv() != CallingConv::PTX_Kernel &&
      !F->isWeakForLinker() && !Alias.isWeakForLinker())
    return success();
  Constant *Replacement = Alias.getAliasee();
  if (!Alias.hasLocalLinkage()) {
    if (!F)
      return inputError("PTX cannot export " + quote(Alias) +
                        ", which is an alias of a variable");
    Function *Named = F;
    if (!F->hasLocalLinkage()) {
      ValueToValueMapTy Copies;
      Named = CloneFunction(F, Copies);
    }
    Named->takeName(&Alias);
    Named->setLinkage(Alias.getLinkage());
    Replacement = Named;
  }
  Alias.replaceAllUsesWith(Replacement);
  Alias.eraseFromParent();
  return success();
}

/// Finds initialisers that PTX cannot express.
class InitializerChecker {
public:
  Status check(const GlobalVariable &Variable) {
    return visit(Variable, Variable);
  }

private:
  Status visit(const Constant &C, const GlobalVariable &Owner) {
    const auto *Variable = dyn_cast<GlobalVariable>(&C);
    if (isa<ConstantData>(C) || (isa<GlobalValue>(C) && !Variable) ||
        Checked.contains(&C))
      return success();
    // 197838: a variable must be defined before its address is used.
    if (Variable && !Started.insert(Variable).second)
      return inputError("the initialiser of " + quote(*Variable) +
                        " depends on the variable's own address, which PTX "
                        "cannot express; set it in a kernel");
    // 201217: the whole address is written, over what follows it.
    if (isa<ConstantExpr>(C) && C.getType()->isIntegerTy() &&
        C.getType()->getIntegerBitWidth() < 64)
      return inputError("the initialiser of " + quote(Owner) +
                        " holds a part of an address, which is not supported");
    for (const Use &Operand : C.operands())
      CUDA2IR_TRY(
          visit(*cast<Constant>(Operand), Variable ? *Variable : Owner));
    Checked.insert(&C);
    return success();
  }

  SmallPtrSet<const Constant *, 16> Started, Checked;
};

/// 201246, 183628, 222240: NVPTX leaves out the padding of a vector or of an
/// odd integer, does not pack elements smaller than a byte, and has no case for
/// `fp128` in an aggregate.
bool isMisprinted(Type *T, const DataLayout &Layout) {
  if (T->isAggregateType())
    return any_of(T->subtypes(),
                  [&](Type *Part) { return isMisprinted(Part, Layout); });
  if (T->isPtrOrPtrVectorTy() || T->isIntegerTy(1))
    return false;
  return T->getScalarType()->isFP128Ty() || T->getScalarSizeInBits() % 8 ||
         Layout.getTypeSizeInBits(T) != Layout.getTypeAllocSizeInBits(T);
}

/// The same memory as C, with arrays of bytes in place of what is misprinted.
Constant *spellAsBytes(Constant *C, const DataLayout &Layout) {
  Type *T = C->getType();
  LLVMContext &Context = T->getContext();
  uint64_t Size = Layout.getTypeAllocSize(T);
  if (!T->isAggregateType()) {
    auto *Number = dyn_cast_or_null<ConstantInt>(ConstantFoldCastOperand(
        Instruction::BitCast, C,
        Type::getIntNTy(Context, Layout.getTypeSizeInBits(T)), Layout));
    if (!Number)
      return C;
    APInt Bits = Number->getValue().zext(Size * 8);
    SmallVector<uint8_t> Bytes;
    for (unsigned I = 0; I < Size; ++I)
      Bytes.push_back(Bits.extractBitsAsZExtValue(8, I * 8));
    return ConstantDataArray::get(Context, Bytes);
  }

  SmallVector<Constant *> Parts;
  uint64_t End = 0;
  auto PadTo = [&](uint64_t Offset) {
    if (Offset > End)
      Parts.push_back(Constant::getNullValue(
          ArrayType::get(Type::getInt8Ty(Context), Offset - End)));
    End = Offset;
  };
  for (unsigned I = 0; Constant *Part = C->getAggregateElement(I); ++I) {
    if (auto *Struct = dyn_cast<StructType>(T))
      PadTo(Layout.getStructLayout(Struct)->getElementOffset(I));
    Parts.push_back(isMisprinted(Part->getType(), Layout)
                        ? spellAsBytes(Part, Layout)
                        : Part);
    End += Layout.getTypeAllocSize(Part->getType());
  }
  PadTo(Size);
  return ConstantStruct::getAnon(Context, Parts, /*Packed=*/true);
}

void respellInitializer(GlobalVariable &Variable) {
  const DataLayout &Layout = Variable.getDataLayout();
  Type *T = Variable.getValueType();
  Constant *Value = Variable.getInitializer();
  if (Value->isNullValue() || isa<UndefValue>(Value) ||
      // 222240: a lone `half` or `bfloat` is given the digits of a double.
      !(T->is16bitFPTy() || isMisprinted(T, Layout)))
    return;
  Variable.setAlignment(
      Variable.getAlign().value_or(Layout.getPrefTypeAlign(T)));
  Variable.replaceInitializer(spellAsBytes(Value, Layout));
}

} // namespace

Status guardSymbols(Module &M) {
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
    CUDA2IR_TRY(resolveAlias(Alias));
  for (const GlobalValue &Symbol : M.global_values())
    CUDA2IR_TRY(checkName(Symbol));
  InitializerChecker Checker;
  for (GlobalVariable &Variable : M.globals()) {
    if (Variable.isDeclaration() || Variable.hasAppendingLinkage())
      continue;
    respellInitializer(Variable);
    CUDA2IR_TRY(Checker.check(Variable));
  }
  return success();
}

} // namespace cuda2ir
