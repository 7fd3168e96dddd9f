#include "Frontend/Internals/PrecompiledState.h"

#include "clang/Basic/SourceManagerInternals.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda2ir {

static bool isStoredAsWritten(StringRef Path) {
  SmallString<256> Plain(Path);
  llvm::sys::path::remove_dots(Plain);
  return Plain.starts_with("/") && Plain == Path;
}

WrittenPaths WrittenPaths::save(Preprocessor &PP) {
  WrittenPaths Saved;
  SourceManager &SM = PP.getSourceManager();
  for (unsigned I = 1; I < SM.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(I);
    if (!Entry.isFile() || Entry.getFile().getIncludeLoc().isInvalid())
      continue;
    // A header keeps the first name that it was read by. One that is read
    // again, by another name, must find that name in place.
    if (OptionalFileEntryRef Header =
            Entry.getFile().getContentCache().OrigEntry;
        Header &&
        (!isStoredAsWritten(Header->getName()) ||
         (!SrcMgr::isSystem(Entry.getFile().getFileCharacteristic()) &&
          !PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(*Header))))
      Saved.Headers.emplace_back(Entry.getOffset(), Header->getName());
  }
  LineTableInfo &Table = SM.getLineTable();
  for (const auto &[File, Lines] : Table)
    for (const LineEntry &Line : Lines)
      if (SM.isLocalFileID(File) && File != PP.getPredefinesFileID() &&
          Line.FilenameID >= 0 &&
          !isStoredAsWritten(Table.getFilename(Line.FilenameID)))
        Saved.LineDirectives.emplace_back(
            SM.getComposedLoc(File, Line.FileOffset).getRawEncoding(),
            Table.getFilename(Line.FilenameID));
  return Saved;
}

void WrittenPaths::restore(
    SourceManager &SM,
    llvm::function_ref<SourceLocation(uint32_t)> Translate) const {
  for (const auto &[Raw, Name] : Headers)
    if (OptionalFileEntryRef Spelled =
            SM.getFileManager().getOptionalFileRef(Name)) {
      auto &Contents = const_cast<SrcMgr::ContentCache &>(
          SM.getSLocEntry(SM.getFileID(Translate(Raw)))
              .getFile()
              .getContentCache());
      Contents.OrigEntry = Spelled;
      Contents.Filename = Spelled->getName();
    }
  for (const auto &[Raw, Name] : LineDirectives) {
    auto [File, Offset] = SM.getDecomposedLoc(Translate(Raw));
    if (const LineEntry *Line =
            SM.getLineTable().FindNearestLineEntry(File, Offset))
      const_cast<LineEntry *>(Line)->FilenameID =
          SM.getLineTableFilenameID(Name);
  }
}

uint64_t precompiledID(ASTWriter &Writer, const Decl *D) {
  return Writer.getDeclID(D).getRawValue();
}

bool isAfterLayer(const SourceManager &SM, SourceLocation Loc,
                  uint32_t BaseOffset) {
  return SM.getExpansionLoc(Loc).getRawEncoding() < BaseOffset;
}

void skipRestOfFile(Preprocessor &PP) {
  auto &Current = *static_cast<Lexer *>(PP.getCurrentFileLexer());
  Current.seek(Current.getBuffer().size(), true);
}

} // namespace cuda2ir
