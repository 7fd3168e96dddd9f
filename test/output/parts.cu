// A large file is compiled in parts, with the same bytes for any number of threads.
// DEFINE: %{cuda2ir} = cuda2ir -arch=sm_90 %s
// RUN: %{cuda2ir} -j1 -o %t.1.ptx --time-trace=%t.json 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: grep -q '"name":"Part"' %t.json
// RUN: %{cuda2ir} -j5 -o %t.5.ptx && cmp %t.1.ptx %t.5.ptx
// RUN: %{cuda2ir} --no-cache -o %t.uncached.ptx && cmp %t.1.ptx %t.uncached.ptx
// RUN: ptxas -arch=sm_90 -O0 %t.1.ptx -o %t.cubin
// RUN: FileCheck %s --implicit-check-not=.version --implicit-check-not='.extern .func' < %t.1.ptx
// CHECK: .version
// CHECK: .extern .func {{.*}}vprintf
// CHECK: .entry _Z4workILi0E
// CHECK: .entry _Z4workILi1E
// CHECK: .entry _Z4workILi11E

// RUN: %{cuda2ir} -j1 -o %t.1.ll && %{cuda2ir} -j3 -o %t.3.ll && cmp %t.1.ll %t.3.ll
// RUN: FileCheck %s --check-prefix=IR < %t.1.ll
// RUN: %{cuda2ir} -lineinfo -o %t.lines.ptx && ptxas -arch=sm_90 -O0 %t.lines.ptx -o %t.cubin
// RUN: cuda2ir validate -arch=sm_90 %s -w --device=cpu --kernel 'work<0>' --kernel 'work<11>' \
// RUN:   --ir %t.1.ll --grid 1 --block 32 --arg 'out=[32]:random' --arg n=1 | grep '2 match'

// A function's address could pass between parts, so this file stays whole.
// RUN: %{cuda2ir} -DPOINTER -w | grep -c '^define .*reversed' | grep -x 1
// RUN: grep -c '^define .*reversed' %t.1.ll | not grep -x 1

#include <cstdio>

__constant__ unsigned table[4] = {1, 2, 3, 4};
__device__ const unsigned *chosen;

// IR-COUNT-1: {{^}}@{{.*}}count{{.*}} = internal {{.*}}global i32 0
// IR-NOT: {{^}}@{{.*}}count
__device__ __forceinline__ unsigned &counter() {
  static unsigned count;
  return count;
}

__device__ __noinline__ unsigned reversed(unsigned value) {
  __shared__ unsigned tile[32];
  __syncthreads();
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[31 - threadIdx.x];
}

// WARNING-COUNT-1: warning: in 'outside
// WARNING-NOT: warning:
__device__ __noinline__ void outside(unsigned *out) {
  unsigned few[2] = {out[0], out[1]};
  int past = 5;
  out[2] = few[past];
}

#ifndef ONLY_GLOBAL
extern "C" __global__ void choose() { chosen = table; }
#endif

#define FOUR(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
template <int N> __global__ void work(unsigned *out, int n) {
  unsigned x = out[threadIdx.x];
  FOUR(FOUR(FOUR(FOUR(x = (x * 77 + N) ^ (x >> 5) * x; x += x >> 3;))))
  if (n < 0) {
    printf("%u\n", N ? counter() : ++counter());
    outside(out);
  }
  out[threadIdx.x] = reversed(x) + table[x & 3];
}

#define THREE(N) (void *)work<N>, (void *)work<N + 1>, (void *)work<N + 2>,
void *instances[] = {THREE(0) THREE(3) THREE(6) THREE(9)};

// Only the first part stores a constant's address, which the last may load.
// IR-LABEL: define {{.*}} @follow(
// IR-NOT: addrspace(1){{$}}
// IR: ret void
// RUN: %{cuda2ir} -DONLY_GLOBAL -w | FileCheck %s --check-prefix=GLOBAL
// GLOBAL-LABEL: define {{.*}} @follow(
// GLOBAL: to ptr addrspace(1){{$}}
extern "C" __global__ void follow(unsigned *out) { *out = *chosen; }

#ifdef POINTER
extern "C" __global__ void leak(unsigned (**out)(unsigned)) { *out = reversed; }
#endif
