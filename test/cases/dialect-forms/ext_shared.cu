// The forms of extern __shared__.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK-DAG: .extern .shared .align {{[0-9]+}} .b8 g[
// CHECK-DAG: .extern .shared .align {{[0-9]+}} .b8 two[
// CHECK-DAG: .extern .shared .align {{[0-9]+}} .b8 s[
// CHECK-DAG: .extern .shared .align {{[0-9]+}} .b8 v[
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: .global .align

extern __shared__ float g[];
extern __shared__ int two[][33];
template <class T> __global__ void k(T *o) {
  extern __shared__ T s[];
  extern volatile __shared__ int v[];
  __shared__ extern char c[16];
  *o = s[1] + g[0] + v[2] + two[1][2] + c[0];
}
template __global__ void k<float>(float *);
