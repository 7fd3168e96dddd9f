// A vector is loaded at once, even if its elements are used in different branches.
// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s
// CHECK: ld.global.{{v4.b32|v2.b64}}
// CHECK-NOT: ld.global

__global__ void largest(float *out, const float4 *in, int n) {
  float4 v = in[threadIdx.x];
  float most = 0;
  for (int k = 0; k < 4; ++k)
    if (threadIdx.x * 4 + k < n)
      most = expf(most - reinterpret_cast<float *>(&v)[k]);
  out[threadIdx.x] = most;
}
