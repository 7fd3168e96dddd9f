// From a location of Clang's to the place that the user wrote.

#ifndef CUDA2IR_FRONTEND_POSITIONS_H
#define CUDA2IR_FRONTEND_POSITIONS_H

#include "Support/Diagnostic.h"

#include "clang/Basic/SourceLocation.h"

namespace cuda2ir {

/// Where a macro was used, or its argument written, if Loc is within one.
SourcePosition positionOf(const clang::SourceManager &SM,
                          clang::SourceLocation Loc);
/// The text of that line.
std::string lineOf(const clang::SourceManager &SM, clang::SourceLocation Loc);

} // namespace cuda2ir

#endif
