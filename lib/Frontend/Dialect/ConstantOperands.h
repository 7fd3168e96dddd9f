// The IR passes define over-wide shifts and floats that do not fit an integer.
// But Clang folds an operation on constants as it emits it, and there the
// result would be poison before any pass has seen it. So these are rewritten in
// the AST:
//
//   1u << 32   ->   1u & 0                (int)1e20f   ->   (int)2147483647

#ifndef CUDA2IR_FRONTEND_DIALECT_CONSTANTOPERANDS_H
#define CUDA2IR_FRONTEND_DIALECT_CONSTANTOPERANDS_H

namespace clang {
class ASTContext;
class Stmt;
} // namespace clang

namespace cuda2ir {

/// Rewrites Node in place if it is such an operation. Its children are left.
void defineConstantOperation(clang::ASTContext &AST, clang::Stmt &Node);

} // namespace cuda2ir

#endif
