// Converts Clang's source locations to the file, line and column users see.

#pragma once

#include "Support/Diagnostic.h"

#include "clang/Basic/SourceLocation.h"

namespace cuda2ir {

/// Inside a macro, this is where the macro or its argument was written.
SourcePosition positionOf(const clang::SourceManager &SM,
                          clang::SourceLocation Loc);
/// The text of that line.
std::string lineOf(const clang::SourceManager &SM, clang::SourceLocation Loc);

} // namespace cuda2ir
