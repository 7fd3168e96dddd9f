// The checks take memory only for what a kernel touches, and say so when that is
// too much.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: %t sparse | FileCheck %s
// RUN: %exits 3 bash -c 'ulimit -m 200000; exec %t dense' 2>&1 | FileCheck %s --check-prefix=FULL
// CHECK: last 1
// FULL: error: a launch needs more memory than the host has

#include <cstdio>

__global__ void fill(char *To, size_t Count) {
  for (size_t I = threadIdx.x; I < Count; I += blockDim.x)
    To[I] = 1;
}

int main(int, char **Arguments) {
  size_t Free, Total;
  cudaMemGetInfo(&Free, &Total);
  char *Buffer, Last = 0;
  cudaMalloc(&Buffer, Total / 4);
  size_t Count = *Arguments[1] == 's' ? 1000 : Total / 4;
  fill<<<1, 32>>>(Buffer, Count);
  cudaMemcpy(&Last, Buffer + Count - 1, 1, cudaMemcpyDefault);
  printf("last %d\n", Last);
  return cudaFree(Buffer);
}
