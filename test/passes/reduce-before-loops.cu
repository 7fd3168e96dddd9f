// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 32 --arg n=5 \
// RUN:   --arg 'out=[512]' --arg 'in=[512]:random'

template <int Terms> __device__ void sumThenLoop(float *out, const float *in, int n) {
  float total = 0;
#pragma unroll
  for (int k = 0; k < Terms; ++k)
    total += in[threadIdx.x + k] * in[256 + k];
  int i = 0;
#pragma unroll 1
  do
    out[32 * (i + 1) + threadIdx.x] = i;
  while (++i < n);
  out[threadIdx.x] = total;
  // LLVM has another rule for the last block of a function.
  if (n > 4)
    out[256 + threadIdx.x] = 1;
}

// One value lives through the loop, and not 32.
// CHECK-LABEL: @many(
// CHECK-COUNT-16: fadd
// CHECK: llvm.loop
extern "C" __global__ void many(float *out, const float *in, int n) { sumThenLoop<16>(out, in, n); }

// The loop hides the wait for a few loads.
// CHECK-LABEL: @few(
// CHECK-NOT: fadd
// CHECK: llvm.loop
// CHECK: fadd
extern "C" __global__ void few(float *out, const float *in, int n) { sumThenLoop<2>(out, in, n); }
