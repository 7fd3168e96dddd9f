// nvcc takes the whole expression as the count, which is 4. We stop at the closing parenthesis,
// warn of the rest, and unroll by 8.
// XFAIL: *
// RUN: %translate && FileCheck %s < %t.ptx
// CHECK-COUNT-4: st.global
// CHECK-NOT: st.global
// CHECK: bra

__global__ void k(int *o, int n) {
#pragma unroll (7 + 1) / 2
  for (int i = 0; i < n; ++i)
    o[i] += i;
}
