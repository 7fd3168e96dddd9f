#include "Kernel/Variables.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {

/// Larger variables are left out, since every run copies and compares each one.
static constexpr uint64_t MaxVariableBytes = 16 << 20;

/// Describes T, provided that it holds only numbers.
static std::optional<ValueType> describe(Type *T, const DataLayout &Layout) {
  ValueType Made;
  Made.Size = Layout.getTypeAllocSize(T);
  if (T->isIntegerTy() || T->isFloatingPointTy()) {
    Made.Kind = T->isIntegerTy()  ? ValueType::Signed
                : T->isBFloatTy() ? ValueType::BFloat
                                  : ValueType::Float;
    return Made;
  }
  auto *Record = dyn_cast<StructType>(T);
  if (!Record && !T->isArrayTy())
    return std::nullopt;
  if (Record && Record->hasName()) {
    bool IsHalf = Record->getName() == "struct.__half";
    if (IsHalf || Record->getName() == "struct.__nv_bfloat16") {
      Made.Kind = IsHalf ? ValueType::Float : ValueType::BFloat;
      return Made;
    }
  }
  Made.Kind = Record ? ValueType::Struct : ValueType::Array;
  for (auto [Index, Part] : enumerate(T->subtypes())) {
    std::optional<ValueType> Inner = describe(Part, Layout);
    if (!Inner)
      return std::nullopt;
    Field &Member = Made.Fields.emplace_back();
    Member.Type = std::move(*Inner);
    if (Record) {
      Member.Name = std::to_string(Index);
      Member.Offset = Layout.getStructLayout(Record)->getElementOffset(Index);
    }
  }
  return Made;
}

std::vector<ModuleVariable> gatherVariables(const Module &M) {
  std::vector<ModuleVariable> All;
  for (const GlobalVariable &Global : M.globals()) {
    bool IsConstant = Global.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST;
    if ((!IsConstant &&
         Global.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_GLOBAL) ||
        !Global.isExternallyInitialized() || !Global.hasInitializer() ||
        !(Global.getInitializer()->isNullValue() ||
          isa<UndefValue>(Global.getInitializer())))
      continue;
    Type *T = Global.getValueType();
    uint64_t Count = 1;
    for (; T->isArrayTy(); T = T->getArrayElementType())
      Count *= T->getArrayNumElements();
    std::optional<ValueType> Element = describe(T, M.getDataLayout());
    // Libraries' empty tag objects take one byte.
    uint64_t Bytes = Element ? Element->Size * Count : 0;
    if (Bytes > uint64_t(T->isStructTy()) && Bytes <= MaxVariableBytes)
      All.push_back({demangle(Global.getName()), Global.getName().str(),
                     IsConstant, std::move(*Element), Count});
  }
  // Statics in two scopes of one function demangle alike.
  StringSet<> Names;
  for (ModuleVariable &Variable : All)
    if (!Names.insert(Variable.Name).second)
      Variable.Name = Variable.Symbol;
  return All;
}

} // namespace cuda2ir
