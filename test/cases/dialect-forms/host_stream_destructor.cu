// The virtual destructor of an explicitly instantiated host class holds a try block.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry _Z1kPi(
// CHECK: st.global.{{.*}}+8]
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: stream

#include <error.h>
#include <fstream>
void save(int n) {
  int sizes[n] = {0};
  std::ofstream("out") << sizes[0];
}
__global__ void k(int *o) {
  switch (*o) {
  case 1:
    int y = 2;
    o[2] = y;
    break;
  default:
    break;
  }
}
