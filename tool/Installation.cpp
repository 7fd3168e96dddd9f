// `doctor` and `cache`.

#include "Command.h"

#include "Driver/Installation.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

static Result<ExitStatus> doctor(Session &S) {
  std::vector<Component> All = findComponents(S.Options);
  S.Out << formatComponents(All, S.Format);
  for (const Component &Part : All)
    if (Part.Required && Part.Found.empty())
      return ExitStatus::Inconclusive;
  return ExitStatus::Success;
}

Action defineDoctor(CLI::App &App, Session &S) {
  addFormatOption(App, S);
  return [&S] { return doctor(S); };
}

static Result<ExitStatus> cache(bool Clears, Session &S) {
  CUDA2IR_TRY_VALUE(Usage, measureCache(Clears));
  S.Out << formatCacheUsage(Usage, S.Format);
  return ExitStatus::Success;
}

Action defineCache(CLI::App &App, Session &S) {
  CLI::Option *Verb = App.add_option("action", "What to do; show by default")
                          ->check(CLI::IsMember({"show", "clear"}));
  CLI::Option *Clear =
      App.add_flag("--clear")->description("The same as clear");
  addFormatOption(App, S);
  return [=, &S] {
    return cache(*Clear || (*Verb && Verb->as<std::string>() == "clear"), S);
  };
}

} // namespace cuda2ir
