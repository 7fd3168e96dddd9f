#include "Support/Diagnostic.h"

#include "Support/InputFiles.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace cuda2ir {

const char *severityName(Severity Level) {
  static constexpr const char *Names[] = {"note", "remark", "warning", "error"};
  return Names[static_cast<int>(Level)];
}

bool hasErrors(const Diagnostics &List) {
  return std::ranges::any_of(
      List, [](const Diagnostic &D) { return D.Level == Severity::Error; });
}

/// The source line and a caret that stays under its column on a terminal.
static std::string excerpt(std::string Line, unsigned Column) {
  std::string Caret;
  for (size_t I = 0; I < Line.size(); ++I) {
    auto Byte = static_cast<unsigned char>(Line[I]);
    if ((Byte < ' ' && Byte != '\t') || Byte == 0x7f)
      Line[I] = ' ';
    bool ContinuesUtf8 = (Byte & 0xc0) == 0x80;
    if (I + 1 < Column && !ContinuesUtf8)
      Caret += Byte == '\t' ? '\t' : ' ';
  }
  return Line + "\n" + Caret + "^\n";
}

std::string formatDiagnostic(const Diagnostic &Message) {
  const SourcePosition &At = Message.Position;
  std::string Text = At.File.empty() ? "cuda2ir" : At.File;
  if (At.Line)
    Text += ":" + std::to_string(At.Line) + ":" + std::to_string(At.Column);
  Text += std::string(": ") + severityName(Message.Level) + ": ";
  Text += Message.Message;
  if (!Message.Rule.empty())
    Text += " [" + Message.Rule + "]";
  Text += '\n';
  if (!Message.SourceLine.empty())
    Text += excerpt(Message.SourceLine, At.Column);
  for (const Diagnostic &Note : Message.Notes)
    Text += formatDiagnostic(Note);
  return Text;
}

static std::string lineOf(std::istream &&File, unsigned Number) {
  std::string Line;
  for (unsigned I = 0; I < Number; ++I)
    if (!std::getline(File, Line))
      return "";
  if (Line.ends_with('\r'))
    Line.pop_back();
  return Line;
}

std::string readSourceLine(const SourcePosition &Position) {
  if (Position.File == "<stdin>" &&
      std::ranges::count(notedInputs(), "/dev/stdin") && readStandardInput())
    return lineOf(std::istringstream(*readStandardInput()), Position.Line);
  std::error_code Ignored;
  return std::filesystem::is_regular_file(Position.File, Ignored)
             ? lineOf(std::ifstream(Position.File), Position.Line)
             : "";
}

} // namespace cuda2ir
