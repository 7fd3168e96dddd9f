// typename left out in declarations and casts.
// RUN: %translate && %assemble
// RUN: %run_on_cpu --block 1 --arg 'o=[1]:zeros'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [7]

template <class T> __global__ void k(T *o) {
  T::A x = 1;
  typedef T::A B;
  o->v = x + sizeof(B) + (T::A)2;
}
struct S {
  typedef int A;
  int v;
};
template __global__ void k<S>(S *);
