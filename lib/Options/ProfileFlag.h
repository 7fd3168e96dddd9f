// nvcc has a switch `--profile`, for gprof, and we have `--profile FILE`.

#pragma once

#include <string>
#include <vector>

namespace cuda2ir {

/// Rewrites `--profile FILE` as `--profile=FILE`, which is only ours. Before a
/// flag or an input of a compiler, `--profile` stays nvcc's switch.
std::vector<std::string> joinProfileFlag(std::vector<std::string> Words);

} // namespace cuda2ir
