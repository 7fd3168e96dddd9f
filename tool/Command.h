// A subcommand declares its options and prints; lib/Driver does the work.

#pragma once

#include "Crash.h"

#include "Driver/Jobs.h"

#include <functional>
#include <iosfwd>
#include <memory>

namespace CLI {
class App;
} // namespace CLI

namespace cuda2ir {

/// What every subcommand is given.
struct Session {
  std::ostream &Out, &Errors;
  CompileOptions Options;
  std::string Format = "text";
  std::vector<std::string> Words; ///< The command line, after our name.
  bool LogsProgress = false; ///< Show progress even where there is no terminal.

  void print(const Diagnostics &Messages) const;
  /// On a terminal, shows which of several jobs is at work. Empty clears it.
  void showProgress(size_t Index, size_t Count, const std::string &What) const;
  void clearProgress() const { showProgress(0, 2, ""); }
  bool reportsToFile() const {
    return !Options.Output.empty() && Options.Output != "-";
  }
  /// To the file that `-o` names, or else to Out.
  Status writeReport(const std::string &Text) const;
  /// Prints the failure, and returns its exit status.
  ExitStatus fail(const Failure &Why) const;
};

/// Declares options on the App, and returns what runs once they are parsed.
using Action = std::function<Result<ExitStatus>()>;
Action defineTranslate(CLI::App &App, Session &S);
Action defineInspect(CLI::App &App, Session &S);
Action defineCheck(CLI::App &App, Session &S);
Action defineValidate(CLI::App &App, Session &S);
Action defineTune(CLI::App &App, Session &S);
Action defineCache(CLI::App &App, Session &S);
Action defineDoctor(CLI::App &App, Session &S);

void addProfileOption(CLI::App &App, std::string &Path);
/// FILE, `-p`, `--shard` and `--profile`.
void addInputOptions(CLI::App &App, JobSource &From, const std::string &What);
/// Our own options that steer a translation.
void addCompileOptions(CLI::App &App, Session &S);
/// `--grid`, `--arg` and the other options that describe a launch.
struct BundleRequest;
void addLaunchOptions(CLI::App &App, BundleRequest &Request);
void addBaselineOptions(CLI::App &App, std::string &Known, std::string &New);
void addDisableOption(CLI::App &App, Session &S);
void addFormatOption(CLI::App &App, Session &S,
                     const std::vector<std::string> &Formats = {"text",
                                                                "json"});

ExitStatus runTool(std::vector<std::string> Words, std::ostream &Out,
                   std::ostream &Errors);
int runAsNvcc(const std::vector<std::string> &Words, std::ostream &Out,
              std::ostream &Errors);
int runAsCicc(const std::vector<std::string> &Words, std::ostream &Errors);
/// Nothing unless a program for the CPU has started us, to link its kernel.
std::optional<int> runAsLinker(const std::vector<std::string> &Words,
                               std::ostream &Errors);

} // namespace cuda2ir
