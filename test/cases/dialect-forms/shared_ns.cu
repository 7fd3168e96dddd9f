// __shared__ objects with constructors at namespace scope, in templates and unused.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: st.shared
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: .global .align
//
// RUN: %run_on_cpu --block 1 --arg 'o=[1]:random(10,10)'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [15]

struct A {
  int v;
  __device__ A() : v(1) {}
  __device__ ~A() { v = 2; }
};
__shared__ A g;
template <class T> struct S {
  static __device__ T &get() {
    __shared__ T x[4];
    return x[1];
  }
};
template <class T> __shared__ T vt;
__global__ void k(int *o) {
  g.v = *o;
  S<A>::get().v = 2;
  vt<int> = 3;
  __shared__ A unused;
  __syncthreads();
  *o = g.v + S<A>::get().v + vt<int>;
}
