#include "Command.h"

#include "Frontend/Cache/Store.h"
#include "Report/DiagnosticJson.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

static Result<ExitStatus> cache(bool Clears, Session &S) {
  if (cacheFolder().empty())
    return unavailable("there is no cache; set CUDA2IR_CACHE_DIR to have one");
  if (Clears)
    CUDA2IR_TRY(clearCache());
  CacheSummary Now = summarizeCache();
  if (S.Format == "json")
    S.Out << formatJson({{"version", 1},
                         {"folder", Now.Folder},
                         {"entries", Now.Entries},
                         {"bytes", Now.Bytes},
                         {"limit_bytes", Now.Limit}});
  else
    S.Out << "folder   " << Now.Folder << "\nentries  " << Now.Entries
          << "\nsize     " << (Now.Bytes >> 20) << " of " << (Now.Limit >> 20)
          << " MiB\n";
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
