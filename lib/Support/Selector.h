#pragma once

#include <string_view>

namespace cuda2ir {

/// Whether `--kernel Selector` means this kernel. A selector is a symbol, or a
/// name with or without its namespaces and template arguments.
bool selects(std::string_view Selector, std::string_view Kernel,
             std::string_view Symbol);

} // namespace cuda2ir
