// What translating and `check` share: `-j`, `--time-trace`, the progress line,
// and the report of a file that crashed.

#pragma once

#include "Command.h"

#include "Workers.h"

namespace cuda2ir {

class Batch {
public:
  /// Declares those options, and the ones that name the inputs.
  Batch(CLI::App &App, Session &S, const std::string &WhatInputs);
  Batch(const Batch &) = delete;

  /// Calls runInWorkers. A crash reaches Take as an error among the messages.
  Status run(const std::vector<Job> &Jobs,
             llvm::function_ref<CheckedFile(size_t)> Do,
             llvm::function_ref<void(CheckedFile)> Take);

  /// After run, if a trace was asked for.
  Status writeTrace() const;

  JobSource From;

private:
  bool takesValue(const std::string &Word) const;
  std::vector<std::string> wordsFor(const Job &Work) const;

  CLI::App &App;
  Session &S;
  unsigned Workers = 0;
  std::string TracePath, Trace;
};

} // namespace cuda2ir
