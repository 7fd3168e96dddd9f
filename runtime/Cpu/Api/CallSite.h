// Where the program called the API from.

#pragma once

#include "Report/Rules.h"

#include <array>

namespace cuda2ir::cpu {

struct CallSite {
  /// Return addresses outside this library, innermost first, and then nulls.
  std::array<void *, 4> Frames = {};

  static CallSite current();
  /// A finding at the innermost line that is not in the toolkit's or the
  /// system's headers. Without line tables, a note names the function.
  Diagnostic finding(Rule Which, std::string Message) const;
  auto operator<=>(const CallSite &) const = default;
};

} // namespace cuda2ir::cpu
