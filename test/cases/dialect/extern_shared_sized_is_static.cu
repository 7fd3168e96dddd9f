// Without -rdc, nvcc takes an extern __shared__ variable of known size for a static definition,
// which has memory of its own.
// RUN: %translate && FileCheck %s < %t.ptx
// CHECK-DAG: {{^[[:space:]]*}}.shared .align 4 {{.*}}first
// CHECK-DAG: {{^[[:space:]]*}}.shared .align 4 {{.*}}second

extern __shared__ int first;
extern __shared__ int second[4];
__global__ void k(int *o) {
  first = o[0];
  second[threadIdx.x] = o[1];
  __syncthreads();
  o[2] = first + second[1];
}
