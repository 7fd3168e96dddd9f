// The first invented block is the one that the kernel's bounds name.
// RUN: cuda2ir validate %s --reference=O0 --write-launch %t.toml
// RUN: FileCheck %s < %t.toml
// CHECK: block = 384
__global__ void __launch_bounds__(384) fill(int *v) { v[threadIdx.x] = 1; }
