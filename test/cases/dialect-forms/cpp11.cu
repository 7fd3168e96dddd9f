// The prelude in C++11.
// RUN: %translate -std=c++11 && %assemble
// RUN: %run_on_cpu -std=c++11 --block 1 --arg 'o=[2]:random(9,9)'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [12, 10]

__global__ void k(float *o) { o[0] = sqrtf(o[0]) + atomicAdd(o + 1, 1.f); }
