// RUN: cuda2ir -arch=sm_90 %s -Rpass=batch-loads -Rpass-missed=batch-loads -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx

// A remark names the file as it was given.
// RUN: cd %S && cuda2ir batch-loads.cu -Rpass=batch-loads -o %t.ll 2>&1 | grep '^batch-loads.cu:.*remark'

// The pass alone.
// RUN: cuda2ir -arch=sm_90 %s -O2 --kernel scale '--passes=function(cuda2ir-batch-loads)' | FileCheck %s --check-prefix=IR
// IR: batch:
// IR-COUNT-8: load float
// IR-COUNT-8: store float

// Each kernel must agree with -O0, with and without a rest, aligned or not, and
// with buffers that overlap.
// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --no-checks --grid 1 --block 1 --arg 'y=[4000]'
// RUN: %{run} --arg 'x=[4000]' --arg n=32 | FileCheck %s --check-prefix=RUNS
// RUN: %{run} --arg 'x=&y[2001]' --arg n=37 | FileCheck %s --check-prefix=RUNS
// RUN: %{run} --arg 'x=&y[36]' --arg n=37 | FileCheck %s --check-prefix=RUNS
// RUNS: 10 runs: 10 match

__global__ void scale(const float *x, float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: the loads of 8 iterations start together, behind a test for overlap
  for (int i = 0; i < n; ++i) y[i + 37] = 2 * x[i];
}

// PTX-LABEL: .entry {{.*}}rowSum
// PTX: ld.global.v4
__global__ void rowSum(const float *x, float *y, unsigned n) {
  // CHECK: [[@LINE+1]]:3: remark: the loads of 16 iterations start together, as vectors
  for (unsigned i = 0; i < n; ++i) *y += x[threadIdx.x * n + i];
}

__global__ void recurrence(const float *x, float *y, unsigned n) {
  // CHECK: [[@LINE+1]]:3: remark: the loads of
  for (unsigned i = 2; i < n; ++i) y[threadIdx.x + i] += y[threadIdx.x + i - 2] * x[i];
}

__global__ void rowAbove(const float *x, float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: the loads of
  for (int i = 1; i < n - 1; ++i) y[i * n + threadIdx.x] = y[(i - 1) * n + threadIdx.x] * x[i] + y[(i + 1) * n + threadIdx.x];
}

// Every iteration updates one place when the stride is 0.
__global__ void anyStride(const float *x, float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: the loads of
  for (int i = 0; i < n; ++i) y[100 + i * (long)((32 - n) / 5)] += x[i];
}

__global__ void partOfAStore(const float *x, float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: the loads of
  for (int i = 1; i < n; ++i) y[i] = x[i] + ((unsigned char *)y)[4 * i - 3];
}

__global__ void overTheGrid(const float *x, float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: loads are not batched: counting its iterations would take a division
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i];
}

__global__ void hasPragma(const float *x, float *y, int n) {
  // CHECK: [[@LINE+2]]:3: remark: loads are not batched: a pragma
#pragma unroll 1
  for (int i = 0; i < n; ++i) y[i] = x[i];
}

__global__ void isVolatile(const float *x, volatile float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: loads are not batched: it has a volatile
  for (int i = 0; i < n; ++i) y[i] = x[i];
}

__global__ void scatter(const float *x, float *y, int n) {
  // CHECK: [[@LINE+1]]:3: remark: loads are not batched: its loads may depend on its stores
  for (int i = 0; i < n; ++i) y[40 + (x[i] > 0 ? i : 0)] = i;
}
