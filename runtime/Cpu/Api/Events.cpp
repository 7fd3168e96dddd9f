// Events. One is complete as soon as it is recorded, and its time is the
// host's.

#include "Cpu/Api/Graphs.h"

#include <algorithm>
#include <chrono>
#include <optional>

using namespace cuda2ir::cpu;
using Clock = std::chrono::steady_clock;

struct CUevent_st : CapturePoint {
  unsigned Flags = 0;
  std::optional<Clock::time_point> Time;
};
using Events = Handles<CUevent_st>;

static cudaError_t checkEvent(cudaEvent_t Event) {
  return require(Events::has(Event), cudaErrorInvalidResourceHandle);
}

static bool isCaptured(cudaEvent_t Event) {
  return Event->Capturing && Event->Capturing->Graph;
}

static cudaError_t waitFor(cudaEvent_t Event) {
  CUDA2IR_CHECK(checkEvent(Event));
  if (isCaptured(Event))
    return Event->Capturing->invalidate(cudaErrorCapturedEvent);
  return waitForDevice();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Event, unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Event && Flags < 2 * cudaEventInterprocess));
    return give(Event, Events::add({{}, Flags}));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t *Event) {
  return cudaEventCreateWithFlags(Event, 0);
}

cudaError_t cudaEventDestroy(cudaEvent_t Event) {
  return serve(__func__, [&] {
    return Events::remove(Event, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t Event, cudaStream_t Stream,
                                     unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkEvent(Event));
    CUDA2IR_CHECK(resolve(Stream));
    if (Stream->Capturing && !(Flags & cudaEventRecordExternal))
      return give<CapturePoint>(Event, *Stream);
    Event->Capturing = nullptr;
    return enqueue(Stream, {cudaGraphNodeTypeEventRecord, [Event] {
                              if (Events::has(Event))
                                Event->Time = Clock::now();
                            }});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t Event, cudaStream_t Stream) {
  return cudaEventRecordWithFlags(Event, Stream, 0);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t Stream, cudaEvent_t Event,
                                unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkEvent(Event));
    CUDA2IR_CHECK(resolve(Stream));
    if (!isCaptured(Event) || Flags & cudaEventWaitExternal)
      return cudaSuccess;
    if (Stream == legacyStream())
      return Event->Capturing->invalidate(cudaErrorStreamCaptureImplicit);
    if (Stream->Capturing && Stream->Capturing != Event->Capturing)
      return Stream->Capturing->invalidate(cudaErrorStreamCaptureMerge);
    Stream->Capturing = Event->Capturing;
    for (cudaGraphNode_t Node : Event->Last)
      if (!std::ranges::count(Stream->Last, Node))
        Stream->Last.push_back(Node);
    return cudaSuccess;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t Event) {
  return serve(__func__, [&] { return waitFor(Event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t Event) {
  return serve(__func__, [&] { return waitFor(Event); });
}

cudaError_t cudaEventElapsedTime(float *Milliseconds, cudaEvent_t Start,
                                 cudaEvent_t End) {
  return serve(__func__, [&] {
    for (cudaEvent_t Each : {Start, End}) {
      CUDA2IR_CHECK(waitFor(Each));
      CUDA2IR_CHECK(
          require(Each->Time && !(Each->Flags & cudaEventDisableTiming),
                  cudaErrorInvalidResourceHandle));
    }
    std::chrono::duration<float, std::milli> Passed = *End->Time - *Start->Time;
    return give(Milliseconds, Passed.count());
  });
}

#if CUDART_VERSION < 13000
extern "C" cudaError_t cudaEventElapsedTime_v2(float *Milliseconds,
                                               cudaEvent_t Start,
                                               cudaEvent_t End) {
  return cudaEventElapsedTime(Milliseconds, Start, End);
}
#endif
