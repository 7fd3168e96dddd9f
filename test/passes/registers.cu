// What ptxas makes of code that LLVM alone gives too many registers or steps.
// RUN: cuda2ir %s -arch=sm_90 -ptx -o %t.ptx && FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_90 -v %t.ptx -e addresses -o %t.cubin 2>&1 | FileCheck %s --check-prefix=PTXAS

extern "C" {

// The 96 addresses are the same in each round, but they are not kept.
// PTXAS: 0 bytes spill stores
__global__ void __launch_bounds__(1024) addresses(float *out, int rounds, int stride) {
  __shared__ float tile[8192];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 96; ++i)
      asm volatile("st.global.f32 [%0], %1;" ::"l"(out + (threadIdx.x ^ i) * stride),
                   "f"(tile[round]));
    __syncthreads();
  }
}

// CHECK-LABEL: .entry widened(
// CHECK-NOT: mul.hi.u64
// CHECK: setp.ne.s64
// CHECK-NOT: mul.hi.u64
__global__ void widened(long *out, long count) {
  long sum = 0;
  for (int i = 0; i < count; ++i)
    sum += i % 3;
  *out = sum;
}

struct Large {
  float values[200];
};

// CHECK-LABEL: .entry written(
// CHECK-NOT: .b8 %
// CHECK: ret;
__global__ void written(Large large, float *out, const int *index) {
  large.values[index[threadIdx.x]] += 1;
  out[threadIdx.x] = large.values[index[threadIdx.x + 1]];
}

// A test of a pointer's alignment does not write through it.
// CHECK-LABEL: .entry tested(
// CHECK: ld.global.nc
__global__ void tested(float *__restrict__ out, const float *__restrict__ in) {
  if (size_t(in) % 16 == 0)
    out[threadIdx.x] = in[threadIdx.x];
}

// The store may be through `in`, by way of an integer.
// CHECK-LABEL: .entry laundered(
// CHECK-NOT: ld.global.nc
// CHECK: ret;
__global__ void laundered(float *__restrict__ out, float *__restrict__ in) {
  *(float *)(size_t(in + threadIdx.x) & ~size_t(7)) = 1;
  out[threadIdx.x] = in[threadIdx.x];
}
}
