// Streams, events, callbacks, graphs and host threads.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu --default-stream per-thread %s -o %t
// RUN: env CUDA2IR_CPU=-Werror %t

#include "Inputs/expect.h"

#include <thread>
#include <vector>

__global__ void step(int *V, int By) { *V = *V * 10 + By; }
__global__ void count(int *V) { atomicAdd(V, 1); }

void onHost(void *V) {
  *(int *)V = *(int *)V * 10 + 9;
  EXPECT(cudaDeviceSynchronize() == cudaErrorNotPermitted);
  cudaGetLastError();
}

int main() {
  int *V;
  OK(cudaMallocManaged(&V, 4));
  cudaStream_t Side;
  cudaEvent_t Fork, Join;
  OK(cudaStreamCreate(&Side));
  OK(cudaEventCreate(&Fork));
  OK(cudaEventCreate(&Join));

  // Stream 0 is this thread's own, so it can capture.
  *V = 5;
  cudaGraph_t Graph;
  OK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  step<<<1, 1>>>(V, 1);
  OK(cudaEventRecord(Fork));
  OK(cudaStreamWaitEvent(Side, Fork));
  step<<<1, 1, 0, Side>>>(V, 2);
  OK(cudaEventRecord(Join, Side));
  OK(cudaStreamWaitEvent(0, Join));
  OK(cudaLaunchHostFunc(0, onHost, V));
  OK(cudaStreamEndCapture(0, &Graph));
  EXPECT(*V == 5);
  size_t Nodes;
  OK(cudaGraphGetNodes(Graph, nullptr, &Nodes));
  EXPECT(Nodes == 3);
  cudaGraphExec_t Executable;
  OK(cudaGraphInstantiate(&Executable, Graph));
  OK(cudaGraphDestroy(Graph));
  OK(cudaGraphLaunch(Executable, Side));
  OK(cudaGraphLaunch(Executable, Side));
  OK(cudaStreamSynchronize(Side));
  EXPECT(*V == 5129129);

  OK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(Fork));
  OK(cudaStreamWaitEvent(Side, Fork));
  step<<<1, 1, 0, Side>>>(V, 2);
  FAILS(cudaStreamEndCapture(0, &Graph), cudaErrorStreamCaptureUnjoined);

  void *More;
  OK(cudaStreamBeginCapture(Side, cudaStreamCaptureModeGlobal));
  FAILS(cudaMalloc(&More, 4), cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(Side, &Graph), cudaErrorStreamCaptureInvalidated);
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal),
        cudaErrorStreamCaptureUnsupported);

  *V = 0;
  OK(cudaEventRecord(Fork));
  std::vector<std::thread> Threads;
  for (int I = 0; I < 4; ++I)
    Threads.emplace_back([&] {
      for (int J = 0; J < 10; ++J)
        count<<<2, 32>>>(V);
      OK(cudaStreamSynchronize(0));
      // The last error is the thread's own.
      EXPECT(cudaSetDevice(1) == cudaErrorInvalidDevice);
    });
  for (std::thread &Each : Threads)
    Each.join();
  OK(cudaGetLastError());
  EXPECT(*V == 4 * 10 * 64);
  OK(cudaEventRecord(Join));
  float Milliseconds = 0;
  OK(cudaEventElapsedTime(&Milliseconds, Fork, Join));
  EXPECT(Milliseconds > 0);

  OK(cudaStreamDestroy(Side));
  FAILS(cudaStreamQuery(Side), cudaErrorInvalidResourceHandle);
  OK(cudaFree(V));
}
