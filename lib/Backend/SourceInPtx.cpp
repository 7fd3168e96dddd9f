#include "Backend/SourceInPtx.h"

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
  StringRef Rest = Quoted.trim().drop_front().drop_back();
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

/// Takes a directive and the number after it off the front of Line.
std::optional<unsigned> takeDirective(StringRef &Line, StringRef Name) {
  auto [Word, Rest] = getToken(Line);
  auto [Digits, Tail] = getToken(Rest);
  unsigned Number = 0;
  if (Word != Name || Digits.getAsInteger(10, Number))
    return std::nullopt;
  Line = Tail;
  return Number;
}

} // namespace

std::string interleaveSource(StringRef Ptx, const CompileOptions &Options) {
  std::map<unsigned, SourceFile> Files;
  for (StringRef Line : split(Ptx, '\n'))
    if (std::optional<unsigned> Index = takeDirective(Line, ".file");
        Index && Line.trim().size() >= 2)
      Files[*Index] = readSource(unquote(Line), Options);

  std::string Interleaved;
  std::pair<unsigned, unsigned> Shown;
  for (StringRef Line : split(Ptx.rtrim('\n'), '\n')) {
    StringRef Rest = Line;
    unsigned Number = 0;
    if (std::optional<unsigned> Index = takeDirective(Rest, ".loc");
        Index && to_integer(getToken(Rest).first, Number, 10) && Number &&
        Number <= Files[*Index].Lines.size() &&
        Shown != std::pair(*Index, Number)) {
      const SourceFile &File = Files[*Index];
      std::string Comment = "//" + File.Name + ":" + std::to_string(Number) +
                            " " + File.Lines[Number - 1];
      // No byte of the source may end the comment or continue it.
      std::ranges::replace_if(
          Comment, [](char C) { return C >= 0 && C < ' '; }, ' ');
      Interleaved += "\n" + StringRef(Comment).rtrim("\\ ").str() + "\n";
      Shown = {*Index, Number};
    }
    Interleaved += Line;
    Interleaved += '\n';
  }
  return Interleaved;
}

} // namespace cuda2ir
