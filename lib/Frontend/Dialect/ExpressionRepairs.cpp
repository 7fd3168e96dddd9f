// Repairs of operations that nvcc allows on more types than Clang does. The
// helpers are in Prelude/Repairs.h, and leave operands of other types alone.

#include "Frontend/Dialect/Repairs.h"

#include "clang/AST/DeclCXX.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// `p + n` -> `p + __pointer() + n`
bool usePointerOperator(const RepairSite &Error) {
  return Error.Tokens.insertBefore(Error.At,
                                   Error.Tokens.spell({Error.At, Error.At}) +
                                       "::__cuda2ir::__pointer()");
}

/// nvcc adds bytes to a `void *` on the left of the operator.
bool addToVoidPointer(const RepairSite &Error) {
  std::optional<TokenRange> Pointer = Error.range(0);
  return Pointer && Pointer->Last < Error.At && !Error.range(1) &&
         Error.token().isOneOf(tok::plus, tok::minus, tok::plusequal,
                               tok::minusequal) &&
         usePointerOperator(Error);
}

/// `p > 0` and `p > nullptr` compare addresses, which have no sign.
bool orderAgainstNull(const RepairSite &Error) {
  if (!Error.token().isOneOf(tok::less, tok::lessequal, tok::greater,
                             tok::greaterequal))
    return false;
  auto IsAgainstNullptr = [&](unsigned Pointer, unsigned Null) {
    return !Error.type(Pointer).isNull() && !Error.type(Null).isNull() &&
           Error.type(Pointer)->isPointerType() &&
           Error.type(Null)->isNullPtrType();
  };
  return (!Error.is({diag::err_typecheck_invalid_operands}) ||
          IsAgainstNullptr(0, 1) || IsAgainstNullptr(1, 0)) &&
         usePointerOperator(Error);
}

/// `p != '\0'` -> `p != 0`
bool compareWithNullCharacter(const RepairSite &Error) {
  size_t Right = Error.At + 1;
  std::optional<TokenRange> Operand = Error.range(1);
  return Operand && Operand->First == Right && Operand->Last == Right &&
         Error.Tokens.spell(*Operand) == "'\\0' " &&
         Error.Tokens.replace(*Operand, "0");
}

/// `(unsigned)p` -> `(unsigned)__address(p)`
bool narrowPointer(const RepairSite &Error) {
  if (!Error.Info.getNumRanges())
    return false;
  std::optional<TokenRange> Operand =
      Error.range(Error.Info.getNumRanges() - 1);
  if (!Operand || Operand->First <= Error.At)
    return false;
  if (Error.token().is(tok::kw_reinterpret_cast))
    Error.Tokens.replace({Error.At, Error.At}, "static_cast");
  return Error.Tokens.insertBefore(Operand->First,
                                   "::__cuda2ir::__address((") &&
         Error.Tokens.insertAfter(Operand->Last, "))");
}

/// `sizeof(void)` -> `sizeof(char)`
bool measureVoid(const RepairSite &Error) {
  return Error.token(2).is(tok::kw_void) && Error.token(3).is(tok::r_paren) &&
         Error.Tokens.replace({Error.At + 2, Error.At + 2}, "char");
}

/// Whether the move assignment is the only assignment that takes an rvalue
/// reference, and all others take lvalue references.
bool onlyMoveTakesTemporary(const CXXRecordDecl &Class) {
  unsigned Moves = 0;
  for (const NamedDecl *Member :
       Class.lookup(Class.getASTContext().DeclarationNames.getCXXOperatorName(
           OO_Equal))) {
    const auto *Assignment = dyn_cast<CXXMethodDecl>(Member);
    if (Assignment && Assignment->isMoveAssignmentOperator())
      ++Moves;
    else if (!Assignment ||
             !Assignment->getParamDecl(0)->getType()->isLValueReferenceType())
      return false;
  }
  return Moves == 1;
}

/// `sum = {}` -> `sum = half2{}`. Where the braces fit several assignments,
/// nvcc prefers the one that takes an rvalue reference.
bool nameAssignedType(const RepairSite &Error) {
  std::optional<TokenRange> Target = Error.range(0);
  if (!Target || Error.token().isNot(tok::equal) ||
      Error.token(1).isNot(tok::l_brace) || Error.type(1).isNull())
    return false;
  const CXXRecordDecl *Class = Error.type(1)->getAsCXXRecordDecl();
  return Class && onlyMoveTakesTemporary(*Class) &&
         Error.Tokens.insertAfter(Error.At, "::__cuda2ir::__bare<decltype(" +
                                                Error.Tokens.spell(*Target) +
                                                ")>");
}

} // namespace

bool repairExpression(const RepairSite &Error) {
  static const Repair Table[] = {
      {addToVoidPointer, {diag::err_typecheck_pointer_arith_void_type}},
      {orderAgainstNull,
       {diag::err_typecheck_ordered_comparison_of_pointer_and_zero,
        diag::err_typecheck_invalid_operands}},
      {compareWithNullCharacter,
       {diag::err_typecheck_comparison_of_pointer_integer}},
      {narrowPointer, {diag::err_bad_reinterpret_cast_small_int}},
      {measureVoid, {diag::err_sizeof_alignof_incomplete_or_sizeless_type}},
      {nameAssignedType, {diag::err_ovl_ambiguous_oper_binary}},
  };
  return tryRepairs(Table, Error);
}

} // namespace cuda2ir
