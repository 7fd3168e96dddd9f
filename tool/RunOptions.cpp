#include "RunOptions.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

void addRunOptions(CLI::App &App, RunOptions &Options) {
  RunRequest &Run = Options.Request.Run;
  App.add_option("--grid", Run.Grid,
                 "Blocks in the grid; by default as the file launches it")
      ->type_name("X[,Y,Z]");
  App.add_option("--block", Run.Block, "Threads in a block")
      ->type_name("X[,Y,Z]");
  App.add_option("--shared-bytes", Run.SharedBytes, "Dynamic shared memory")
      ->type_name("N");
  App.add_option("--arg", Run.Arguments,
                 "A scalar, or a buffer: [N], [N]:zeros, :iota, :random, "
                 ":random(LOW,HIGH) or :nans(N), or @FILE.npy")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  App.add_option("--seed", Run.Seed, "Seeds the input")->type_name("N");
  App.add_option("--rtol", Run.RelativeTolerance, "Relative tolerance")
      ->type_name("X");
  App.add_option("--atol", Run.AbsoluteTolerance, "Absolute tolerance")
      ->type_name("X");
  App.add_option("--timeout", Options.Settings.TimeoutSeconds,
                 "Seconds that one launch may take")
      ->check(CLI::PositiveNumber);
  App.add_option("--bundle", Options.BundleFolder,
                 "Write the job there for cuda2ir-run, and do not run it")
      ->type_name("DIR")
      ->each([&](const std::string &) { Options.Request.RunsHere = false; });
}

void addValidateOptions(CLI::App &App, RunOptions &Run,
                        ValidateOptions &Options) {
  App.add_option("--expect", Run.Request.Run.Expectations,
                 "What the kernel must leave in a buffer")
      ->type_name("NAME=@FILE.npy")
      ->allow_extra_args(false);
  App.add_option("--save", Run.Settings.SaveFolder,
                 "Write each buffer there after the run, as NAME.npy")
      ->type_name("DIR")
      ->excludes("--bundle");
  App.add_option("--launch", Options.LaunchFile,
                 "Take kernels, launches and arguments from a TOML file")
      ->type_name("FILE");
  App.add_option("--write-launch", Options.LaunchOutput,
                 "Write such a file to edit, and run nothing")
      ->type_name("FILE")
      ->excludes("--bundle", "--save")
      ->each([&](const std::string &) { Run.Request.RunsHere = false; });
  App.add_option("--reference", Options.Reference,
                 "Compare with nvcc, or with our own unoptimised translation")
      ->check(CLI::IsMember({"nvcc", "O0"}));
}

} // namespace cuda2ir
