// The times that `tune` measured, as a chart and as JSON.

#ifndef CUDA2IR_REPORT_TUNINGREPORT_H
#define CUDA2IR_REPORT_TUNINGREPORT_H

#include "Bundle/Tuning.h"

namespace cuda2ir {

/// Format is `text` or `json`.
std::string formatTuning(const TuningReport &Report, const std::string &Format);

} // namespace cuda2ir

#endif
