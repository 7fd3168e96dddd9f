// Graphs, and their capture from streams. A launch of a graph runs its nodes
// one at a time, each after those that it depends on.

#pragma once

#include "Cpu/Api/Streams.h"

#include <set>
#include <span>
#include <thread>

struct CUgraphNode_st {
  cuda2ir::cpu::Operation Work;
  std::vector<cudaGraphNode_t> Dependencies;
};

struct CUgraph_st {
  std::vector<std::unique_ptr<CUgraphNode_st>> Nodes;

  cudaGraphNode_t add(cuda2ir::cpu::Operation Work,
                      std::span<const cudaGraphNode_t> After);
};

namespace cuda2ir::cpu {

struct Capture {
  cudaGraph_t Graph; ///< Null once the capture has ended.
  cudaStream_t Origin;
  cudaStreamCaptureMode Mode;
  uint64_t Id;
  std::thread::id Thread = std::this_thread::get_id();
  bool IsInvalid = false;
  std::set<void *> Unfreed; ///< From cudaMallocAsync in this capture.

  cudaError_t invalidate(cudaError_t Error) {
    IsInvalid = true;
    return Error;
  }
};

cudaStream_t legacyStream();
/// Work in the legacy stream waits for all blocking streams, so none of them
/// may be capturing.
cudaError_t checkLegacyUse(cudaStream_t Stream);

} // namespace cuda2ir::cpu
