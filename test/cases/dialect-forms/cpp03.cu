// The prelude in C++03.
// RUN: %translate -std=c++03 && %assemble
// RUN: %run_on_cpu -std=c++03 --block 1 --arg 'o=[1]:random(9,9)'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [3]

__global__ void k(float *o) { *o = sqrtf(*o); }
