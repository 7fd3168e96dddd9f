// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s

template <int Size> __device__ void pick(float *out, const float *in, int at) {
  float table[Size];
#pragma unroll 4
  for (int i = 0; i < Size; ++i)
    table[i] = in[0] * i;
  *out = table[at];
}

// CHECK-LABEL: .entry whole(
// CHECK: .local .align 16 .b8 __local_depot{{.*}}[4096]
// CHECK: st.local.v4
extern "C" __global__ void whole(float *out, const float *in, int at) { pick<1024>(out, in, at); }

// CHECK-LABEL: .entry odd(
// CHECK: .local .align 4 .b8 __local_depot{{.*}}[4100]
extern "C" __global__ void odd(float *out, const float *in, int at) { pick<1025>(out, in, at); }
