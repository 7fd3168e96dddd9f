// The options for `--program`, which `cuda2ir validate` and `cuda2ir-run`
// share.

#pragma once

#include <CLI/CLI.hpp>

namespace cuda2ir {

/// Options is a ProgramOptions. Returns the option `--program` itself.
CLI::Option *addProgramOptions(CLI::App &App, auto &Options) {
  CLI::Option *Program =
      App.add_option("--program", Options.Command,
                     "Check the launches that this nvcc-built program makes")
          ->type_name("COMMAND");
  App.add_option("--launches", Options.Launches,
                 "How many launches of each kernel to check")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str()
      ->needs(Program);
  App.add_option("--stop-after", Options.StopAfterSeconds,
                 "End the program after this many seconds")
      ->check(CLI::Range(0.001, 1e9))
      ->needs(Program);
  App.add_flag("--stop-when-done", Options.StopWhenDone,
               "End the program once every kernel has been replayed")
      ->needs(Program);
  App.add_option("--memory-limit", Options.MemoryLimitMiB,
                 "The most device memory to save for one launch, in MiB")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str()
      ->needs(Program);
  return Program;
}

} // namespace cuda2ir
