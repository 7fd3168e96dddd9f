// The launches that a GPU would refuse, which the emulator must not start.

#pragma once

#include "Bundle/Bundle.h"
#include "Kernel/KernelFacts.h"
#include "Target/Limits.h"

namespace cuda2ir::emulator {

std::optional<Dim3> clusterOf(const KernelRun &Run, const KernelFacts &Kernel);

/// What is wrong with the launch, if anything: "a block of 2048 x 1 x 1".
std::optional<std::string>
refusal(const KernelRun &Run, const KernelFacts &Kernel, const Limits &Limit);

} // namespace cuda2ir::emulator
