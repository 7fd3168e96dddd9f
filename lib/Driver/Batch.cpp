#include "Driver/Batch.h"

#include "Driver/Forks.h"
#include "Driver/Retry.h"
#include "Driver/TimeTrace.h"
#include "Driver/Translate.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Threading.h"

#include <cstring>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace cuda2ir {
namespace {

// A result crosses to the parent as bytes. Both sides are one program, and
// `carry` lists the fields once for both directions.

struct Packer {
  std::string Bytes;
  void raw(void *Data, size_t Size) {
    Bytes.append(static_cast<char *>(Data), Size);
  }
};

struct Unpacker {
  StringRef Bytes;
  void raw(void *Data, size_t Size) {
    std::memcpy(Data, Bytes.data(), std::min(Size, Bytes.size()));
    Bytes = Bytes.substr(Size);
  }
};

template <class Way, class T> void carry(Way &W, T &Value) {
  auto Each = [&](auto &...Fields) { (carry(W, Fields), ...); };
  // A new field breaks these bindings, and so cannot be forgotten.
  if constexpr (std::is_scalar_v<T>) {
    W.raw(&Value, sizeof Value);
  } else if constexpr (std::is_same_v<T, SourcePosition>) {
    auto &[File, Line, Column] = Value;
    Each(File, Line, Column);
  } else if constexpr (std::is_same_v<T, Diagnostic>) {
    auto &[Level, Position, Message, Rule, SourceLine, Notes] = Value;
    Each(Level, Position, Message, Rule, SourceLine, Notes);
  } else if constexpr (std::is_same_v<T, CheckedKernel>) {
    auto &[Name, Symbol, Position, Registers, Spills, Local, Launches, Known] =
        Value;
    Each(Name, Symbol, Position, Registers, Spills, Local, Launches, Known);
  } else if constexpr (std::is_same_v<T, CheckedFile>) {
    auto &[Path, Arch, Ended, Messages, Kernels] = Value;
    Each(Path, Arch, Ended, Messages, Kernels);
  } else {
    size_t Size = Value.size();
    carry(W, Size);
    Value.resize(Size);
    if constexpr (std::is_same_v<T, std::string>)
      W.raw(Value.data(), Size);
    else
      for (auto &Element : Value)
        carry(W, Element);
  }
}

/// A container may see every core of its host and be allowed the time of two.
unsigned usableCores() {
  uint64_t Cores = hardware_concurrency().compute_thread_count();
  if (Result<std::string> Limit = readFile("/sys/fs/cgroup/cpu.max")) {
    auto [Quota, Period] = StringRef(*Limit).trim().split(' ');
    uint64_t Allowed, Of;
    if (!Quota.getAsInteger(10, Allowed) && !Period.getAsInteger(10, Of) && Of)
      Cores = std::clamp<uint64_t>((Allowed + Of - 1) / Of, 1, Cores);
  }
  return Cores;
}

/// Clang and LLVM grow the heap by tens of megabytes in small steps. One step,
/// in huge pages, saves the system calls and most of the page faults.
void prepareHeap() {
#ifdef __GLIBC__
  constexpr int Step = 64 << 20;
  ::mallopt(M_TOP_PAD, Step);
  ::mallopt(M_MMAP_THRESHOLD, Step / 4);
  auto Begin = alignTo(uintptr_t(::sbrk(0)), ::getpagesize());
  void *volatile Grown = std::malloc(Step / 8);
  if (auto End = uintptr_t(::sbrk(0)); End > Begin)
    ::madvise(reinterpret_cast<void *>(Begin), End - Begin, MADV_HUGEPAGE);
  std::free(Grown);
#endif
}

std::string architectureOf(const Job &Work) {
  return Work.Arch.value_or(defaultArchitecture(Work.Kit.Cuda)).name();
}

JobResult resultOf(const Job &Work, Forked Ended) {
  JobResult Done{{Work.Input, architectureOf(Work), ExitStatus::Bug},
                 std::move(Ended.Printed),
                 std::move(Ended.PrintedErrors)};
  if (Ended.Reply) {
    Unpacker From{*Ended.Reply};
    carry(From, Done.File);
    carry(From, Done.Trace);
    std::vector<std::string> Inputs;
    carry(From, Inputs);
    for_each(Inputs, noteInput);
  } else if (const Failure &Why = Ended.Reply.failure();
             Why.Status == ExitStatus::Bug) {
    Done.Crash = Why.Message;
  } else {
    Done.File.Status = Why.Status;
    Done.File.Messages.push_back({Severity::Error, {Work.Input}, Why.Message});
  }
  return Done;
}

} // namespace

void runBatch(const std::vector<Job> &Jobs, const BatchOptions &Options,
              function_ref<CheckedFile(size_t)> Do,
              function_ref<void(size_t, JobResult)> Take) {
  auto Run = [&](size_t I) {
    prepareHeap();
    JobResult Done;
    auto Work = [&] { Done.File = Do(I); };
    if (Options.Traces)
      Done.Trace = traceTime(Jobs[I].Input, architectureOf(Jobs[I]), Work);
    else
      Work();
    return Done;
  };
  if (Jobs.size() == 1)
    return Take(0, Run(0));

  // Workers would each get a part of it.
  if (any_of(Jobs, [](const Job &Work) {
        return Work.Input == "-" || is_contained(Work.Linked, "-");
      }))
    (void)readStandardInput();
  auto RunInWorker = [&](size_t I) {
    size_t Known = notedInputs().size();
    JobResult Done = Run(I);
    // A report must not replace a header that only this worker has read.
    std::vector<std::string> Inputs =
        ArrayRef(notedInputs()).drop_front(Known).vec();
    Packer To;
    carry(To, Done.File);
    carry(To, Done.Trace);
    carry(To, Inputs);
    return std::move(To.Bytes);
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
             if (!Done.Crash.empty() && Jobs[I].Options.UseCache &&
                 rewindInputs())
               Done = RunWithoutCache(I);
             Take(I, std::move(Done));
           });
}

} // namespace cuda2ir
