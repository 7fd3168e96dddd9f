// The times that `tune` measured, as a chart and as JSON.

#ifndef CUDA2IR_REPORT_TUNINGREPORT_H
#define CUDA2IR_REPORT_TUNINGREPORT_H

#include "Bundle/Tuning.h"

namespace cuda2ir {

/// Both end in a newline.
std::string formatReportText(const TuningReport &Report);
std::string formatReportJson(const TuningReport &Report);

} // namespace cuda2ir

#endif
