// A plain parse instantiates function templates at the end of the file, where
// they see every overload and specialisation. Doing so at the end of a layer
// instead saves much time, but is safe only where no later declaration can
// matter: for a standard library's template whose arguments are built in or of
// those libraries too. All others wait for the end of the file.

#ifndef CUDA2IR_FRONTEND_CACHE_INSTANTIATIONS_H
#define CUDA2IR_FRONTEND_CACHE_INSTANTIATIONS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace cuda2ir {

/// Must come before the consumer that writes the precompiled header.
std::unique_ptr<clang::ASTConsumer> createInstantiationHolder();

} // namespace cuda2ir

#endif
