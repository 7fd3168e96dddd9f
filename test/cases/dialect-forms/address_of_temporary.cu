// The address of a temporary, and a return type without typename.
// RUN: %translate -Werror && %assemble
// RUN: %run_on_cpu -Werror --block 1 --arg 'o=[1]:zeros'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [7]

template <class T> struct Box {
  typedef T Type;
  T value;
  __device__ Type get() const;
};
template <class T> __device__ Box<T>::Type Box<T>::get() const { return value; }
__device__ Box<int> make() { return {7}; }
__device__ int read(const Box<int> *box) { return box->get(); }
__global__ void k(int *o) { *o = read(&make()); }
