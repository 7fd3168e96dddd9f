// A finding in a library's code names the user's line.
// RUN: %exits 1 cuda2ir validate --device=cpu -arch=sm_90 -isystem %S/Inputs/library %s --grid 1 --block 1 \
// RUN:   --arg 'v=[4]' | FileCheck %s --implicit-check-not=error:
// The file itself is the user's, wherever it is, and a link changes nothing.
// RUN: rm -f %t.link && ln -s %S/Inputs/library %t.link
// RUN: %exits 1 cuda2ir validate --device=cpu -arch=sm_90 -I %t.link -isystem %S %s --grid 1 --block 1 \
// RUN:   --arg 'v=[4]' | FileCheck %s --implicit-check-not=error:

#include <Library.h>

__global__ void k(int *v) {
  // CHECK: users-line.cu:[[@LINE+1]]:{{.*}} error: {{.*}} offset 16 of 'v'
  put(v + 4, 1);
  putSlowly(v, 2);
  // CHECK: users-line.cu:[[@LINE+1]]:{{.*}} error: {{.*}} offset 20 of 'v'
  putSlowly(v + 5, 3);
  // CHECK: users-line.cu:[[@LINE+1]]:{{.*}} error: {{.*}} offset 24 of 'v'
  atomicAdd(v + 6, 1);
  // CHECK: users-line.cu:[[@LINE+1]]:{{.*}} error: {{.*}} offset 28 of 'v'
  sincosf(v[0], (float *)v + 1, (float *)v + 7);
}
