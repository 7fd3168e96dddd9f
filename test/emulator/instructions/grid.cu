// A grid group gives ranks and sizes in any launch. Its barrier needs a cooperative one.
// RUN: %exits 1 cuda2ir validate %s --device=cpu --arg 'out=[200]:iota' \
// RUN:   | FileCheck %s --implicit-check-not=error:

#include <cooperative_groups.h>

// CHECK: ranks: match: 200 values
__global__ void ranks(int *out) {
  auto grid = cooperative_groups::this_grid();
  for (int i = grid.thread_rank(); i < 200; i += grid.size())
    out[i] = i + 1;
}

// CHECK: plainLaunch: fault: our kernel synchronises its grid, but the launch is not cooperative
__global__ void plainLaunch(int *out) {
  cooperative_groups::this_grid().sync();
  out[blockIdx.x] = 7;
}

// The barriers around these accesses do not order them.
__global__ void lacksOneBarrier(int *out) {
  auto grid = cooperative_groups::this_grid();
  grid.sync();
  if (blockIdx.x == 0)
    out[threadIdx.x] = -1;
  __syncthreads();
  // CHECK: grid.cu:{{.*}} error: {{.*}} of 'out'{{.*}} [data-race]
  if (blockIdx.x == 1)
    out[100 + threadIdx.x] = out[threadIdx.x];
  grid.sync();
}

__global__ void skipsBarrier(int *out) {
  // CHECK: grid.cu:[[@LINE+2]]:{{.*}} error: {{.*}} [divergent-barrier]
  if (blockIdx.x)
    cooperative_groups::this_grid().sync();
  out[blockIdx.x] = 7;
}

void launch(int *out) {
  void *arguments[] = {&out};
  ranks<<<3, 32>>>(out);
  plainLaunch<<<3, 32>>>(out);
  cudaLaunchCooperativeKernel((void *)lacksOneBarrier, 3, 32, arguments);
  cudaLaunchCooperativeKernel((void *)skipsBarrier, 3, 32, arguments);
}
