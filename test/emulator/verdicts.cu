// What a run on the CPU concludes, and what it will not.
// DEFINE: %{cpu} = cuda2ir validate --device=cpu -arch=sm_90 %s
// DEFINE: %{run} = %{cpu} --grid 2 --block 32 --arg 'v=[64]:zeros'
#include <cassert>

// RUN: cuda2ir -arch=sm_90 %s --kernel scale | sed 's/, 77$/, 78/' > %t.ll
// RUN: %exits 1 %{run} --kernel scale --ir %t.ll | FileCheck %s --check-prefix=WRONG
// WRONG: mismatch: v[1] is 78 and cuda2ir -O0 gives 77
// RUN: %{cpu} --kernel scale --grid 1000000000 --block 1 --arg 'v=[64]' --blocks 2 | FileCheck %s --check-prefix=SAMPLED
// SAMPLED: match: 1 value
// SAMPLED: only 2 of 1000000000 blocks ran
// RUN: env LD_LIBRARY_PATH=%mock_driver MOCK_NO_DEVICE=1 cuda2ir validate %s --kernel scale --format=json \
// RUN:   | FileCheck %s --check-prefix=AUTO
// AUTO: "kind": "cpu"
// AUTO: "verdict": "match"
// RUN: %exits 1 %{cpu} --kernel scale --grid 1 --block 2048 --arg 'v=[2048]' | FileCheck %s --check-prefix=HUGE
// HUGE: fault: our kernel cannot be launched with a block of 2048 x 1 x 1
// RUN: %exits 2 %{run} --reference=nvcc
// RUN: %exits 2 %{run} --bundle %t.bundle
__global__ void scale(int *v) {
  if (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < 64) v[i] = i * 77;
}

// RUN: %exits 3 %{run} --timeout 0.2 --kernel waits --kernel loops --kernel tensor --kernel deep | FileCheck %s
// CHECK: waits: inconclusive: {{.*}} time limit of 0.2 s; it polls memory, so it may wait on a later block
__global__ void waits(volatile int *v) {
  if (blockIdx.x) *v = 1;
  while (!*v) {}
}
// CHECK: loops: inconclusive: our kernel did not finish within the time limit of 0.2 s{{$}}
__global__ void loops(unsigned *v) {
  unsigned i = 1;
  while (v[i % 64] != 1) i = i * 5 + 1;
  v[threadIdx.x] = i;
}
// CHECK: tensor: inconclusive: our kernel uses inline PTX `wgmma.fence
__global__ void tensor(int *v) {
  asm volatile("wgmma.fence.sync.aligned;");
}
// CHECK: deep: inconclusive: {{.*}} so deep a recursion
__device__ int descend(int n) { return n < 0 ? 0 : descend(n + 1) % 7 + descend(n + 2); }
__global__ void deep(int *v) { *v = descend(*v); }

// RUN: %exits 1 %{run} --kernel asserts | FileCheck %s --check-prefix=ASSERT
// ASSERT: fault: our kernel fails the assertion `threadIdx.x != 5` at {{.*}}verdicts.cu:[[@LINE+1]], in block (0, 0, 0), thread (5, 0, 0)
__global__ void asserts(int *v) { assert(threadIdx.x != 5); }

// An invented value makes a warning only of a finding that it may have caused.
// RUN: %exits 1 %{run} --kernel invented --arg n=64 | FileCheck %s --check-prefix=GIVEN
// GIVEN: error: {{.*}} nothing orders the two (124 times on this line) [data-race]
// RUN: %{run} --kernel invented | FileCheck %s --check-prefix=VALUES
// VALUES: warning: {{.*}} may rest on values that cuda2ir invented [data-race]
// RUN: %{cpu} --kernel invented --arg n=64 | FileCheck %s --check-prefix=SHAPE
// SHAPE: warning: {{.*}} may rest on a grid and a block that cuda2ir invented [data-race]
// RUN: %exits 1 %{cpu} --kernel invented -Werror
__global__ void invented(float *v, const float *in, float factor, int n) {
  if (threadIdx.x < n) v[blockIdx.x] += in[threadIdx.x] * factor;
}

// Rows that overlap are a finding only if their stride was given.
// RUN: %exits 1 %{run} --kernel strided --arg stride=16 | FileCheck %s --check-prefix=STRIDE
// STRIDE: error: {{.*}} [data-race]
// RUN: %{run} --kernel strided | FileCheck %s --check-prefix=GUESSED --implicit-check-not=data-race
// GUESSED: the invented input does not seem to suit the kernel
__global__ void strided(int *v, int stride) { v[(blockIdx.x * stride + threadIdx.x) % 16] = threadIdx.x; }
// RUN: %{run} --kernel scattered | FileCheck %s --check-prefix=GUESSED --implicit-check-not=data-race
__global__ void scattered(int *v, const unsigned *at) { v[at[threadIdx.x] % 4] = threadIdx.x; }
// RUN: %{run} --kernel counted | FileCheck %s --check-prefix=VALUES
__global__ void counted(int *v, const unsigned *at) { v[at[threadIdx.x] % 4] += 1; }
