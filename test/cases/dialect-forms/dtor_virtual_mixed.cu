// A class with both device and host virtual functions.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// The host function keeps its slot in the table, but its body stays out.
// CHECK: _ZTV1B[4] = {0, 0, _ZN1B1fEv
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: basic_string

#include <string>
struct B {
  __host__ __device__ B() {}
  __host__ __device__ virtual int f() { return 1; }
  virtual std::string name() { return "b"; }
};
__global__ void k(B **o) { *o = new B; }
