#include "Report/DiagnosticJson.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

std::string formatJson(const Json &Value) {
  return Value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json toJson(const SourcePosition &Position) {
  return {{"file", Position.File},
          {"line", Position.Line},
          {"column", Position.Column}};
}

Json toJson(const Diagnostic &Message) {
  Json Out = toJson(Message.Position);
  Out["severity"] = severityName(Message.Level);
  Out["rule"] = Message.Rule;
  Out["message"] = Message.Message;
  Out["notes"] = Json::array();
  for (const Diagnostic &Note : Message.Notes)
    Out["notes"].push_back(toJson(Note));
  return Out;
}

std::string formatDiagnosticsJson(const Diagnostics &Messages) {
  Json List = Json::array();
  for (const Diagnostic &Message : Messages)
    List.push_back(toJson(Message));
  return formatJson({{"version", 1}, {"diagnostics", List}});
}

} // namespace cuda2ir
