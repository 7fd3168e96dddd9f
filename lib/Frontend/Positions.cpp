#include "Frontend/Positions.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuda2ir {

/// The line around Loc, and Loc's offset within it.
static std::pair<StringRef, unsigned> lineAround(const SourceManager &SM,
                                                 SourceLocation Loc) {
  auto [File, Offset] = SM.getDecomposedLoc(Loc);
  StringRef Text = SM.getBufferData(File);
  size_t Start = Text.take_front(Offset).find_last_of("\r\n") + 1;
  if (Start == 0 && Offset >= 3 && Text.starts_with("\xef\xbb\xbf"))
    Start = 3;
  return {Text.slice(Start, Text.find_first_of("\r\n", Start)), Offset - Start};
}

SourcePosition positionOf(const SourceManager &SM, SourceLocation Loc) {
  if (Loc.isInvalid())
    return {};
  Loc = SM.getFileLoc(Loc);
  PresumedLoc Presumed = SM.getPresumedLoc(Loc);
  if (Presumed.isInvalid())
    return {};
  // A line number in <command line> would only show how we ordered the macros.
  if (SM.isWrittenInCommandLineFile(Loc))
    return {Presumed.getFilename()};
  return {Presumed.getFilename(), Presumed.getLine(),
          lineAround(SM, Loc).second + 1};
}

std::string lineOf(const SourceManager &SM, SourceLocation Loc) {
  return Loc.isValid() ? lineAround(SM, SM.getFileLoc(Loc)).first.str() : "";
}

} // namespace cuda2ir
