// A store to shared memory that a pass lost is caught every time, although the
// reference has just left the very same values there.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: cuda2ir %s -arch=native | sed '0,/^  store/{/^  store/d}' > bad.ll
// RUN: echo 'version = 1' > head
// RUN: printf '[[run]]\nkernel = "flip"\ngrid = 1024\nblock = 256\nshared-bytes = 1024\nargs.v = "[262144]"\n' > run
// RUN: cat head run run run > runs.toml
// RUN: %exits 1 cuda2ir validate %s --device=gpu --launch runs.toml --ir bad.ll | FileCheck %s
// CHECK-COUNT-3: v[0] is 215274704 and nvcc gives {{.*}} (262144 of 262144 values
__global__ void flip(float *v) {
  extern __shared__ float row[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  row[threadIdx.x] = v[i];
  __syncthreads();
  v[i] = row[255 - threadIdx.x];
}
