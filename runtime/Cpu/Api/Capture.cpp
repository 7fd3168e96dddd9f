// Beginning and ending the capture of a graph, and what it forbids meanwhile.

#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Graphs.h"

using namespace cuda2ir;
using namespace cuda2ir::cpu;
using Streams = Handles<CUstream_st>;

static thread_local cudaStreamCaptureMode ThreadMode =
    cudaStreamCaptureModeGlobal;

cudaError_t cpu::checkNotCapturing() {
  if (ThreadMode == cudaStreamCaptureModeRelaxed)
    return cudaSuccess;
  for (auto &[Handle, Stream] : Streams::all())
    if (Capture *Each = Stream->Capturing.get())
      if (Each->Thread == std::this_thread::get_id()
              ? Each->Mode != cudaStreamCaptureModeRelaxed
              : Each->Mode == cudaStreamCaptureModeGlobal &&
                    ThreadMode == cudaStreamCaptureModeGlobal)
        return Each->invalidate(cudaErrorStreamCaptureUnsupported);
  return cudaSuccess;
}

cudaError_t cpu::checkLegacyUse(cudaStream_t Stream) {
  if (Stream == legacyStream())
    for (auto &[Handle, Other] : Streams::all())
      if (Other->Capturing && Other->Flags != cudaStreamNonBlocking)
        return Other->Capturing->invalidate(cudaErrorStreamCaptureImplicit);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *Mode) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Mode));
    std::swap(*Mode, ThreadMode);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t Stream,
                                   cudaStreamCaptureMode Mode) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    CUDA2IR_CHECK(
        require(Stream != legacyStream(), cudaErrorStreamCaptureUnsupported));
    CUDA2IR_CHECK(require(!Stream->Capturing, cudaErrorIllegalState));
    static uint64_t Count = 0;
    Stream->Capturing = std::make_shared<Capture>(
        Capture{Handles<CUgraph_st>::add(), Stream, Mode, ++Count});
    return cudaSuccess;
  });
}

/// Whether the origin stream has waited for every node.
static bool isJoined(const Capture &Ended) {
  const auto &Last = Ended.Origin->Last;
  std::set<cudaGraphNode_t> Awaited(Last.begin(), Last.end());
  for (const auto &Node : Ended.Graph->Nodes)
    Awaited.insert(Node->Dependencies.begin(), Node->Dependencies.end());
  return Awaited.size() == Ended.Graph->Nodes.size();
}

cudaError_t cudaStreamEndCapture(cudaStream_t Stream, cudaGraph_t *Graph) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    std::shared_ptr<Capture> Ended = Stream->Capturing;
    CUDA2IR_CHECK(require(Ended != nullptr, cudaErrorIllegalState));
    CUDA2IR_CHECK(
        require(Ended->Origin == Stream, cudaErrorStreamCaptureUnmatched));
    CUDA2IR_CHECK(require(Ended->Mode == cudaStreamCaptureModeRelaxed ||
                              Ended->Thread == std::this_thread::get_id(),
                          cudaErrorStreamCaptureWrongThread));
    cudaError_t Error =
        Ended->IsInvalid
            ? cudaErrorStreamCaptureInvalidated
            : require(isJoined(*Ended), cudaErrorStreamCaptureUnjoined);
    if (!Error && !Ended->Unfreed.empty())
      stopUnsupported("for a graph whose memory outlives it");
    for (auto &[Handle, Each] : Streams::all())
      if (Each->Capturing == Ended)
        give<CapturePoint>(Each.get(), CapturePoint());
    cudaGraph_t Made = std::exchange(Ended->Graph, nullptr);
    if (Error)
      Handles<CUgraph_st>::all().erase(Made);
    give(Graph, Error ? nullptr : Made);
    return Error;
  });
}

// Each release has added to this function, under names that end in a version.
#if CUDART_VERSION < 13000
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#endif
#if CUDART_VERSION < 12030
struct cudaGraphEdgeData;
#endif

extern "C" cudaError_t
cudaStreamGetCaptureInfo(cudaStream_t Stream, cudaStreamCaptureStatus *Status,
                         unsigned long long *Id, cudaGraph_t *Graph,
                         const cudaGraphNode_t **Last,
                         const cudaGraphEdgeData **Edges, size_t *Count) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    Capture *Current = Stream->Capturing.get();
    if (!Current)
      return give(Status, cudaStreamCaptureStatusNone);
    give(Id, Current->Id);
    give(Graph, Current->Graph);
    give(Last, Stream->Last.data());
    give(Edges, nullptr);
    give(Count, Stream->Last.size());
    return give(Status, Current->IsInvalid ? cudaStreamCaptureStatusInvalidated
                                           : cudaStreamCaptureStatusActive);
  });
}

#if CUDART_VERSION < 13000
extern "C" cudaError_t
cudaStreamGetCaptureInfo_v2(cudaStream_t Stream,
                            cudaStreamCaptureStatus *Status,
                            unsigned long long *Id, cudaGraph_t *Graph,
                            const cudaGraphNode_t **Last, size_t *Count) {
  return cudaStreamGetCaptureInfo(Stream, Status, Id, Graph, Last, nullptr,
                                  Count);
}
#endif

cudaError_t cudaStreamIsCapturing(cudaStream_t Stream,
                                  cudaStreamCaptureStatus *Status) {
  return cudaStreamGetCaptureInfo(Stream, Status, nullptr, nullptr, nullptr,
                                  nullptr, nullptr);
}
