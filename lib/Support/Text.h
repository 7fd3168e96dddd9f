// Text files as editors save them, and what to know before parsing one.

#ifndef CUDA2IR_SUPPORT_TEXT_H
#define CUDA2IR_SUPPORT_TEXT_H

#include "Support/Result.h"

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace cuda2ir {

/// Gives the text without a byte-order mark and with plain line ends. UTF-16 is
/// refused by name.
Result<std::string> readText(const std::filesystem::path &Path,
                             uint64_t MaxBytes = uint64_t(1) << 30);

/// None of our formats nests deeply, and a file of nothing but '[' would cost a
/// parser its stack or many times the file's size.
Status checkJsonDepth(std::string_view Text);

} // namespace cuda2ir

#endif
