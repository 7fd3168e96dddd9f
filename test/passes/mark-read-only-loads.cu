// RUN: cuda2ir -arch=sm_90 %s --emit=ptx | FileCheck %s --implicit-check-not=ld.global.nc
// RUN: cuda2ir -arch=sm_90 %s --emit=ptx -O0 | not grep ld.global.nc

static __device__ void add(float *__restrict__ to, const float *__restrict__ from) {
  to[threadIdx.x] += from[threadIdx.x];
}

// CHECK-LABEL: .entry once(
// CHECK: ld.global.nc
extern "C" __global__ void once(float *a, float *b) { add(a, b); }

// CHECK-LABEL: .entry written_before(
extern "C" __global__ void written_before(float *a, float *b, float *c) {
  c[0] = 1;
  add(a, b);
}

// CHECK-LABEL: .entry there_and_back(
extern "C" __global__ void there_and_back(float *a, float *b) {
  add(a, b);
  add(b + 1, a + 1);
}

// One round may read what the one before wrote.
// CHECK-LABEL: .entry rounds(
extern "C" __global__ void rounds(float *a, float *b, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    add(a + i * n, b + i * n);
}

// Another block writes `from` and then sets the flag.
static __device__ void addWhenReady(float *__restrict__ to, const float *__restrict__ from,
                                    volatile int *ready) {
  while (!*ready) {
  }
  to[threadIdx.x] += from[threadIdx.x];
}

// CHECK-LABEL: .entry after_flag(
extern "C" __global__ void after_flag(float *a, float *b, int *ready) { addWhenReady(a, b, ready); }

// One thread's `to` is another's `from`.
static __device__ void exchange(float *__restrict__ to, const float *__restrict__ from) {
  to[0] = 1;
  __syncthreads();
  to[64] = *from;
}

// CHECK-LABEL: .entry after_barrier(
extern "C" __global__ void after_barrier(float *a) {
  exchange(a + threadIdx.x, a + (threadIdx.x ^ 1));
}

// CHECK-LABEL: .entry after_fence(
// CHECK: ld.global.nc
// CHECK: membar.gl
// CHECK: ld.global.b32
extern "C" __global__ void after_fence(float *__restrict__ a, const float *__restrict__ b, int i) {
  a[0] = b[0];
  __threadfence();
  a[1] = b[i];
}

// CHECK-LABEL: .entry after_earlier_kernel(
// CHECK: griddepcontrol.wait
// CHECK: ld.global.b32
extern "C" __global__ void after_earlier_kernel(float *__restrict__ a,
                                                const float *__restrict__ b) {
  cudaGridDependencySynchronize();
  a[0] = b[0];
}
