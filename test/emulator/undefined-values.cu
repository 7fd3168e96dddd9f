// An undefined value is a finding when it is used, and not when it is only
// read, copied or dropped.
// RUN: %exits 1 cuda2ir validate --device=cpu -arch=sm_90 %s --grid 1 --block 32 --arg 'v=[128]:iota' \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

#include <cstdio>
#include <cuda_fp16.h>

__global__ void scalar(float *v) {
  float sum;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} reads 'sum', which it has not set{{.*}} [uninitialized-read]
  for (int j = 0; j < 4; ++j) sum += v[threadIdx.x * 4 + j];
  // CHECK: [[@LINE+1]]:{{.*}} note: {{.*}} uses the value here
  v[threadIdx.x * 4] = sum;
}
__global__ void onOnePath(float *v) {
  float x;
  if (threadIdx.x != 7) x = 1;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} thread (7, 0, 0) reads 'x', which it has not set [uninitialized-read]
  v[threadIdx.x] = x;
}
__global__ void array(float *v) {
  float acc[4];
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} of 'acc', which it has not set{{.*}} [uninitialized-read]
  for (int j = 0; j < 4; ++j) acc[j] += v[threadIdx.x * 4 + j];
  v[threadIdx.x * 4] = acc[0] + acc[3];
}
__global__ void member(float *v) {
  float2 p;
  p.x = 1;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} reads 'p', {{.*}} [uninitialized-read]
  p.y += 2;
  ((float2 *)v)[threadIdx.x] = p;
}
__global__ void decidesBranch(float *v) {
  bool found;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} reads 'found', {{.*}} [uninitialized-read]
  if (!found) v[threadIdx.x] = -1;
}
__global__ void printed(float *v) {
  float x;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} reads 'x', {{.*}} [uninitialized-read]
  if (threadIdx.x == 0) printf("%f\n", x);
}
__global__ void throughSharedMemory(float *v) {
  __shared__ float s[64], t[32];
  s[threadIdx.x] = 1;
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} thread (31, 0, 0) reads offset 252 of 's', which its block has not written{{.*}} [uninitialized-read]
  t[threadIdx.x] = fmaxf(s[threadIdx.x], s[threadIdx.x + 32]);
  __syncthreads();
  ((__half *)v)[threadIdx.x] = __float2half(t[31 - threadIdx.x]);
}
__global__ void exitedLanes(float *v) {
  if (threadIdx.x >= 20) return;
  float x = v[threadIdx.x];
  for (int d = 16; d; d /= 2) {
    // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} shuffles from lane {{.*}}, which has exited{{.*}} [warp-mask]
    float other = __shfl_down_sync(~0u, x, d);
    x = other > x ? other : x;
  }
  if (threadIdx.x == 0) v[64] = x;
}

// The rest are correct.

__global__ void dropsAbsentLanes(float *v) {
  if (threadIdx.x >= 16) return;
  float x = v[threadIdx.x], most = x;
  for (int d = 8; d; d /= 2) {
    x += __shfl_down_sync(0xffff, x, d);
    if (float other = __shfl_down_sync(0xffff, most, d); other > most) most = other;
  }
  if (threadIdx.x == 0) v[64] = x + most;
}
__global__ void broadcasts(float *v) {
  float x;
  if (threadIdx.x == 0) x = 5;
  v[threadIdx.x] = __shfl_sync(~0u, x, 0);
}
__global__ void masksWhatItRead(float *v) {
  __shared__ int s[64];
  s[threadIdx.x] = 1;
  __syncthreads();
  int next = s[threadIdx.x + 1], isInside = threadIdx.x < 31;
  v[threadIdx.x] = (isInside ? next : 0) + isInside * next + (-isInside & next);
}
struct Padded {
  char tag;
  double value;
  int index;
};
__device__ Padded larger(Padded a, Padded b) { return a.value > b.value ? a : b; }
__global__ void copiesPadding(float *v) {
  __shared__ Padded s[32];
  int t = threadIdx.x;
  s[t].tag = 1, s[t].value = v[t], s[t].index = t;
  __syncthreads();
  for (int d = 16; d; d /= 2) {
    if (t < d) {
      Padded other = s[t + d];
      s[t] = larger(s[t], other);
    }
    __syncthreads();
  }
  Padded best = s[0];
  if (t == 0 && best.tag) *(Padded *)v = best;
}
__global__ void setsParts(float *v) {
  struct { unsigned low : 3, high : 9; } bits;
  bits.low = 2;
  union { unsigned word; unsigned char bytes[4]; } both;
  both.bytes[0] = 1;
  float4 three;
  three.x = bits.low, three.y = both.word & 255, three.z = 3;
  ((float4 *)v)[threadIdx.x] = three;
}
