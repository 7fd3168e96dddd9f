// A kernel declared, defined and befriended.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry _Z1kPi(
// CHECK: st.global

__global__ void k(int *);
__global__ void k(int *o) { *o = 1; }
struct F {
  friend __global__ void k(int *);
};
