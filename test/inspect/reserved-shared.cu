// A kernel has no shared stores just because it uses cooperative groups.
// RUN: cuda2ir inspect %s -arch=sm_90 --run --grid 1 --block 32 --format=json \
// RUN:   | FileCheck %s --implicit-check-not='"passes"'

#include <cooperative_groups.h>

// CHECK: "sectors": 4,
__global__ void rank(unsigned *out) {
  auto block = cooperative_groups::this_thread_block();
  block.sync();
  out[block.thread_rank()] = 1;
}
