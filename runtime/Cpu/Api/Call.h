// What every function of the runtime API shares: one lock, the last error, and
// the error that a failed kernel leaves behind.
//
// Work is carried out as soon as it is given to a stream, which is one of the
// orders that CUDA allows. A kernel's failure is held back until the program
// waits for the device, as on a GPU. From then on every call returns it.

#pragma once

#include <cuda_runtime_api.h>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

namespace cuda2ir::cpu {

using CallBody = std::function<cudaError_t()>;

/// Runs the body of the API function Name under the lock, and records an error.
cudaError_t serve(const char *Name, const CallBody &Body);
/// The same for a function that still works after a kernel has failed.
cudaError_t serveAlways(const char *Name, const CallBody &Body);
/// The API function that this thread is in.
std::string currentCall();
/// Runs the program's own function without the lock. It may not call the API.
void callBack(const std::function<void()> &Function);

void failDevice(cudaError_t Error);
/// The first such error, whether or not the program has waited for it.
cudaError_t deviceFailure();
/// Returns the device's failure, if any, and makes it sticky.
cudaError_t waitForDevice();
void clearDeviceFailure();

/// The one object of a type. It is never destroyed, since the program's own
/// destructors may call the API at any time.
template <class T> T &lasting() {
  static T &Only = *new T;
  return Only;
}

/// The live objects of one type, whose addresses are the program's handles.
template <class T> class Handles {
public:
  static T *add(T Value = {}) {
    auto Made = std::make_shared<T>(std::move(Value));
    return (all()[Made.get()] = Made).get();
  }
  static bool has(const T *Handle) { return all().contains(Handle); }
  static cudaError_t remove(const T *Handle, cudaError_t IfUnknown) {
    return all().erase(Handle) ? cudaSuccess : IfUnknown;
  }
  static auto &all() {
    return lasting<std::unordered_map<const T *, std::shared_ptr<T>>>();
  }
};

/// Stores a result through the program's pointer.
template <class T, class U> cudaError_t give(T *To, const U &Value) {
  if (!To)
    return cudaErrorInvalidValue;
  *To = Value;
  return cudaSuccess;
}

inline cudaError_t require(bool Holds,
                           cudaError_t Otherwise = cudaErrorInvalidValue) {
  return Holds ? cudaSuccess : Otherwise;
}

/// There is one device.
inline cudaError_t checkDevice(int Device) {
  return require(Device == 0, cudaErrorInvalidDevice);
}

} // namespace cuda2ir::cpu

/// Returns from the enclosing function unless Expression is cudaSuccess.
#define CUDA2IR_CHECK(Expression)                                              \
  do {                                                                         \
    if (cudaError_t Checked = (Expression))                                    \
      return Checked;                                                          \
  } while (false)
