// Both ends of the protocol between the parent and its worker:
//
//   worker:  true and the GpuInfo, or false and the reason
//   parent:  a Command                                 } for each
//   worker:  {KernelStarted | KernelEnded} Finished,   } launch
//            then the Execution                        }

#include "Gpu/Runner.h"

#include "Gpu/CudaDriver.h"
#include "Gpu/Launcher.h"
#include "Gpu/Scrubber.h"
#include "Gpu/Worker.h"
#include "Ptx/Unfuse.h"

#include "Support/Assert.h"

namespace cuda2ir {

/// The time limit for everything but the kernel: start-up, the JIT and copies.
static constexpr int SetupSeconds = 600;

namespace {
enum Progress : uint64_t { Silence, KernelStarted, KernelEnded, Finished };

struct Command {
  size_t Module, Run; ///< Indices into the bundle, which the worker inherits.
  LaunchRequest Request;
  std::optional<size_t> Trial;
};
} // namespace

static auto fieldsOf(GpuInfo &Info) {
  return std::tie(Info.Name, Info.Architecture, Info.DriverVersion);
}
static auto fieldsOf(StrayWrite &Stray) {
  return std::tie(Stray.Buffer, Stray.Offset);
}
static auto fieldsOf(Execution &Seen) {
  return std::tie(Seen.Outcome, Seen.Detail, Seen.Buffers, Seen.StrayWrites,
                  Seen.Microseconds);
}

static void serve(const Bundle &Job, Channel &Line) {
  Result<CudaDriver> Driver = CudaDriver::open();
  Result<GpuInfo> Info = Driver ? Driver->info() : Driver.failure();
  Line.send(bool(Info));
  if (!Info)
    return Line.send(Info.failure().Message);
  Line.send(*Info);

  Scrubber Shared(*Driver);
  while (true) {
    auto [UnitIndex, RunIndex, Request, Trial] = Line.receive<Command>();
    if (Line.state() != Channel::Open)
      return;
    const BundleModule &Unit = Job.Modules[UnitIndex];
    KernelRun Run = Unit.Runs[RunIndex].input(Request.Input);
    if (!Request.IsOurs)
      Run = Run.referenceSide();
    if (Trial)
      Run.setGeometry(Run.Trials[*Trial]);
    Run.Seed += Request.Variant == LaunchRequest::OtherSeed;
    bool IsOurs = Request.IsOurs;
    bool IsPerturbed = Request.Variant == LaunchRequest::Unoptimized;
    std::string Ptx = IsOurs ? Unit.Ptx : Unit.ReferencePtx;
    if (Request.Variant == LaunchRequest::Unfused || IsPerturbed)
      Ptx = unfusePtx(Ptx);
    Execution Seen = launchOnGpu(
        *Driver, Shared, Ptx, IsOurs ? Run.Symbol : Run.referenceEntry(), Run,
        Trial.has_value(),
        [&](bool Running) { Line.send(Running ? KernelStarted : KernelEnded); },
        IsPerturbed);
    Line.send(Finished);
    Line.send(Seen);
  }
}

namespace {
/// The parent's end. It keeps one worker for as long as that stays sound.
class GpuSession {
public:
  explicit GpuSession(const Bundle &Job) : Job(Job) {}

  Result<GpuInfo> startWorker();
  Execution execute(size_t Unit, size_t Run, LaunchRequest Request,
                    double Seconds, std::optional<size_t> Trial = {});

private:
  std::string dropLostWorker();

  const Bundle &Job;
  std::unique_ptr<Worker> Current;
};
} // namespace

std::string GpuSession::dropLostWorker() {
  assert(Current->Line.state() != Channel::Open && "the worker still answers");
  bool TimedOut = Current->Line.state() == Channel::TimedOut;
  std::string Ending = std::exchange(Current, nullptr)->stop();
  return TimedOut ? "the driver gave no answer in " +
                        std::to_string(SetupSeconds) + " s"
                  : "the worker process ended with " + Ending;
}

Result<GpuInfo> GpuSession::startWorker() {
  CUDA2IR_TRY_VALUE(Started,
                    Worker::start([&](Channel &Line) { serve(Job, Line); }));
  Current = std::move(Started);
  Channel &Line = Current->Line;
  Line.setTimeLimit(SetupSeconds);
  Result<GpuInfo> Info = Line.receive<bool>()
                             ? Result(Line.receive<GpuInfo>())
                             : unavailable(Line.receive<std::string>());
  if (Line.state() != Channel::Open)
    return unavailable("no GPU to run on: " + dropLostWorker());
  if (!Info)
    Current.reset();
  return Info;
}

Execution GpuSession::execute(size_t Unit, size_t Run, LaunchRequest Request,
                              double Seconds, std::optional<size_t> Trial) {
  if (!Current)
    if (Result<GpuInfo> Started = startWorker(); !Started)
      return {Execution::Unavailable,
              "could not run: " + Started.failure().Message};
  Channel &Line = Current->Line;
  Line.send(Command{Unit, Run, Request, Trial});

  Progress Reached = Silence;
  while (Reached != Finished && Line.state() == Channel::Open) {
    Line.setTimeLimit(Reached == KernelStarted ? Seconds : SetupSeconds);
    if (Progress Next = Line.receive<Progress>())
      Reached = Next;
  }
  Execution Seen = Line.receive<Execution>();
  if (Line.state() == Channel::Open) {
    if (poisonsProcess(Seen))
      Current.reset();
    return Seen;
  }

  if (Reached != KernelStarted)
    return {Execution::Unavailable, "could not run: " + dropLostWorker()};
  if (Line.state() == Channel::Closed)
    return {Execution::Faulted, "crashed: " + dropLostWorker()};
  Current.reset();
  return {Execution::TimedOut, describeTimeLimit(Seconds)};
}

Result<GpuInfo> queryGpu() {
  Bundle Nothing;
  return GpuSession(Nothing).startWorker();
}

Result<ValidationReport> runBundleOnGpu(const Bundle &Job,
                                        const RunSettings &Options) {
  CUDA2IR_TRY(checkRunnable(Job, Options));
  GpuSession Session(Job);
  CUDA2IR_TRY_VALUE(Info, Session.startWorker());
  return validateAllRuns(Job, Options, {"gpu", Info.Name, Info.Architecture},
                         [&](size_t U, size_t R) {
                           const BundleModule &Unit = Job.Modules[U];
                           return validateRun(
                               Unit, Unit.Runs[R],
                               [&](LaunchRequest Request) {
                                 return Session.execute(
                                     U, R, Request,
                                     Options.secondsFor(Request));
                               },
                               Options.TimeoutSeconds);
                         });
}

Result<TuningReport> tuneBundleOnGpu(const Bundle &Job,
                                     const RunSettings &Options) {
  CUDA2IR_TRY(checkRunnable(Job, Options));
  GpuSession Session(Job);
  CUDA2IR_TRY_VALUE(Info, Session.startWorker());
  TuningReport Report{Info.Name, Info.Architecture};
  for (size_t U = 0; U < Job.Modules.size(); ++U) {
    const BundleModule &Unit = Job.Modules[U];
    for (size_t R = 0; R < Unit.Runs.size(); ++R)
      Report.Kernels.push_back(
          tuneRun(Unit, Unit.Runs[R], [&](std::optional<size_t> Trial) {
            return Session.execute(U, R, {}, Options.TimeoutSeconds, Trial);
          }));
  }
  return Report;
}

} // namespace cuda2ir
