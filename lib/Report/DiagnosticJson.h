// Diagnostics as JSON, and the one way that our reports write JSON.

#pragma once

#include "Support/Diagnostic.h"

#include <nlohmann/json_fwd.hpp>

namespace cuda2ir {

using Json = nlohmann::ordered_json;

/// Indented and ending in a newline. Bytes that are not UTF-8 are replaced.
std::string formatJson(const Json &Value);

Json toJson(const SourcePosition &Position);
Json toJson(const Diagnostic &Message);
std::string formatDiagnosticsJson(const Diagnostics &Messages);

} // namespace cuda2ir
