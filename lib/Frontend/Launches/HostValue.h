// Constant values of host code, possibly unknown, and C++'s arithmetic on them.

#pragma once

#include "clang/AST/APValue.h"
#include "clang/AST/OperationKinds.h"
#include "clang/AST/Type.h"

namespace cuda2ir {

/// A default-constructed value is unknown.
struct HostValue {
  clang::APValue Number;         ///< An integer, a real number, or absent.
  std::vector<HostValue> Fields; ///< Of a struct; the missing are unknown.

  /// Set if this is the quotient of a division that left a remainder.
  struct Division {
    uint64_t Dividend, Divisor;
    /// The dividend is a sum, as in `(n + 255) / 256`, and so may round up.
    bool OfSum;
  };
  std::optional<Division> Truncated;
  bool IsSum = false;

  static HostValue from(const clang::APValue &Constant);
  bool isUnknown() const { return Number.isAbsent() && Fields.empty(); }
  HostValue field(unsigned Index) const;
  std::optional<uint64_t> count() const; ///< If it is an integer, not negative.
  std::optional<bool> truth() const;
};

/// What the two have in common.
HostValue merge(const HostValue &A, const HostValue &B);
HostValue convert(const HostValue &V, clang::QualType To,
                  const clang::ASTContext &AST);
/// Unknown wherever C++ leaves the result undefined.
HostValue calculate(clang::BinaryOperatorKind Operation, const HostValue &Left,
                    const HostValue &Right, clang::QualType Result,
                    const clang::ASTContext &AST);

} // namespace cuda2ir
