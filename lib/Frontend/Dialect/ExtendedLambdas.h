// nvcc's layout and traits for lambdas that host code marks `__device__`.

#ifndef CUDA2IR_FRONTEND_DIALECT_EXTENDEDLAMBDAS_H
#define CUDA2IR_FRONTEND_DIALECT_EXTENDEDLAMBDAS_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace clang {
class ExternalSemaSource;
class TagDecl;
} // namespace clang

namespace cuda2ir {

/// Clang asks this source for the layout of each class before making its own.
llvm::IntrusiveRefCntPtr<clang::ExternalSemaSource> createLambdaLayouts();

/// Call for each completed class. A closure that has members only for nvcc
/// stops being empty, so that it takes room as a base class too.
void settleLambdaEmptiness(const clang::TagDecl &Tag);

/// The prelude builds nvcc's lambda traits on `__cuda2ir_lambda<T>::kind`,
/// which is filled in here as each specialisation is completed.
void answerLambdaTrait(clang::TagDecl &Tag);

} // namespace cuda2ir

#endif
