// Judges a kernel's launches against an architecture's limits. A false alarm
// costs more than a miss, so each rule rests only on values that are certain.

#ifndef CUDA2IR_CHECK_CHECKS_H
#define CUDA2IR_CHECK_CHECKS_H

#include "Kernel/KernelFacts.h"
#include "Target/Limits.h"

namespace cuda2ir {

Diagnostics checkLaunches(const KernelFacts &Kernel, const Limits &Limit,
                          const std::string &Architecture);

} // namespace cuda2ir

#endif
