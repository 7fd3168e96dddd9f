// The options of a run, from the environment variable CUDA2IR_CPU.

#pragma once

#include "Support/Result.h"

#include <set>

namespace cuda2ir::cpu {

struct Settings {
  enum FormatType { Text, Json, Sarif, JUnit };

  bool Checks = true, WarningsAreErrors = false;
  std::set<std::string> Disabled; ///< Names of rules.
  FormatType Format = Text;
  std::string Output; ///< The report's file, if any.
  double Seconds = 0; ///< For one launch, or 0 for no limit.
  int Multiprocessors = 4;
};

/// Fails as a usage error.
Result<Settings> parseSettings(const std::string &Words);

} // namespace cuda2ir::cpu
