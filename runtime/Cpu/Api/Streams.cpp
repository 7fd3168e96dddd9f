#include "Cpu/Api/Streams.h"

#include "Cpu/Api/Graphs.h"

#include <algorithm>

using namespace cuda2ir::cpu;
using Streams = Handles<CUstream_st>;

static constexpr int GreatestPriority = -5;

namespace cuda2ir::cpu {

thread_local bool DefaultStreamIsPerThread = false;

cudaStream_t legacyStream() {
  static cudaStream_t Legacy = Streams::add();
  return Legacy;
}

cudaError_t resolve(cudaStream_t &Stream) {
  if (Stream == cudaStreamPerThread || (!Stream && DefaultStreamIsPerThread)) {
    static thread_local cudaStream_t Own = Streams::add();
    Stream = Own;
  } else if (!Stream || Stream == cudaStreamLegacy) {
    Stream = legacyStream();
  }
  return require(Streams::has(Stream), cudaErrorInvalidResourceHandle);
}

void run(const Operation &Work) {
  if (Work.Run && !deviceFailure())
    Work.Run();
}

cudaError_t enqueue(cudaStream_t Stream, Operation Work) {
  CUDA2IR_CHECK(resolve(Stream));
  CUDA2IR_CHECK(checkLegacyUse(Stream));
  if (!Stream->Capturing) {
    run(Work);
    return cudaSuccess;
  }
  CUDA2IR_CHECK(require(!Stream->Capturing->IsInvalid,
                        cudaErrorStreamCaptureInvalidated));
  Stream->Last = {Stream->Capturing->Graph->add(std::move(Work), Stream->Last)};
  return cudaSuccess;
}

cudaError_t synchronize(cudaStream_t Stream) {
  CUDA2IR_CHECK(resolve(Stream));
  if (Stream->Capturing)
    return Stream->Capturing->invalidate(cudaErrorStreamCaptureUnsupported);
  return waitForDevice();
}

Operation makeHostCall(cudaHostFn_t Function, void *Data) {
  return {cudaGraphNodeTypeHost, [=] { callBack([&] { Function(Data); }); }};
}

} // namespace cuda2ir::cpu

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *Stream, unsigned Flags,
                                         int Priority) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Stream && Flags <= cudaStreamNonBlocking));
    *Stream = Streams::add();
    (*Stream)->Flags = Flags;
    (*Stream)->Priority = std::clamp(Priority, GreatestPriority, 0);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Stream, unsigned Flags) {
  return cudaStreamCreateWithPriority(Stream, Flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *Stream) {
  return cudaStreamCreateWithPriority(Stream, 0, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t Stream) {
  return serve(__func__, [&] {
    return Streams::remove(Stream, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *Least, int *Greatest) {
  return serve(__func__, [&] {
    give(Least, 0);
    give(Greatest, GreatestPriority);
    return cudaSuccess;
  });
}

/// As serve, for a body that needs Stream resolved.
static cudaError_t serveOn(const char *Name, cudaStream_t &Stream,
                           const CallBody &Body) {
  return serve(Name, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    return Body();
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t Stream, int *Priority) {
  return serveOn(__func__, Stream,
                 [&] { return give(Priority, Stream->Priority); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t Stream, unsigned *Flags) {
  return serveOn(__func__, Stream, [&] { return give(Flags, Stream->Flags); });
}

cudaError_t cudaStreamGetId(cudaStream_t Stream, unsigned long long *Id) {
  return serveOn(__func__, Stream, [&] { return give(Id, Stream->Id); });
}

extern "C" cudaError_t cudaStreamGetDevice(cudaStream_t Stream, int *Device) {
  return serveOn(__func__, Stream, [&] { return give(Device, 0); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t Stream, cudaStreamAttrID Which,
                                   const cudaStreamAttrValue *Value) {
  return serveOn(__func__, Stream, [&] {
    return Value ? give(&Stream->Attributes[Which], *Value)
                 : cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t Stream, cudaStreamAttrID Which,
                                   cudaStreamAttrValue *Value) {
  return serveOn(__func__, Stream,
                 [&] { return give(Value, Stream->Attributes[Which]); });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t To, cudaStream_t From) {
  return serveOn(__func__, To, [&] {
    CUDA2IR_CHECK(resolve(From));
    return give(&To->Attributes, From->Attributes);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t Stream) {
  return serve(__func__, [&] { return synchronize(Stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t Stream) {
  return serve(__func__, [&] { return synchronize(Stream); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t Stream, cudaHostFn_t Function,
                               void *Data) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Function));
    return enqueue(Stream, makeHostCall(Function, Data));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t Stream,
                                  cudaStreamCallback_t Function, void *Data,
                                  unsigned Flags) {
  cudaStream_t Resolved = Stream;
  return serveOn(__func__, Resolved, [&] {
    CUDA2IR_CHECK(require(Function && !Flags));
    if (Resolved->Capturing)
      return Resolved->Capturing->invalidate(cudaErrorStreamCaptureUnsupported);
    cudaError_t Status = deviceFailure();
    callBack([&] { Function(Stream, Status, Data); });
    return cudaSuccess;
  });
}
