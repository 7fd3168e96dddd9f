// Scopes, named barriers, warp masks and volatile updates: each mistake, and
// then the correct code that is nearest to it.
// RUN: %exits 1 cuda2ir validate --device=cpu -arch=sm_90 %s --grid 2 --block 80 --arg 'v=[160]:zeros' \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

#define SYNC(Operands) asm volatile("bar.sync " Operands ";" ::: "memory")
#define ARRIVE(Operands) asm volatile("bar.arrive " Operands ";" ::: "memory")
__device__ int &own(int *v) { return v[blockIdx.x * 80 + threadIdx.x]; }

__global__ void blockScope(int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: block (1, 0, 0){{.*}} an atomic of block scope {{.*}}[data-race]
  atomicAdd_block(v, 1);
}
__global__ void mixedScopes(int *v) {
  if (blockIdx.x == 0) atomicAdd_block(v, 1);
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} an atomic of block scope {{.*}}[data-race]
  else atomicAdd(v, 1);
}
__global__ void rightScopes(int *v) {
  atomicAdd_block(v + blockIdx.x, 1);
  atomicAdd(v + blockIdx.x, 1);
  atomicAdd_system(v + 2, 1);
  atomicAdd(v + 2, 1);
}

__device__ bool isSecond(int *v) {
  v[1 + blockIdx.x] = 7;
  __threadfence();
  return atomicAdd(v, 1) == 1;
}
__global__ void readerFencesItsBlock(int *v) {
  if (threadIdx.x || !isSecond(v)) return;
  __threadfence_block();
  // CHECK: [[@LINE+1]]:{{.*}} error: block (1, 0, 0){{.*}} reads offset 4 of 'v'{{.*}} [data-race]
  v[3] = v[1];
}
__global__ void readerFencesTheDevice(int *v) {
  if (threadIdx.x || !isSecond(v)) return;
  __threadfence();
  __threadfence_block();
  v[3] = v[1];
}

__global__ void writesAfterArriving(int *v) {
  __shared__ int s[32];
  if (threadIdx.x < 32) {
    s[threadIdx.x] = 0;
    ARRIVE("1, 64");
    s[threadIdx.x] = 1;
  } else if (threadIdx.x < 64) {
    SYNC("1, 64");
    // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} [data-race]
    own(v) = s[threadIdx.x - 32];
  }
}
__global__ void arrivingDoesNotWait(int *v) {
  __shared__ int s[32];
  if (threadIdx.x < 32) {
    s[threadIdx.x] = 1;
    SYNC("1, 64");
  } else if (threadIdx.x < 64) {
    ARRIVE("1, 64");
    // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} [data-race]
    own(v) = s[threadIdx.x - 32];
  }
}
__global__ void producerAndConsumer(int *v) {
  __shared__ int s[32];
  for (int i = 0; i < 3; ++i)
    if (threadIdx.x < 32) {
      s[threadIdx.x] = i;
      ARRIVE("1, 64");
      SYNC("2, 64");
    } else if (threadIdx.x < 64) {
      SYNC("1, 64");
      own(v) += s[63 - threadIdx.x];
      ARRIVE("2, 64");
    }
}

__global__ void oddCount(int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} count of 80 threads, which is not a multiple of 32{{.*}} [divergent-barrier]
  asm volatile("bar.sync 1, %0;" ::"r"(blockDim.x) : "memory");
  own(v) = 1;
}
__global__ void countTooLarge(int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} waits here for 64 threads, and only 32 ever come{{.*}} [divergent-barrier]
  if (threadIdx.x < 32) SYNC("1, 64");
  own(v) = 1;
}
__global__ void countsDiffer(int *v) {
  if (threadIdx.x < 32) SYNC("1, 96");
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} count of 64 threads, and another warp gives it 96{{.*}} [divergent-barrier]
  else if (threadIdx.x < 64) SYNC("1, 64");
  own(v) = 1;
}
// A warp counts as 32 threads, even if it has fewer or some have exited.
__global__ void partialWarps(int *v) {
  if (threadIdx.x % 2) return;
  if (threadIdx.x >= 32) SYNC("1, 64");
  __syncthreads();
  own(v) = 1;
}

__global__ void maskOmitsCaller(int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} is lane 16 of its warp, which the mask 0x0000ffff leaves out{{.*}} [warp-mask]
  own(v) = __ballot_sync(0xffff, 1);
}

__global__ void lostUpdate(volatile int *v) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} volatile does not make an update atomic{{.*}} [data-race]
  v[threadIdx.x / 80] = v[threadIdx.x / 80] + 1;
}
__global__ void ticketLock(int *v) {
  volatile int *serving = v + 1, *total = v + 2;
  if (threadIdx.x % 32) return;
  for (int ticket = atomicAdd(v, 1); *serving != ticket;) {}
  __threadfence();
  *total += 1;
  __threadfence();
  *serving += 1;
}
