// Both ends of the talk with the worker:
//
//   worker:  an error or nothing, then the GpuInfo
//   parent:  module, run, LaunchRequest, trial           } for each
//   worker:  {KernelStarted | KernelEnded} Finished,   } launch
//            then the Execution                        }

#include "Gpu/Runner.h"

#include "Gpu/CudaDriver.h"
#include "Gpu/Launcher.h"
#include "Gpu/Scrubber.h"
#include "Gpu/Worker.h"
#include "Ptx/Unfuse.h"

#include <bit>

namespace cuda2ir {

/// For all that is not the kernel: starting the driver, the JIT, the copies.
static constexpr int SetupSeconds = 600;

namespace {
enum Progress : uint64_t { Silence, KernelStarted, KernelEnded, Finished };
} // namespace

static void sendExecution(Channel &Line, const Execution &Seen) {
  Line.sendNumber(Seen.Outcome);
  Line.sendText(Seen.Detail);
  Line.sendNumber(Seen.Buffers.size());
  for (const std::string &Bytes : Seen.Buffers)
    Line.sendText(Bytes);
  Line.sendNumber(Seen.StrayWrites.size());
  for (const StrayWrite &Stray : Seen.StrayWrites) {
    Line.sendText(Stray.Buffer);
    Line.sendNumber(Stray.Offset);
  }
  Line.sendNumber(Seen.Microseconds.size());
  for (double Time : Seen.Microseconds)
    Line.sendNumber(std::bit_cast<uint64_t>(Time));
}

static Execution receiveExecution(Channel &Line) {
  Execution Seen;
  Seen.Outcome = Execution::OutcomeType(Line.receiveNumber());
  Seen.Detail = Line.receiveText();
  Seen.Buffers.resize(Line.receiveNumber());
  for (std::string &Bytes : Seen.Buffers)
    Bytes = Line.receiveText();
  Seen.StrayWrites.resize(Line.receiveNumber());
  for (StrayWrite &Stray : Seen.StrayWrites) {
    Stray.Buffer = Line.receiveText();
    Stray.Offset = Line.receiveNumber();
  }
  Seen.Microseconds.resize(Line.receiveNumber());
  for (double &Time : Seen.Microseconds)
    Time = std::bit_cast<double>(Line.receiveNumber());
  return Seen;
}

static void serve(const Bundle &Job, Channel &Line) {
  Result<CudaDriver> Driver = CudaDriver::open();
  Result<GpuInfo> Info = Driver ? Driver->info() : Driver.failure();
  Line.sendText(Info ? "" : Info.failure().Message);
  if (!Info)
    return;
  Line.sendText(Info->Name);
  Line.sendText(Info->Architecture);
  Line.sendNumber(Info->DriverVersion);

  Scrubber Shared(*Driver);
  while (true) {
    size_t UnitIndex = Line.receiveNumber(), RunIndex = Line.receiveNumber();
    LaunchRequest Request;
    Request.Input = Line.receiveNumber();
    Request.IsOurs = Line.receiveNumber();
    Request.Variant = LaunchRequest::VariantType(Line.receiveNumber());
    size_t Trial = Line.receiveNumber(); // From 1, or 0 for none.
    if (Line.state() != Channel::Open)
      return;
    const BundleModule &Unit = Job.Modules[UnitIndex];
    KernelRun Run = Unit.Runs[RunIndex].input(Request.Input);
    if (Trial)
      Run.setGeometry(Run.Trials[Trial - 1]);
    Run.Seed += Request.Variant == LaunchRequest::OtherSeed;
    bool IsOurs = Request.IsOurs;
    bool IsPerturbed = Request.Variant == LaunchRequest::Unoptimized;
    std::string Ptx = IsOurs ? Unit.Ptx : Unit.ReferencePtx;
    if (Request.Variant == LaunchRequest::Unfused || IsPerturbed)
      Ptx = unfusePtx(Ptx);
    Execution Seen = launchOnGpu(
        *Driver, Shared, Ptx, IsOurs ? Run.Symbol : Run.referenceEntry(), Run,
        Trial != 0,
        [&](bool Running) {
          Line.sendNumber(Running ? KernelStarted : KernelEnded);
        },
        IsPerturbed);
    Line.sendNumber(Finished);
    sendExecution(Line, Seen);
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
  if (std::string Error = Line.receiveText(); !Error.empty()) {
    Current.reset();
    return unavailable(Error);
  }
  GpuInfo Info;
  Info.Name = Line.receiveText();
  Info.Architecture = Line.receiveText();
  Info.DriverVersion = Line.receiveNumber();
  if (Line.state() != Channel::Open)
    return unavailable("no GPU to run on: " + dropLostWorker());
  return Info;
}

Execution GpuSession::execute(size_t Unit, size_t Run, LaunchRequest Request,
                              double Seconds, std::optional<size_t> Trial) {
  if (!Current)
    if (Result<GpuInfo> Started = startWorker(); !Started)
      return {Execution::Unavailable,
              "could not run: " + Started.failure().Message};
  Channel &Line = Current->Line;
  Line.sendNumber(Unit);
  Line.sendNumber(Run);
  Line.sendNumber(Request.Input);
  Line.sendNumber(Request.IsOurs);
  Line.sendNumber(Request.Variant);
  Line.sendNumber(Trial ? *Trial + 1 : 0);

  Progress Reached = Silence;
  while (Reached != Finished && Line.state() == Channel::Open) {
    Line.setTimeLimit(Reached == KernelStarted ? Seconds : SetupSeconds);
    if (Progress Next = Progress(Line.receiveNumber()))
      Reached = Next;
  }
  Execution Seen = receiveExecution(Line);
  if (Line.state() == Channel::Open) {
    if (spoilsProcess(Seen))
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
  CUDA2IR_TRY_VALUE(
      Verdicts, validateAllRuns(Job, Options, [&](size_t U, size_t R) {
        const BundleModule &Unit = Job.Modules[U];
        return validateRun(Unit, Unit.Runs[R], [&](LaunchRequest Request) {
          return Session.execute(U, R, Request, Options.secondsFor(Request));
        });
      }));
  return ValidationReport{"gpu", Info.Name, Info.Architecture,
                          std::move(Verdicts)};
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
