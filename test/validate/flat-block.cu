// A kernel that reads threadIdx.y, as cooperative groups do, still gets whole
// warps in a row if its launch has only one row.
// RUN: cuda2ir validate %s --device=cpu | FileCheck %s
// CHECK: input: {{.*}} --block 256 --arg
__global__ void rank(int *out) {
  out[threadIdx.y * blockDim.x + threadIdx.x] = 1000;
}

void launch(int *out, int threads) { rank<<<1, threads>>>(out); }
