#include "Frontend/SourceEdits.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuda2ir {

Place SourceEdits::placeOf(const SourceManager &SM, SourceLocation Loc) const {
  Place At(SM.getFilename(Loc), SM.getFileOffset(Loc));
  if (auto Edited = Files.find(At.first); Edited != Files.end())
    for (const auto &[Offset, Text] : Edited->second.Committed)
      if (At.second > Offset)
        At.second -= std::min<size_t>(Text.size(), At.second - Offset);
  return At;
}

SourceEdits::File &SourceEdits::fileOf(const SourceManager &SM,
                                       SourceLocation Loc) {
  auto [Entry, IsNew] = Files.try_emplace(SM.getFilename(Loc).str());
  if (IsNew)
    Entry->second.Blanked = Entry->second.Original =
        SM.getBufferData(SM.getFileID(Loc));
  return Entry->second;
}

bool SourceEdits::insert(const SourceManager &SM, SourceLocation Loc,
                         StringRef Text) {
  File &Edited = fileOf(SM, Loc);
  unsigned Offset = placeOf(SM, Loc).second;
  Edited.Insertions.try_emplace(Offset, Text);
  return !Edited.Committed.count(Offset);
}

bool SourceEdits::blank(const SourceManager &SM, SourceLocation Loc,
                        unsigned Length) {
  std::string &Text = fileOf(SM, Loc).Blanked;
  bool Changed = false;
  for (size_t I = placeOf(SM, Loc).second; Length-- && I < Text.size(); ++I)
    if (!StringRef(" \r\n\\").contains(Text[I])) {
      Text[I] = ' ';
      Changed = true;
    }
  return Changed;
}

std::map<std::string, std::string> SourceEdits::commit() {
  std::map<std::string, std::string> Texts;
  for (auto &[Name, Edited] : Files) {
    Edited.Committed = Edited.Insertions;
    std::string &Text = Texts[Name] = Edited.Blanked;
    for (const auto &[Offset, Inserted] : llvm::reverse(Edited.Committed))
      Text.insert(Offset, Inserted);
  }
  return Texts;
}

std::pair<StringRef, unsigned>
SourceEdits::originalLine(const SourceManager &SM, SourceLocation Loc) const {
  auto [Name, Offset] = placeOf(SM, Loc);
  auto Edited = Files.find(Name);
  StringRef Text = Edited != Files.end() ? StringRef(Edited->second.Original)
                                         : SM.getBufferData(SM.getFileID(Loc));
  size_t Start = Text.take_front(Offset).find_last_of("\r\n") + 1;
  if (Start == 0 && Offset >= 3 && Text.starts_with("\xef\xbb\xbf"))
    Start = 3;
  return {Text.slice(Start, Text.find_first_of("\r\n", Start)), Offset - Start};
}

SourcePosition SourceEdits::positionOf(const SourceManager &SM,
                                       SourceLocation Loc) const {
  if (Loc.isInvalid())
    return {};
  Loc = SM.getFileLoc(Loc);
  PresumedLoc Presumed = SM.getPresumedLoc(Loc);
  if (Presumed.isInvalid())
    return {};
  // The order of the macros there is our own affair.
  if (SM.isWrittenInCommandLineFile(Loc))
    return {Presumed.getFilename()};
  return {Presumed.getFilename(), Presumed.getLine(),
          originalLine(SM, Loc).second + 1};
}

std::string SourceEdits::lineOf(const SourceManager &SM,
                                SourceLocation Loc) const {
  return Loc.isValid() ? originalLine(SM, SM.getFileLoc(Loc)).first.str() : "";
}

} // namespace cuda2ir
