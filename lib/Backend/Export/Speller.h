// Types, constants, attributes and metadata in an older syntax. LLVM's own
// printer writes only the present one.
//
// With typed pointers every pointer is an `i8*`, and is cast where it is used.

#pragma once

#include "Backend/Export/Steps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace llvm {
class GEPOperator;
} // namespace llvm

namespace cuda2ir::exporting {

class Speller {
public:
  /// Every value and struct type of M must have a name.
  Speller(const llvm::Module &M, const IrDialect &To) : To(To), Slots(&M) {}

  //===-- SpellValues.cpp -------------------------------------------------===//

  /// With typed pointers, Pointee is what a pointer points to.
  std::string type(llvm::Type *T, llvm::StringRef Pointee = "i8");
  std::string structBody(llvm::StructType *T);
  /// With typed pointers, a `byval` parameter points to its own type.
  std::string parameterType(llvm::Type *T, llvm::AttributeSet Attributes);
  std::string functionType(llvm::FunctionType *T,
                           llvm::AttributeList Attributes);
  /// What a global's own type points to.
  std::string contentsOf(const llvm::GlobalValue &Global);

  std::string name(const llvm::Value &V);
  std::string value(const llvm::Value *V);
  std::string typed(const llvm::Value *V) {
    return type(V->getType()) + " " + value(V);
  }
  /// A constant as a pointer to Pointee, without its type.
  std::string constantPointer(const llvm::Constant *C, llvm::StringRef Pointee);
  std::string flagsOf(const llvm::GEPOperator &Step) const;

  //===-- SpellAttributes.cpp ---------------------------------------------===//

  /// Each has a space before it. Those that the consumer lacks are left out.
  std::string attributes(llvm::AttributeSet All);

  //===-- SpellMetadata.cpp -----------------------------------------------===//

  /// Refers to it, and has it defined by metadataDefinitions.
  std::string metadata(const llvm::Metadata *Node);
  std::string metadataDefinitions();

  const IrDialect &To;

private:
  std::string constant(const llvm::Constant *C);
  std::string expression(const llvm::ConstantExpr *E);
  std::string attribute(llvm::Attribute A);
  std::string debugNode(const llvm::MDNode &Node);

  llvm::ModuleSlotTracker Slots;
  llvm::SetVector<const llvm::MDNode *> Nodes;
};

/// What Print writes to a stream.
template <class Function> std::string printed(Function Print) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Print(Out);
  return Text;
}

std::string quoted(llvm::StringRef Text);

/// Each item as Spell gives it, with commas between.
template <class Range, class Function>
std::string listOf(Range &&Items, Function Spell) {
  std::string Text;
  for (auto &&Item : Items)
    Text += (Text.empty() ? "" : ", ") + Spell(Item);
  return Text;
}

} // namespace cuda2ir::exporting
