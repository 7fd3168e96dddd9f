// Each rule, with its line, its block and its thread.
// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --grid 2 --block 64 --arg 'v=[128]:iota'
// RUN: %exits 1 %{run} | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// CHECK: device: CPU (sm_90), which tests the IR and not the PTX

__global__ void before(int *v) {
  // CHECK: before: fault:
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: block (0, 0, 0), thread (0, 0, 0) reads 4 bytes at offset -4 of 'v', which has 512 bytes [out-of-bounds]
  if (blockIdx.x + threadIdx.x == 0) v[0] = v[(int)threadIdx.x - 1];
}

__global__ void local(int *v) {
  int a[4] = {}, b[4] = {};
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} writes 4 bytes at offset 16 of 'a', which has 16 bytes (24 times on this line) [out-of-bounds]
  a[threadIdx.x % 5] = 1;
  v[blockIdx.x * 64 + threadIdx.x] = b[threadIdx.x % 4] + a[0];
}

__global__ void constantIndex(int *v) {
  int a[4] = {}, *p = a;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} offset 16 of 'a'{{.*}} [out-of-bounds]
  v[blockIdx.x * 64 + threadIdx.x] = p[4];
}

__global__ void wild(int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} at address 0x0, which is in no object{{.*}} [out-of-bounds]
  *(int *)(size_t)v[0] = 1;
}

__global__ void freed(int *v) {
  int *p = (int *)malloc(8);
  free(p);
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} in no object{{.*}} [out-of-bounds]
  v[blockIdx.x * 64 + threadIdx.x] = *(volatile int *)p;
}

__global__ void askew(int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} offset 4 of 'v', which is not a multiple of 16{{.*}} [misaligned-access]
  if (blockIdx.x + threadIdx.x == 0) *(int4 *)(v + 1) = {1, 2, 3, 4};
}

__global__ void noBarrierAfterClear(int *v) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  // CHECK: [[@LINE+2]]:{{.*}} error: {{.*}} thread (1, 0, 0) writes offset 0 of 'sum', which {{.*}} thread (0, 0, 0) writes{{.*}} [data-race]
  // CHECK: [[@LINE-2]]:{{.*}} note: the other thread writes it here
  atomicAdd(&sum, 1);
  __syncthreads();
  v[blockIdx.x * 64 + threadIdx.x] = sum;
}

__global__ void noFence(int *v) {
  __shared__ bool last;
  if (threadIdx.x) return;
  v[1 + blockIdx.x] = 7;
  // CHECK: [[@LINE+1]]:{{.*}} error: block (1, 0, 0){{.*}} reads offset 4 of 'v', which block (0, 0, 0){{.*}} [data-race]
  if (atomicAdd(v, 1) == 1) v[3] = v[1] + v[2];
}

__global__ void fenceOfBlockOnly(int *v) {
  if (threadIdx.x) return;
  v[1 + blockIdx.x] = 7;
  __threadfence_block();
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} [data-race]
  if (atomicAdd(v, 1) == 1) v[3] = v[1] + v[2];
}

__global__ void otherWarp(int *v) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  __syncwarp();
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} [data-race]
  v[blockIdx.x * 64 + threadIdx.x] = s[threadIdx.x % 32];
}

__global__ void inStep(int *v) {
  __shared__ volatile int s[65];
  s[threadIdx.x] = 1, s[64] = 1;
  __syncthreads();
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} [data-race]
  s[threadIdx.x] += s[threadIdx.x + 1];
  v[blockIdx.x * 64 + threadIdx.x] = s[threadIdx.x];
}

__global__ void oneByte(int *v) {
  if (blockIdx.x == 0 && threadIdx.x == 0) v[0] = -1;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} offset 3 of 'v'{{.*}} [data-race]
  if (blockIdx.x == 1 && threadIdx.x == 0) ((char *)v)[3] = 1;
}

__global__ void absentLanes(int *v) {
  // CHECK: absentLanes: fault: our kernel hangs
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} waits here for threads that never come [divergent-barrier]
  if (threadIdx.x < 16) v[threadIdx.x] = __shfl_sync(~0u, 1, 0);
  __syncthreads();
}

__global__ void neverCleared(int *v) {
  __shared__ int count;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} of 'count', which its block has not written{{.*}} [uninitialized-read]
  v[blockIdx.x * 64 + threadIdx.x] = atomicAdd(&count, 1);
}

// RUN: %{run} --kernel accepted
__global__ void accepted(int *v) {
  int i = blockIdx.x * 64 + threadIdx.x;
  v[i] = v[128 + i] + 1; // cuda2ir: ignore out-of-bounds
}

// RUN: %{run} --kernel neverCleared --disable uninitialized-read
// RUN: %{run} --kernel neverCleared --no-checks
// RUN: %exits 1 %{run} --kernel wild --no-checks | FileCheck %s --check-prefix=UNCHECKED
// UNCHECKED: fault: our kernel writes 4 bytes at address 0x0
// RUN: %exits 1 %{run} --kernel oneByte --format=sarif | FileCheck %s --check-prefix=SARIF
// SARIF: "ruleId": "data-race"
