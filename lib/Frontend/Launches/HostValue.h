// Values of host code, as formulas over its inputs, and C++'s arithmetic on
// them.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Support/Formula.h"

#include "clang/AST/OperationKinds.h"
#include "clang/AST/Type.h"

namespace clang {
class APValue;
} // namespace clang

namespace cuda2ir {

/// A default-constructed value is unknown.
struct HostValue {
  FormulaRef Number;
  /// Of a struct or an array; the missing are unknown.
  std::vector<HostValue> Fields;

  /// Set for an object, or a pointer to one, whose parts are inputs of this
  /// kind unless Fields has them.
  std::string Name;
  Formula::KindType NameKind = Formula::Opaque;

  /// A function that this may point to, and when it does.
  struct Target {
    const clang::FunctionDecl *Function;
    FormulaRef When;
    /// The first call that took it as an argument, if any did.
    const clang::Expr *PassedAt = nullptr;
    /// Whether the host compiler may see another function.
    bool IsDoubtful = false;
  };
  std::vector<Target> Targets;

  /// Set if this points to the start of memory that the host allocated.
  uint64_t Allocation = 0;
  FormulaRef Bytes;

  /// Set if this is the address of a variable in the call with this number.
  const clang::Expr *Pointee = nullptr;
  unsigned Frame = 0;

  /// Set if this is the quotient of a division that left a remainder.
  struct Division {
    uint64_t Dividend, Divisor;
    /// The dividend is a sum, as in `(n + 255) / 256`, and so may round up.
    bool OfSum;
  };
  std::optional<Division> Truncated;
  bool IsSum = false;

  static HostValue from(const clang::APValue &Constant);
  bool isUnknown() const;
  HostValue field(unsigned Index) const;
  std::optional<uint64_t> count() const; ///< If it is an integer, not negative.
  std::optional<bool> truth() const;
};

/// Nothing for a type that is no number, or that differs on the host.
std::optional<NumberType> numberTypeOf(clang::QualType T,
                                       const clang::ASTContext &AST);
FormulaRef makeBool(bool Value);
/// `A && B`, where B need have no value unless A holds.
FormulaRef makeBoth(const FormulaRef &A, const FormulaRef &B);

/// `Condition ? A : B`
HostValue merge(const FormulaRef &Condition, const HostValue &A,
                const HostValue &B);
HostValue convert(const HostValue &V, clang::QualType To,
                  const clang::ASTContext &AST);
/// Unknown wherever C++ leaves the result of constants undefined.
HostValue calculate(clang::BinaryOperatorKind Operation, const HostValue &Left,
                    const HostValue &Right, clang::QualType Result,
                    const clang::ASTContext &AST);

} // namespace cuda2ir
