// A kernel instantiated and specialised without __global__.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK-DAG: .entry _Z1kIiEvPT_(
// CHECK-DAG: .entry _Z1kIfEvPT_(
//
// RUN: %run_on_cpu --block 1 --kernel 'k<float>' --arg 'o=[1]:zeros'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// CPU: o = [2]

template <class T> __global__ void k(T *o) { *o = 1; }
template void k<int>(int *);
template <> void k<float>(float *o) { *o = 2; }
