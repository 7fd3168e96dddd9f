// The loop over threads is in the compiled code, split at barriers, and whole rows run in vectors. None of it may
// change a result. The build that the checks watch has no vectors, so a match compares the two.
// RUN: cuda2ir validate --device=cpu -arch=sm_90 %s --grid 3 --block 20,2,2 --arg 'v=[480]' \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// CHECK: 8 runs: 8 match

// Threads that race keep their order.
// RUN: cuda2ir validate --device=cpu -DRACES %s --no-checks --grid 1 --block 64 --arg 'v=[512]:zeros' \
// RUN:   | FileCheck %s --check-prefix=RACES
// RACES: chain: match

// One stray thread in a row is found without the checks. On any number of cores, the first block's is reported.
// RUN: not cuda2ir validate --device=cpu -DSTRAYS %s --no-checks --grid 2048 --block 256 --arg 'v=[400001]:zeros' \
// RUN:   | FileCheck %s --check-prefix=STRAYS
// STRAYS-DAG: writes 4 bytes at offset 1600004 of 'v', which has 1600004 bytes, in block (1562, 0, 0), thread (129, 0, 0)
// STRAYS-DAG: writes 4 bytes at offset -4 of 'v', which has 1600004 bytes, in block (0, 0, 0), thread (255, 0, 0)
// STRAYS-DAG: writes 4 bytes at offset 6 of 'v', which is not a multiple of 4, in block (0, 0, 0), thread (1, 0, 0)
// STRAYS-DAG: writes 4 bytes at offset 17179869184 of 'v', {{.*}} in block (0, 0, 0), thread (8, 0, 0)
// STRAYS-DAG: writes 4 bytes at offset 32 of '{{.*}}', which has 32 bytes, in block (0, 0, 0), thread (8, 0, 0)

#include <cassert>

__device__ int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ int &own(int *v) { return v[blockIdx.x * 80 + rank()]; }

#if defined(RACES)
__global__ void chain(int *v) {
  v[threadIdx.x + 1] = v[threadIdx.x] + 1;
  __syncthreads();
  assert(v[64] == 64);
}

#elif defined(STRAYS)
__global__ void pastTheEnd(int *v) { v[blockIdx.x * 256 + threadIdx.x] = 1; }
__global__ void beforeTheStart(int *v) { v[254 - int(threadIdx.x)] = 1; }
__global__ void misaligned(int *v) { *(int *)((char *)v + 6 * threadIdx.x) = 1; }
__global__ void farAway(int *v) { v[size_t(threadIdx.x / 8) << 32] = 1; }
__global__ void pastLocal(int *v) {
  int kept[8] = {};
  kept[threadIdx.x] = 1;
  v[threadIdx.x] = kept[v[256]];
}

#else
__global__ void inPlace(int *v) { own(v) = own(v) * 3 + threadIdx.z; }

__global__ void backwards(int *v) { v[479 - (blockIdx.x * 80 + rank())] = own(v); }

__global__ void pairs(int *v) {
  int i = 2 * (blockIdx.x * 80 + rank()), first = v[i];
  v[i] = v[i + 1];
  v[i + 1] = first;
}

__global__ void valuesAcrossBarriers(int *v) {
  __shared__ int ring[80];
  int value = rank();
  double half = 0;
  for (int turn = 0; turn < 5; ++turn) {
    ring[rank()] = value;
    __syncthreads();
    value = ring[(rank() + 1) % 80];
    half += 0.5;
    __syncthreads();
  }
  assert(value == (rank() + 5) % 80 && half == 2.5);
  own(v) = value;
}

__global__ void arrayAcrossBarrier(int *v) {
  int kept[8];
  for (int i = 0; i < 8; ++i)
    kept[(i + own(v)) & 7] = rank() + i;
  __syncthreads();
  assert(kept[(3 + own(v)) & 7] == rank() + 3);
  own(v) = 1;
}

__global__ void someExit(int *v) {
  __shared__ int seen[80];
  if (rank() % 7 == 3)
    return;
  seen[rank()] = rank();
  __syncthreads();
  assert(seen[79] == 79);
  if (rank() > 50)
    return;
  __syncthreads();
  own(v) = seen[1];
}

// A thread in the middle of a row waits for a later one.
__global__ void waitsBetweenBarriers(int *v) {
  __shared__ int flag, count;
  int before = own(v);
  if (rank() == 0)
    flag = count = 0;
  __syncthreads();
  if (rank() == 25)
    while (!atomicAdd(&flag, 0))
      ;
  if (rank() == 70)
    atomicExch(&flag, 1);
  atomicAdd(&count, 1);
  __syncthreads();
  assert(count == 80 && before == own(v));
  own(v) = 1;
}

struct Range {
  int *first;
  int length;
};
__device__ __noinline__ int depth(Range range) {
  __syncthreads();
  return range.length ? depth({range.first, range.length - 1}) + 1 : rank();
}
__global__ void barrierInCallee(int *v) {
  __syncthreads();
  assert(depth({v, 3}) == rank() + 3);
  __syncthreads();
  own(v) = 1;
}
#endif
