// RUN: cuda2ir -arch=sm_90 %s -Rpass=promote-loops -Rpass-missed=promote-loops \
// RUN:   -o %t.ll 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: cuda2ir -arch=sm_90 %s -O2 -Rpass=cuda2ir -o %t.O2.ll 2>&1 | count 0
// RUN: %exits 2 cuda2ir %s '-Rpass=('

// The pass alone: the fast loop has no store, and the old loop keeps its own.
// RUN: cuda2ir %t.O2.ll --kernel dot '--passes=function(cuda2ir-promote-loops,simplifycfg)' | FileCheck %s --check-prefix=IR
// IR: icmp uge i64
// IR: for.body.fast:
// IR-NOT: store
// IR: br i1 {{.*}} label %for.body.fast
// IR: for.body:
// IR: store float

// Each kernel must agree with -O0: apart, and with c at either end of a or in it.
// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --no-checks --grid 1 --block 1 \
// DEFINE:   --arg 'a=[100]' --arg 'index=[100]:random(0,9)' --arg n=9
// RUN: %{run} --arg 'c=[2]' | FileCheck %s --check-prefix=RUNS
// RUN: %{run} --arg 'c=&a' | FileCheck %s --check-prefix=RUNS
// RUN: %{run} --arg 'c=&a[8]' | FileCheck %s --check-prefix=RUNS
// RUNS: 13 runs: 13 match

__global__ void dot(const float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: 1 value is kept in registers, behind a test for overlap
  for (int k = 0; k < n; ++k) *c += a[k];
}

__global__ void several(const float *a, float *c, unsigned n) {
  // CHECK: [[@LINE+1]]:3: remark: 2 values are kept
  for (unsigned k = n; k--;) c[0] += a[k], c[1] -= a[2 * k + threadIdx.x];
}

__global__ void nest(const float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: 1 value is kept
  for (int i = 0; i < n; ++i)
    for (int k = 0; k <= i; ++k) *c += a[i * n + k];
}

__global__ void sometimes(const float *a, float *c, int n) {
  *c -= 2;
  // CHECK: [[@LINE+1]]:3: remark: 1 value is kept
  for (int k = 0; k < n; ++k)
    if (a[k] < 0.5f) *c += a[k];
}

__global__ void gather(const float *a, const int *index, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: 1 value is kept
  for (int k = 0; k < n; ++k) *c += a[index[k]];
}

struct Matrix {
  float *data;
};
__device__ Matrix current;
__global__ void loadedPointer(float *a, float *c, int n) {
  current.data = a;
  __syncthreads();
  // CHECK: [[@LINE+1]]:3: remark: 2 values are kept
  for (int k = 0; k < n; ++k) *c += current.data[k];
}

__global__ void wraps(const float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: 1 value is kept
  for (int k = 0; k < n; ++k) *c += (a + 8)[(signed char)(250 + k + n / 4)];
}

// A thread that stores nothing must not load either: its pointer may be bad.
__global__ void neverTaken(const float *a, float *c, int n) {
  float *wild = c + 1000;
  // CHECK: [[@LINE+1]]:3: remark: no value is kept in a register: it may not be safe to load
  for (int k = 0; k < n; ++k)
    if (a[k] > 5) *wild += a[k];
  *c = 3;
}

__global__ void scatter(float *a, const int *index, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: no value {{.*}} the range of an address is not known
  for (int k = 0; k < n; ++k) a[index[k]] = 1, *c += 1;
}

__global__ void twoTypes(const float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: no value {{.*}} accessed as two types
  for (int k = 0; k < n; ++k) *c += a[k], *(char *)c = k;
}

__global__ void isVolatile(const volatile float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: no value {{.*}} volatile or atomic
  for (int k = 0; k < n; ++k) *c += a[k];
}

__global__ void hasBarrier(const float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: no value {{.*}} a barrier
  for (int k = 0; k < n; ++k) *c += a[k], __syncthreads();
}

__global__ void hasFence(const float *a, float *c, int n) {
  // CHECK: [[@LINE+1]]:3: remark: no value
  for (int k = 0; k < n; ++k) *c += a[k], __threadfence();
}
