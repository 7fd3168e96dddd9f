// `--source-in-ptx`.

#include "Backend/PrintedPtx.h"

#include "Support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

struct SourceFile {
  std::string Name;
  std::vector<std::string> Lines;
};

/// NVPTX escapes a string as C does, with three octal digits for a byte.
std::string unquote(StringRef Quoted) {
  StringRef Rest = Quoted.drop_front().drop_back();
  std::string Text;
  while (!Rest.empty()) {
    unsigned Byte = 0;
    bool IsOctal =
        Rest.consume_front("\\") && !Rest.take_front(3).getAsInteger(8, Byte);
    Text += IsOctal ? std::string(1, char(Byte)) : Rest.take_front().str();
    Rest = Rest.substr(IsOctal ? 3 : 1);
  }
  return Text;
}

SourceFile readSource(const std::string &Shown, const CompileOptions &Options) {
  std::vector<std::string> Paths = {Shown};
  for (const PrefixMap &Map : Options.PrefixMaps)
    if (Map.ForDebugInfo && Shown.starts_with(Map.To))
      Paths.push_back(Map.From + Shown.substr(Map.To.size()));
  SourceFile File{Shown};
  for (const std::string &Path : reverse(Paths))
    if (Result<std::string> Text =
            readFile(std::filesystem::path(Options.WorkingDirectory) / Path)) {
      for (StringRef Line : split(*Text, '\n'))
        File.Lines.push_back(Line.rtrim().str());
      break;
    }
  return File;
}

} // namespace

void interleaveSource(PrintedPtx &Ptx, const CompileOptions &Options) {
  // `.file 1 "name"` numbers a file, and `.loc 1 20 5` is its line 20.
  std::map<std::string_view, SourceFile> Files;
  for (const ptx::Statement &S : Ptx.Statements)
    if (S.Name == ".file" && S.Words.size() >= 2 && S.Words[1].size() >= 2)
      Files[S.Words[0]] = readSource(unquote(S.Words[1]), Options);

  std::pair<std::string_view, unsigned> Shown;
  for (const ptx::Statement &S : Ptx.Statements) {
    unsigned Number = 0;
    if (S.Name != ".loc" || !S.StartsLine || S.Words.size() < 2 ||
        !to_integer(S.Words[1], Number, 10))
      continue;
    const SourceFile &File = Files[S.Words[0]];
    if (!Number || Number > File.Lines.size() ||
        Shown == std::pair(S.Words[0], Number))
      continue;
    Shown = {S.Words[0], Number};
    std::string Comment = "//" + File.Name + ":" + std::to_string(Number) +
                          " " + File.Lines[Number - 1];
    // No byte of the source may end the comment or continue it.
    std::ranges::replace_if(
        Comment, [](char C) { return C >= 0 && C < ' '; }, ' ');
    Ptx.insertBefore(Ptx.linesOf(S.Text),
                     "\n" + StringRef(Comment).rtrim("\\ ").str() + "\n");
  }
}

} // namespace cuda2ir
