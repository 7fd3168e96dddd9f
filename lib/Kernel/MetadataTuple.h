// Writing and reading tuples of metadata. The reader takes whatever a user's
// IR holds, and only notes that the shape was wrong.

#pragma once

#include "Support/Diagnostic.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Metadata.h"

namespace cuda2ir {

class TupleWriter {
public:
  explicit TupleWriter(llvm::LLVMContext &Context) : Context(Context) {}

  TupleWriter &node(llvm::Metadata *Node) {
    Operands.push_back(Node);
    return *this;
  }
  TupleWriter &text(llvm::StringRef Text) {
    return node(llvm::MDString::get(Context, Text));
  }
  TupleWriter &number(uint64_t Number) {
    return node(llvm::ConstantAsMetadata::get(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(Context), Number)));
  }
  TupleWriter &position(const SourcePosition &At) {
    return text(At.File).number(At.Line).number(At.Column);
  }
  llvm::MDNode *done() { return llvm::MDTuple::get(Context, Operands); }

private:
  llvm::LLVMContext &Context;
  llvm::SmallVector<llvm::Metadata *> Operands;
};

class TupleReader {
public:
  TupleReader(const llvm::Metadata *Tuple, bool &Malformed)
      : Malformed(Malformed) {
    if (const auto *Node = expect<llvm::MDTuple>(Tuple))
      Operands = Node->operands();
  }

  bool atEnd() const { return Operands.empty() || Malformed; }
  const llvm::Metadata *node() {
    return Operands.empty() ? nullptr : Operands.consume_front().get();
  }
  TupleReader tuple() { return {node(), Malformed}; }
  std::string text() {
    const auto *Text = expect<llvm::MDString>(node());
    return Text ? Text->getString().str() : "";
  }
  uint64_t number() {
    const auto *Wrapper = expect<llvm::ConstantAsMetadata>(node());
    const auto *Number =
        expect<llvm::ConstantInt>(Wrapper ? Wrapper->getValue() : nullptr);
    return Number ? Number->getLimitedValue() : 0;
  }
  SourcePosition position() {
    return {text(), unsigned(number()), unsigned(number())};
  }
  void reject() { Malformed = true; }

private:
  template <class T, class From> const T *expect(const From *Operand) {
    const T *Typed = llvm::dyn_cast_or_null<T>(Operand);
    Malformed |= !Typed;
    return Typed;
  }

  llvm::ArrayRef<llvm::MDOperand> Operands;
  bool &Malformed;
};

} // namespace cuda2ir
