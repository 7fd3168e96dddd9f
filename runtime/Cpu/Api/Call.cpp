#include "Cpu/Api/Call.h"

#include <mutex>
#include <utility>

namespace cuda2ir::cpu {

static std::mutex Lock;
static cudaError_t Failed = cudaSuccess, Sticky = cudaSuccess;
static thread_local cudaError_t LastError = cudaSuccess;
static thread_local const char *Current = "";
static thread_local bool IsInCallback = false;

cudaError_t serveAlways(const char *Name, const CallBody &Body) {
  if (IsInCallback)
    return LastError = cudaErrorNotPermitted;
  std::lock_guard Held(Lock);
  Current = Name;
  cudaError_t Error = Body();
  if (Error)
    LastError = Error;
  return Error;
}

cudaError_t serve(const char *Name, const CallBody &Body) {
  return serveAlways(Name, [&] { return Sticky ? Sticky : Body(); });
}

std::string currentCall() { return Current; }

void callBack(const std::function<void()> &Function) {
  IsInCallback = true;
  Lock.unlock();
  Function();
  Lock.lock();
  IsInCallback = false;
}

void failDevice(cudaError_t Error) { Failed = Failed ? Failed : Error; }
cudaError_t deviceFailure() { return Failed; }
cudaError_t waitForDevice() { return Sticky = Failed; }
void clearDeviceFailure() { Failed = Sticky = LastError = cudaSuccess; }

} // namespace cuda2ir::cpu

using namespace cuda2ir::cpu;

cudaError_t cudaPeekAtLastError() {
  std::lock_guard Held(Lock);
  return Sticky ? Sticky : LastError;
}

cudaError_t cudaGetLastError() {
  cudaError_t Error = cudaPeekAtLastError();
  LastError = cudaSuccess;
  return Error;
}
