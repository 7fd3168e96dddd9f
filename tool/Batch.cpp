#include "Batch.h"

#include "Driver/Flags.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"
#include "TimeTrace.h"

#include <CLI/CLI.hpp>

namespace cuda2ir {

Batch::Batch(CLI::App &App, Session &S, const std::string &WhatInputs)
    : App(App), S(S) {
  addInputOptions(App, From, WhatInputs);
  App.add_option("-j,--jobs", Workers, "Use this many cores; by default all")
      ->type_name("N")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->check(CLI::Range(1, 4096).description(""));
  App.add_flag("--time-trace{cuda2ir-trace.json}", TracePath,
               "Write where the time went, as a Chrome trace; =FILE names it");
}

bool Batch::takesValue(const std::string &Word) const {
  if (!Word.starts_with('-') || Word == "-")
    return false;
  if (const CLI::Option *Ours = App.get_option_no_throw(Word))
    return Ours->get_items_expected_max() > 0;
  CompileOptions Ignored;
  return !takeFlags({Word}, Ignored, FlagContext::WordsAlone);
}

/// Our own command line, changed so that it runs only this job.
std::vector<std::string> Batch::wordsFor(const Job &Work) const {
  std::set<std::string> Inputs(From.Inputs.begin(), From.Inputs.end());
  std::vector<std::string> Kept;
  auto Word = S.Words.begin(), End = S.Words.end();
  for (; Word != End && *Word != "--"; ++Word) {
    std::string Name = Word->substr(0, Word->find('='));
    bool HasValue = Word + 1 != End && takesValue(*Word);
    bool Divides = Name == "--shard" || Name == "--jobs" ||
                   (Name.starts_with("-j") && Name != "-jobserver");
    if (!Divides && !Inputs.contains(*Word))
      Kept.insert(Kept.end(), Word, Word + 1 + HasValue);
    Word += HasValue;
  }
  for (const std::string &Input :
       Work.Linked.empty() ? std::vector{Work.Input} : Work.Linked)
    Kept.push_back(Input);
  Kept.insert(Kept.end(), Word, End);
  return Kept;
}

Status Batch::run(const std::vector<Job> &Jobs,
                  llvm::function_ref<CheckedFile(size_t)> Do,
                  llvm::function_ref<void(CheckedFile)> Take) {
  CUDA2IR_TRY(refuseOverwriting(TracePath));
  TimeTrace Times;
  auto Show = [&](size_t I) {
    if (I < Jobs.size())
      S.showProgress(I, Jobs.size(), Jobs[I].Input);
  };
  Show(0);
  runInWorkers(
      Jobs, {Workers, !TracePath.empty()}, Do, [&](size_t I, JobResult Done) {
        S.showProgress(I, Jobs.size(), "");
        S.Out << Done.Printed;
        S.Errors << Done.PrintedErrors;
        Times.add(Done.Trace);
        if (Done.Crash) {
          Diagnostic &Crash = Done.File.Messages.emplace_back(
              Diagnostic{Severity::Error,
                         {Jobs[I].Input},
                         "internal error for " + Done.File.Architecture + ": " +
                             *Done.Crash});
          Crash.Notes.push_back({Severity::Note, Crash.Position,
                                 "this is a bug in cuda2ir; to reproduce it: " +
                                     formatCommand(wordsFor(Jobs[I]))});
        }
        Take(std::move(Done.File));
        Show(I + 1);
      });
  Trace = Times.json();
  return success();
}

Status Batch::writeTrace() const {
  if (TracePath.empty())
    return success();
  CUDA2IR_TRY(writeFileAtomically(TracePath, Trace));
  // Standard error may be carrying the JSON.
  if (S.Format != "json")
    S.Errors << "the time trace is in '" << TracePath << "'\n";
  return success();
}

} // namespace cuda2ir
