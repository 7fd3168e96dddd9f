// A kernel that another file defines is declared as a kernel, or nvlink refuses.
// RUN: cuda2ir %s -arch=sm_90 -rdc=true -ptx | FileCheck %s

// CHECK: .extern .entry _Z5childPi
__global__ void child(int *);

__global__ void parent(int *data) { child<<<1, 1>>>(data); }
