// What the readers and writers of our TOML files share.

#pragma once

#include "Support/Result.h"

// toml++ 3.3 asserts things that a bad file makes false, just before it would
// report that file, and under NDEBUG lets the compiler assume them.
#undef NDEBUG
#define TOML_ASSERT(Claim) static_assert(true)
#define TOML_EXCEPTIONS 0
#define TOML_MAX_NESTED_VALUES 32
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace cuda2ir {

/// Fails unless the file has a `version` from 1 to NewestVersion.
Result<toml::table> parseToml(std::string_view Text, int64_t NewestVersion);

Failure errorAt(const toml::node &Node, const std::string &Message);

std::string quoteForToml(std::string_view Text);

} // namespace cuda2ir
