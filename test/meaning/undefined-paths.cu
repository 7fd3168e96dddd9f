// A path with undefined behaviour stays in the kernel, as it does with nvcc.
// RUN: cuda2ir %s -arch=sm_90 -Werror -Wno-null-dereference --emit=ptx | FileCheck %s
//
// No placeholder reaches the IR, and IR that is read back gets the same care.
// RUN: cuda2ir %s -arch=sm_90 -w | not grep 'cuda2ir.unset\|cuda2ir.zero'
// RUN: cuda2ir %s -arch=sm_90 -w -O0 -o %t.ll
// RUN: cuda2ir %t.ll -O3 --emit=ptx | FileCheck %s

#define KERNEL extern "C" __global__ void

// CHECK-LABEL: .entry nullStore(
// CHECK: bra
// CHECK: st.b32 [%rd{{[0-9]+}}], 1;
// CHECK: st.global.b32 [%rd{{[0-9]+}}], 2;
KERNEL nullStore(int *out, int bad) {
  if (bad)
    *(int *)nullptr = 1;
  *out = 2;
}

// CHECK-LABEL: .entry testAfterLoad(
// CHECK: setp
// CHECK: st.global.b32 [%rd{{[0-9]+}}+4], 1;
KERNEL testAfterLoad(int *out, int **pointers) {
  int *in = *pointers;
  out[0] = *in;
  if (!in)
    out[1] = 1;
}

__device__ float loadIf(const float &x, bool valid) { return valid ? x : 0.f; }

// CHECK-LABEL: .entry guardedReference(
// CHECK-NOT: ld.global
// CHECK: bra
// CHECK: ld.global
KERNEL guardedReference(float *out, const float *in, int n) {
  out[threadIdx.x] = loadIf(in[threadIdx.x], threadIdx.x < n);
}

// CHECK-LABEL: .entry waitOnPlainFlag(
// CHECK: ld.global
// CHECK: bra
KERNEL waitOnPlainFlag(int *out, int *flag) {
  while (*flag == 0) {
  }
  *out = 2;
}

// CHECK-LABEL: .entry unsetShared(
// CHECK: ld.shared
// CHECK: st.global.b32 [%rd{{[0-9]+}}], 5;
KERNEL unsetShared(int *out) {
  __shared__ int flag;
  if (flag)
    out[1] = 1;
  *out = 5;
}

// CHECK-LABEL: .entry unsetHeap(
// CHECK: st.global.b32 [%rd{{[0-9]+}}], 5;
KERNEL unsetHeap(int *out, int n) {
  int *fresh = new int, *stack = (int *)alloca(n);
  if (*fresh)
    out[1] = 1;
  if (*stack)
    out[2] = 1;
  *out = 5;
  delete fresh;
}

// CHECK-LABEL: .entry averageOfNone(
// CHECK: setp
// CHECK: bra
// CHECK: st.global.b32 [%rd{{[0-9]+}}+4], 3;
// CHECK: div.s32
KERNEL averageOfNone(int *out, int any, int n) {
  int count = 0;
  if (any) {
    count = n;
    out[1] = 3;
  }
  *out = 100 / count;
}

// CHECK-LABEL: .entry testAfterDivision(
// CHECK-DAG: div.s32
// CHECK-DAG: st.global.b32 [%rd{{[0-9]+}}+4], 1;
// CHECK: ret;
KERNEL testAfterDivision(int *out, int p, int q) {
  out[0] = p / q;
  if (q == 0)
    out[1] = 1;
}

__device__ int divide(int p, int q) { return p / q; }

// CHECK-LABEL: .entry knownZeroDivisor(
// CHECK-DAG: st.global.b32 [%rd{{[0-9]+}}], 0;
// CHECK-DAG: st.global.b32 [%rd{{[0-9]+}}+4], 1;
KERNEL knownZeroDivisor(int *out, int p) {
  out[0] = divide(p, 0);
  out[1] = 1;
}

// The care costs a correct kernel nothing.

// CHECK-LABEL: .entry powerOfTwo(
// CHECK-NOT: {{div|rem|selp}}
// CHECK: ret;
KERNEL powerOfTwo(unsigned *out, unsigned x, int bits) {
  unsigned size = 1u << bits;
  out[0] = x / size;
  out[1] = x % size;
}

// CHECK-LABEL: .entry stack(
// CHECK-COUNT-1: st.local
// CHECK-NOT: st.local
// CHECK: ret;
KERNEL stack(int *out, int i, int j) {
  int slots[64];
  slots[i] = out[1];
  *out = slots[j];
}
