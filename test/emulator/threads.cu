// CUDA's execution model. Each kernel asserts its result, and is free of races.
// RUN: cuda2ir validate --device=cpu -arch=sm_90 %s --grid 3 --block 8,4,2 --shared-bytes 256 \
// RUN:   --arg 'v=[192]:zeros' | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// CHECK: printed: -5 ff 1099511627776   2.50 text c 100%
// CHECK: 16 runs: 16 match

#include <cassert>
#include <cstdio>
#include <cuda_pipeline.h>

__device__ int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ void done(int *v) { v[blockIdx.x * 64 + rank()] = 1; }

__global__ void shuffles(int *v) {
  int lane = rank() % 32;
  assert(__shfl_sync(~0u, lane, 3, 8) == lane / 8 * 8 + 3);
  assert(__shfl_up_sync(~0u, lane, 2, 16) == (lane % 16 < 2 ? lane : lane - 2));
  assert(__shfl_down_sync(~0u, lane * 0.5, 5) == (lane > 26 ? lane : lane + 5) * 0.5);
  assert(__shfl_xor_sync(~0u, lane, 7) == (lane ^ 7));
  done(v);
}

__global__ void partialMasks(int *v) {
  int lane = rank() % 32;
  if (lane % 2) {
    assert(__activemask() == 0xaaaaaaaa);
    assert(__ballot_sync(0xaaaaaaaa, lane < 8) == 0xaa);
    assert(__reduce_add_sync(0xaaaaaaaa, lane) == 256);
    assert(__all_sync(0xaaaaaaaa, lane) && !__any_sync(0xaaaaaaaa, !lane));
  } else {
    int same;
    assert(__match_any_sync(0x55555555, lane / 8) == 0x55u << lane / 8 * 8);
    assert(__match_all_sync(0x55555555, 1ll << 40, &same) == 0x55555555 && same);
    assert(__reduce_min_sync(0x55555555, -lane) == -30);
  }
  done(v);
}

__global__ void exitedThreads(int *v) {
  if (rank() >= 40) return;
  assert(__syncthreads_count(rank() % 2) == 20);
  assert(__syncthreads_and(1) && !__syncthreads_and(rank()) && __syncthreads_or(rank() == 39));
  assert(__ballot_sync(~0u, 1) == (rank() < 32 ? ~0u : 0xff));
  done(v);
}

__global__ void spinWait(int *v) {
  __shared__ volatile int flag;
  __shared__ int data;
  if (rank() == 0) flag = 0;
  __syncthreads();
  if (rank() == 63) {
    data = 42;
    __threadfence_block();
    flag = 1;
  }
  while (!flag) {}
  assert(data == 42);
  done(v);
}

__device__ int lock, total;
__global__ void locked(int *v) {
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  v[0] += 1;
  __threadfence();
  atomicExch(&lock, 0);
}

__device__ unsigned tickets;
__global__ void lastBlockSums(int *v) {
  __shared__ bool isLast;
  done(v);
  __threadfence();
  __syncthreads();
  if (rank() == 0) isLast = atomicInc(&tickets, 99) == gridDim.x - 1;
  __syncthreads();
  if (isLast) {
    assert(v[rank()] + v[64 + rank()] + v[128 + rank()] == 3);
    if (rank() == 0) tickets = 0;
  }
}

__global__ void sameValue(int *v) {
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
  if (rank() % 2) *v = 1;
  else atomicExch(v, 1);
}

__global__ void guessThenSwap(int *v) {
  for (int old = *v, seen; (seen = atomicCAS(v, old, old + 2)) != old;) old = seen;
}

__global__ void halfWarps(int *v) {
  extern __shared__ int s[];
  s[rank()] = rank();
  __syncwarp(0xffffu << (rank() & 16));
  assert(s[rank() ^ 15] == (rank() ^ 15));
  done(v);
}

__global__ void namedBarrier(int *v) {
  __shared__ char s[32];
  if (rank() >= 32) {
    s[rank() - 32] = rank();
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    assert(s[rank()] == rank() + 32);
  }
  done(v);
}

__constant__ int primes[] = {2, 3, 5, 7};
__device__ const int *third = primes + 2;
__global__ void spaces(int *v) {
  __shared__ int s;
  int own[2] = {};
  assert(*third == 5 && primes[rank() % 2] == 2 + rank() % 2);
  assert(__isShared(&s) && __isGlobal(v) && __isLocal(own) && !__isGlobal(own) && __isConstant(primes));
  assert(__cvta_shared_to_generic(unsigned(__cvta_generic_to_shared(&s))) == &s);
  done(v);
}

struct Shape {
  __device__ virtual int sides() { return 0; }
};
struct Square : Shape {
  __device__ int sides() override { return 4; }
};
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void calls(int *v) {
  Shape *shape = rank() % 2 ? new Square : new Shape;
  assert(fibonacci(6 + shape->sides()) == (rank() % 2 ? 55 : 8));
  free(shape);
  done(v);
}

struct Table {
  short at[10];
};
__device__ __noinline__ int spoil(Table copy, int i) { return ++copy.at[i]; }
__global__ void byValue(int *v) {
  Table table = {{1, 2, 3}};
  assert(spoil(table, rank() % 3) == rank() % 3 + 2 && table.at[rank() % 3] == rank() % 3 + 1);
  done(v);
}

__global__ void copiesAsync(int *v) {
  __shared__ int s[64];
  v[blockIdx.x * 64 + rank()] = 0x01020304;
  __pipeline_memcpy_async(s + rank(), v + blockIdx.x * 64 + rank(), 4, 1);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  assert(s[rank()] == 0x020304);
}

__global__ void denormalAtomics(int *v) {
  __shared__ float s[64];
  float *own = (float *)v + blockIdx.x * 64 + rank();
  s[rank()] = 0;
  atomicAdd(own, 1e-40f);
  atomicAdd(s + rank(), 1e-40f);
  assert(*own == 0 && s[rank()] == 1e-40f);
  done(v);
}

__global__ void prints(int *v) {
  if (blockIdx.x + rank() == 0) printf("%d %x %lld %6.2f %s %c 100%%\n", -5, 255, 1ll << 40, 2.5f, "text", 'c');
}
