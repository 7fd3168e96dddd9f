// The server never touches the driver, so it can fork a new worker for each
// that a kernel has ruined.

#include "Inject/Trial.h"

#include "Inject/GpuTurn.h"
#include "Inject/Outcome.h"

#include <cerrno>
#include <cstring>
#include <map>
#include <sys/socket.h>
#include <unistd.h>

namespace cuda2ir {
namespace {

/// For starting the driver, assembling PTX and copying memory.
constexpr double SetUpSeconds = 600;

/// The worker's side. It answers once when all is set up, and again when the
/// kernel has ended, so that the time limit covers only the kernel.
class TrialWorker {
public:
  TrialWorker(const ProgramJob &Job, Channel &Line) : Job(Job), Line(Line) {}

  void serve() {
    while (true) {
      bool IsOurs = Line.receive<bool>();
      TrialRequest Request = Line.receive<TrialRequest>();
      if (Line.state() != Channel::Open)
        return;
      Result<TrialAnswer> Ran = run(Request, IsOurs);
      Line.send<TrialAnswer>(
          Ran ? *Ran
              : TrialAnswer{TrialAnswer::Impossible, Ran.failure().Message});
    }
  }

private:
  Status start(const TrialRequest &Request) {
    if (!Driver) {
      CUDA2IR_TRY_VALUE(Opened, CudaDriver::open());
      CUDA2IR_TRY(Opened.chooseDevice(Request.Gpu));
      CUDA2IR_TRY(Opened.startContext());
      Driver = Opened;
    }
    return CUDA2IR_CALL(*Driver, cuCtxSetLimit, CU_LIMIT_STACK_SIZE,
                        Request.StackBytes);
  }

  Result<CUmodule> load(const std::string &Image) {
    if (auto It = Modules.find(Image); It != Modules.end())
      return It->second;
    CUmodule Module = nullptr;
    CUDA2IR_TRY_CALL(*Driver, cuModuleLoadData, &Module, Image.c_str());
    return Modules[Image] = Module;
  }

  Status setVariables(const TrialRequest &Request, CUmodule Module,
                      const Mirror &Memory) {
    for (const TrialRequest::Variable &V : Request.Variables) {
      const std::string &Symbol =
          Job.Modules[Request.Module].Variables[V.Index].Symbol;
      CUdeviceptr Address = 0;
      size_t Size = 0;
      auto Find = [&](const std::string &Name) {
        return Driver->cuModuleGetGlobal(&Address, &Size, Module,
                                         Name.c_str()) == CUDA_SUCCESS;
      };
      if ((Find(Symbol) || Find(comparableName(Symbol))) && Size == V.Size)
        CUDA2IR_TRY_CALL(*Driver, cuMemcpyDtoD, Address,
                         Memory.translate(V.Address), Size);
    }
    return success();
  }

  Result<TrialAnswer> run(TrialRequest &Request, bool IsOurs) {
    CUDA2IR_TRY(start(Request));
    Mirror Memory(*Driver);
    CUDA2IR_TRY(Memory.fill(Request.Memory));
    const ProgramModule &Unit = Job.Modules[Request.Module];
    if (!IsOurs && Request.OriginalCubin.empty())
      return unavailable("its code was not seen");
    CUDA2IR_TRY_VALUE(Module, load(IsOurs ? Unit.Ptx : Request.OriginalCubin));
    const std::string &Symbol =
        IsOurs ? Unit.Kernels[Request.Kernel].Symbol : Request.OriginalSymbol;
    CUfunction Kernel = nullptr;
    CUDA2IR_TRY_CALL(*Driver, cuModuleGetFunction, &Kernel, Module,
                     Symbol.c_str());
    CUDA2IR_TRY(setVariables(Request, Module, Memory));
    for (auto [Which, Value] : Request.Settings)
      Driver->cuFuncSetAttribute(Kernel, Which, Value);
    std::vector<void *> Arguments;
    for (std::string &Bytes : Request.Arguments) {
      for (size_t At = 0; At + 8 <= Bytes.size(); At += 8) {
        CUdeviceptr Word = Memory.translate(loadBits(&Bytes[At], 8));
        std::memcpy(&Bytes[At], &Word, 8);
      }
      Arguments.push_back(Bytes.data());
    }
    Request.Config.attrs = Request.Attributes.data();
    Request.Config.numAttrs = Request.Attributes.size();

    GpuTurn Turn;
    Line.send<TrialAnswer>({TrialAnswer::Passed});
    CUDA2IR_TRY_CALL(*Driver, cuLaunchKernelEx, &Request.Config, Kernel,
                     Arguments.data(), nullptr);
    if (CUresult Code = Driver->SynchronizeContext(); Code != CUDA_SUCCESS)
      return TrialAnswer{TrialAnswer::Faulted,
                         "gave " + Driver->describe(Code)};
    return TrialAnswer{TrialAnswer::Passed};
  }

  const ProgramJob &Job;
  Channel &Line;
  std::optional<CudaDriver> Driver;
  std::map<std::string, CUmodule> Modules; ///< By their PTX or cubin.
};

class Server {
public:
  explicit Server(const ProgramJob &Job) : Job(Job) {}

  TrialAnswer answer(const TrialRequest &Request) {
    TrialAnswer Ours = run(Request, /*IsOurs=*/true);
    if (Ours.Kind != TrialAnswer::Faulted)
      return Ours;
    TrialAnswer Original = run(Request, /*IsOurs=*/false);
    if (Original.Kind == TrialAnswer::Passed)
      return {TrialAnswer::Faulted, "our kernel " + Ours.Message};
    if (Original.Kind == TrialAnswer::Faulted)
      return {TrialAnswer::Impossible,
              "outside the program, the original too " + Original.Message};
    return {
        TrialAnswer::Unclear,
        "outside the program our kernel " + Ours.Message +
            ", but the original could not be tried there: " + Original.Message};
  }

private:
  TrialAnswer run(const TrialRequest &Request, bool IsOurs) {
    if (!Current || Gpu != Request.Gpu) {
      auto Started =
          Worker::start([&](Channel &Line) { TrialWorker(Job, Line).serve(); });
      if (!Started)
        return {TrialAnswer::Impossible, Started.failure().Message};
      Current = std::move(*Started);
      Gpu = Request.Gpu;
    }
    TrialAnswer Answer = converse(Request, IsOurs);
    if (Answer.Kind != TrialAnswer::Passed)
      Current.reset();
    return Answer;
  }

  TrialAnswer converse(const TrialRequest &Request, bool IsOurs) {
    Channel &Line = Current->Line;
    Line.send<bool>(IsOurs);
    Line.send(Request);
    Line.setTimeLimit(SetUpSeconds);
    TrialAnswer Answer = Line.receive<TrialAnswer>();
    if (Line.state() != Channel::Open)
      return {TrialAnswer::Impossible,
              "the worker ended with " + Current->stop()};
    if (Answer.Kind != TrialAnswer::Passed)
      return Answer;
    Line.setTimeLimit(Request.Seconds);
    Answer = Line.receive<TrialAnswer>();
    if (Line.state() == Channel::TimedOut)
      return {TrialAnswer::Faulted, "did not finish in the time limit"};
    if (Line.state() == Channel::Closed)
      return {TrialAnswer::Faulted,
              "ended its process with " + Current->stop()};
    return Answer;
  }

  const ProgramJob &Job;
  std::unique_ptr<Worker> Current;
  std::string Gpu;
};

} // namespace

Result<std::unique_ptr<Worker>>
serveTrials(const ProgramJob &Job, const std::filesystem::path &Folder) {
  CUDA2IR_TRY_VALUE(Listener, openTrialSocket(Folder, /*AsServer=*/true));
  auto Started = Worker::start([&](Channel &) {
    // The terminal's interrupt is for the program, which may survive it.
    ::setsid();
    // So that a wait for a turn on the GPU is not counted as the program's
    // time.
    ::setenv(FolderVariable, Folder.c_str(), /*replace=*/1);
    Server Trials(Job);
    while (true) {
      int Socket = ::accept(Listener, nullptr, nullptr);
      if (Socket < 0 && errno != EINTR && errno != ECONNABORTED)
        return;
      if (Socket < 0)
        continue;
      Channel Line(Socket);
      TrialRequest Request = Line.receive<TrialRequest>();
      if (Line.state() == Channel::Open)
        Line.send<TrialAnswer>(Trials.answer(Request));
    }
  });
  ::close(Listener);
  return Started;
}

} // namespace cuda2ir
