// A static local of a device function.
// RUN: %translate && %assemble
// RUN: %run_on_cpu --block 1 --arg 'o=[2]:zeros'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// n is 3 and then 4.
// CPU: o = [2, 1]

__device__ int next() {
  static int n = 3;
  static const float t[] = {1, 2, 3};
  return t[n++ & 1];
}
__global__ void k(int *o) {
  o[0] = next();
  o[1] = next();
}
