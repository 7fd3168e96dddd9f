// Device variables that are templates, constexpr or extern "C".
// RUN: %translate -std=c++17 && %assemble
// RUN: %run_on_cpu -std=c++17 --block 1 --arg 'o=[1]:random(1,1)' --arg cv=10
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// 2 + 3 + 2 + 10.
// CPU: o = [17]

template <class T> __device__ T vt = T(2);
__device__ constexpr int ce = 3;
namespace n {
__constant__ float c[2] = {1, 2};
}
extern "C" {
__device__ int cv;
}
__global__ void k(int *o) { *o = vt<int> + ce + n::c[*o] + cv; }
