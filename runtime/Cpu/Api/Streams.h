// A stream carries out an operation at once, or adds it to the graph that it is
// capturing. So a stream never has work left to do.

#pragma once

#include "Cpu/Api/Call.h"

#include <map>
#include <vector>

namespace cuda2ir::cpu {

struct Capture;

/// A launch, a copy or the like, with its arguments checked and copied.
struct Operation {
  cudaGraphNodeType Type = cudaGraphNodeTypeEmpty;
  std::function<void()> Run; ///< May be empty.
};

/// How far a stream had come in a capture, if it was in one.
struct CapturePoint {
  std::shared_ptr<Capture> Capturing;
  std::vector<cudaGraphNode_t> Last; ///< What the next node depends on.
};

/// Set during a call of a `_ptsz` or `_ptds` function.
extern thread_local bool DefaultStreamIsPerThread;

/// Replaces the handle of a default stream by that stream, and checks others.
cudaError_t resolve(cudaStream_t &Stream);
cudaError_t enqueue(cudaStream_t Stream, Operation Work);
cudaError_t synchronize(cudaStream_t Stream);
/// Does nothing once a kernel has failed.
void run(const Operation &Work);
Operation makeHostCall(cudaHostFn_t Function, void *Data);

/// For a call that is not allowed while this thread captures a graph.
cudaError_t checkNotCapturing();

} // namespace cuda2ir::cpu

struct CUstream_st : cuda2ir::cpu::CapturePoint {
  unsigned Flags = 0;
  int Priority = 0;
  uint64_t Id = ++Count;
  /// These are hints about speed, which only have to be given back.
  std::map<cudaStreamAttrID, cudaStreamAttrValue> Attributes;

  static inline uint64_t Count = 0;
};
