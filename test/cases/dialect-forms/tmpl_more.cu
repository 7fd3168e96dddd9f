// template left out after -> and ::.
// RUN: %translate && %assemble
// RUN: %run_on_cpu --block 1 --arg 'w=[1]' --arg 'o=[1]:zeros'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [4]

template <class T> struct W {
  template <class U> __device__ U as() const { return 1; }
  template <int I> static __device__ int g() { return I; }
};
template <class T> __global__ void k(W<T> *w, int *o) { *o = w->as<int>() + W<T>::g<3>(); }
template __global__ void k<int>(W<int> *, int *);
