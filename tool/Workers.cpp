#include "Workers.h"

#include "Crash.h"
#include "Driver/FatalErrors.h"
#include "Support/Cores.h"
#include "Support/Files.h"
#include "Support/Forks.h"
#include "Support/InputFiles.h"
#include "Support/Serialize.h"
#include "TimeTrace.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <unistd.h>

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir {

// A new field breaks these bindings, so it cannot be forgotten.
static auto fieldsOf(SourcePosition &Value) {
  auto &[File, Line, Column] = Value;
  return std::tie(File, Line, Column);
}
static auto fieldsOf(Diagnostic &Value) {
  auto &[Level, Position, Message, Rule, SourceLine, Notes] = Value;
  return std::tie(Level, Position, Message, Rule, SourceLine, Notes);
}
static auto fieldsOf(CheckedKernel &Value) {
  auto &[Name, Symbol, Position, Registers, Spills, Local, Launches, Known] =
      Value;
  return std::tie(Name, Symbol, Position, Registers, Spills, Local, Launches,
                  Known);
}
static auto fieldsOf(CheckedFile &Value) {
  auto &[Path, Arch, Ended, Messages, Kernels] = Value;
  return std::tie(Path, Arch, Ended, Messages, Kernels);
}

namespace {

/// What a worker sends to its parent.
void serializeReply(const auto &Copy, JobResult &Done,
                    std::vector<std::string> &Inputs) {
  serialize(Copy, Done.File);
  serialize(Copy, Done.Trace);
  serialize(Copy, Inputs);
}

std::string architectureOf(const Job &Work) {
  return Work.Arch.value_or(defaultArchitecture(Work.Kit.Cuda)).name();
}

JobResult resultOf(const Job &Work, Forked Ended) {
  JobResult Done{{Work.Input, architectureOf(Work), ExitStatus::Bug},
                 std::move(Ended.Printed),
                 std::move(Ended.PrintedErrors)};
  if (Ended.Reply) {
    StringRef Bytes = *Ended.Reply;
    auto Read = [&](char *To, size_t Size) {
      assert(Size <= Bytes.size() && "a worker that succeeded sent everything");
      std::memcpy(To, Bytes.data(), Size);
      Bytes = Bytes.drop_front(Size);
    };
    std::vector<std::string> Inputs;
    serializeReply(Read, Done, Inputs);
    for_each(Inputs, noteInput);
  } else if (const Failure &Why = Ended.Reply.failure();
             Why.Status == ExitStatus::Bug) {
    Done.Crash = Why.Message;
  } else {
    Done.File.fail(Why, Work.Input);
  }
  return Done;
}

} // namespace

void runInWorkers(const std::vector<Job> &Jobs, const WorkerOptions &Options,
                  function_ref<CheckedFile(size_t)> Do,
                  function_ref<void(size_t, JobResult)> Take) {
  auto Run = [&](size_t I) {
    JobResult Done;
    auto Work = [&] { Done.File = Do(I); };
    if (Options.Traces)
      Done.Trace = traceTime(Jobs[I].Input, architectureOf(Jobs[I]), Work);
    else
      Work();
    return Done;
  };
  if (Options.Workers && !Jobs.empty())
    setThreads(std::max<size_t>(Options.Workers / Jobs.size(), 1));
  if (Jobs.size() == 1)
    return Take(0, Run(0));

  // Read standard input before forking, or each worker would get a part of it.
  if (any_of(Jobs, [](const Job &Work) {
        return Work.Input == "-" || is_contained(Work.Linked, "-");
      }))
    (void)readStandardInput();
  auto RunInWorker = [&](size_t I) {
    handleFatalErrors(abortFork, refuseInFork);
    size_t Known = notedInputs().size();
    JobResult Done = Run(I);
    // A report must not replace a header that only this worker has read.
    std::vector<std::string> Inputs =
        ArrayRef(notedInputs()).drop_front(Known).vec();
    std::string Bytes;
    serializeReply([&](char *From, size_t Size) { Bytes.append(From, Size); },
                   Done, Inputs);
    return Bytes;
  };
  auto RunWithoutCache = [&](size_t I) {
    JobResult Done;
    forkEach(
        1, 1,
        [&](size_t) {
          ::putenv(NoCacheSetting);
          return RunInWorker(I);
        },
        [&](size_t, Forked Ended) {
          Done = resultOf(Jobs[I], std::move(Ended));
        });
    return Done;
  };
  forkEach(Jobs.size(), Options.Workers ? Options.Workers : usableCores(),
           RunInWorker, [&](size_t I, Forked Ended) {
             JobResult Done = resultOf(Jobs[I], std::move(Ended));
             if (Done.Crash && Jobs[I].Options.UseCache && rewindInputs())
               Done = RunWithoutCache(I);
             Take(I, std::move(Done));
           });
}

} // namespace cuda2ir
