// The verdicts of `validate`, as text and as JSON.

#ifndef CUDA2IR_REPORT_VALIDATIONREPORT_H
#define CUDA2IR_REPORT_VALIDATIONREPORT_H

#include "Bundle/Verdict.h"

namespace cuda2ir {

/// Both end in a newline.
std::string formatReportText(const ValidationReport &Report);
std::string formatReportJson(const ValidationReport &Report);

} // namespace cuda2ir

#endif
