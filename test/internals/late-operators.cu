// A template finds an operator that is declared after it, where
// argument-dependent lookup would not: float2 is not in the namespace.
// RUN: cuda2ir -arch=sm_90 %s | FileCheck %s
// CHECK: store i32 321,

namespace geo {
template <class T> __device__ int add(T v) { return v + 1; }
template <class T> __device__ int negate(T v) { return -v; }
template <class... T> __device__ int fold(T... v) { return (v * ...); }
__device__ int operator+(float2, int) { return 1; }
__device__ int operator-(float2) { return 20; }
__device__ int operator*(float2, int) { return 300; }
} // namespace geo

__global__ void k(int *o, float2 v) { *o = geo::add(v) + geo::negate(v) + geo::fold(v, 1); }
