// #pragma unroll with a count that is negative in one instantiation, twice, and last in a block.
// RUN: %translate && %assemble
// RUN: %run_on_cpu --block 1 --arg 'o=[7]:random(9,9)' --arg n=6
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [0, 0, 0, 0, 4, 5, 9]

template <int N> __global__ void k(int *o, int n) {
#pragma unroll N
  for (int i = 0; i < n; ++i) o[i] = i;
#pragma unroll
#pragma unroll 2
  for (int i = 0; i < 4; ++i) o[i] -= i;
#pragma unroll
}
template __global__ void k<-1>(int *, int);
