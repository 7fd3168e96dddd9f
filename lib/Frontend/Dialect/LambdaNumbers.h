// The symbol of a lambda outside any function or class has a number, which
// tells it from others with the same parameters in its namespace. Clang counts
// anew in each block of a namespace and after each precompiled header, and two
// lambdas with one symbol get one body.

#ifndef CUDA2IR_FRONTEND_DIALECT_LAMBDANUMBERS_H
#define CUDA2IR_FRONTEND_DIALECT_LAMBDANUMBERS_H

namespace clang {
class CXXRecordDecl;
class TagDecl;
} // namespace clang

namespace cuda2ir {

bool isNumberedInNamespace(const clang::TagDecl &Tag);

/// The next number for such a lambda, from one counter for its whole namespace.
unsigned takeLambdaNumber(const clang::CXXRecordDecl &Closure);

/// Call for each completed class. Gives such a lambda that number.
void renumberLambda(const clang::TagDecl &Tag);

} // namespace cuda2ir

#endif
