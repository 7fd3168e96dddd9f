// From a location of Clang's to the place that the user wrote.

#ifndef CUDA2IR_FRONTEND_SOURCEEDITS_H
#define CUDA2IR_FRONTEND_SOURCEEDITS_H

#include "Core/Diagnostic.h"

#include "clang/Basic/SourceLocation.h"

namespace cuda2ir {

class SourceEdits {
public:
  /// Where a macro was used, or its argument written, if Loc is within one.
  SourcePosition positionOf(const clang::SourceManager &SM,
                            clang::SourceLocation Loc) const;
  std::string lineOf(const clang::SourceManager &SM,
                     clang::SourceLocation Loc) const;
};

} // namespace cuda2ir

#endif
