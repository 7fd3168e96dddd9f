#include "Command.h"

#include "Driver/Doctor.h"
#include "Report/DiagnosticJson.h"

#include <iomanip>
#include <nlohmann/json.hpp>

namespace cuda2ir {

static Result<ExitStatus> doctor(Session &S) {
  ExitStatus Status = ExitStatus::Success;
  Json List = Json::array();
  for (const Component &Part : examineMachine(S.Options)) {
    bool Missing = Part.Found.empty();
    if (Missing && Part.Required)
      Status = ExitStatus::Inconclusive;
    List.push_back({{"name", Part.Name},
                    {"required", Part.Required},
                    {"found", !Missing},
                    {"detail", Missing ? Part.Advice : Part.Found}});
    if (S.Format == "text")
      S.Out << std::left << std::setw(15) << Part.Name
            << (Missing ? "missing: " + Part.Advice : Part.Found) << '\n';
  }
  if (S.Format == "json")
    S.Out << formatJson({{"version", 1}, {"components", List}});
  return Status;
}

Action defineDoctor(CLI::App &App, Session &S) {
  addFormatOption(App, S);
  return [&S] { return doctor(S); };
}

} // namespace cuda2ir
