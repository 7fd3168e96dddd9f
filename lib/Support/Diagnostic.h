// A message about a place in the user's code, as a plain value. The front end,
// the back end and the checks all make these; the tools print them.

#pragma once

#include <string>
#include <vector>

namespace cuda2ir {

enum class Severity { Note, Remark, Warning, Error };

const char *severityName(Severity Level);

struct SourcePosition {
  std::string File;
  unsigned Line = 0;   ///< 0 when the position is unknown.
  unsigned Column = 0; ///< In bytes, from 1.

  bool operator==(const SourcePosition &) const = default;
};

struct Diagnostic {
  Severity Level = Severity::Error;
  SourcePosition Position;
  std::string Message;
  std::string Rule;       ///< A rule's name or a -W flag, or empty.
  std::string SourceLine; ///< The text of Position's line, or empty.
  std::vector<Diagnostic> Notes;
};

using Diagnostics = std::vector<Diagnostic>;

bool hasErrors(const Diagnostics &List);

/// `file:line:column: error: message [rule]`, the source line, a caret, and
/// the same for each note.
std::string formatDiagnostic(const Diagnostic &Message);

/// The text of Position's line, or nothing if the file cannot be read.
std::string readSourceLine(const SourcePosition &Position);

} // namespace cuda2ir
