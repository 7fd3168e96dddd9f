// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s --implicit-check-not=alloca
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 32 --arg n=7 \
// RUN:   --arg 'out=[64]' --arg 'in=[512]:random(0,3)'

struct Entry {
  long long key, place;
};

__device__ const Entry &best(const Entry &a, const Entry &b) {
  if (a.key < b.key)
    return b;
  if (b.key < a.key)
    return a;
  return a.place < b.place ? a : b;
}

// CHECK-LABEL: @largest(
extern "C" __global__ void largest(long long *out, const int *in, int n) {
  Entry found{-1, 0};
  for (int i = 0; i < n; ++i) {
    Entry next{in[32 * i + threadIdx.x], in[256 + 32 * i + threadIdx.x]};
    const Entry &winner = best(found, next);
    found.key = winner.key;
    found.place = winner.place;
  }
  out[threadIdx.x] = found.key;
  out[32 + threadIdx.x] = found.place;
}
