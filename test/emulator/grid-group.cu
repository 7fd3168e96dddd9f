// A grid group gives ranks and sizes. Only its barrier needs a cooperative launch,
// which it gets if the file has no launch of it.
// RUN: cuda2ir validate %s --device=cpu --grid 3 --block 32 --arg 'out=[200]:zeros' | FileCheck %s
// CHECK: ranks: match: 200 values
// CHECK: meets: match: 3 values
// CHECK-NOT: out-of-bounds

#include <cooperative_groups.h>

__global__ void ranks(int *out) {
  auto grid = cooperative_groups::this_grid();
  for (int i = grid.thread_rank(); i < 200; i += grid.size())
    out[i] = i + 1;
}

__global__ void meets(int *out) {
  cooperative_groups::this_grid().sync();
  out[blockIdx.x] = 1;
}
