// The reports that CI systems read: SARIF 2.1.0 and JUnit XML. `check` and
// `validate` both come down to a list of cases, each with its messages.

#pragma once

#include "Bundle/Verdict.h"
#include "Report/CheckReport.h"

namespace cuda2ir {

struct ReportedCase {
  std::string Group, Name;
  Diagnostics Messages;
  bool Skipped = false;
};

std::vector<ReportedCase> casesOf(const CheckReport &Report);
std::vector<ReportedCase> casesOf(const ValidationReport &Report);

/// Paths below the working folder are written relative to it.
std::string formatSarif(const std::vector<ReportedCase> &Cases);
std::string formatJUnit(const std::string &Suite,
                        const std::vector<ReportedCase> &Cases);

} // namespace cuda2ir
