// Pointers to a device function, a math function and a lambda.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: tab[2] = {_Z1af, {{.*}}sinf
// CHECK-LABEL: .entry
// CHECK: .callprototype
// The lambda's result, 2.0.
// CHECK: add.f32 {{.*}}, 0f40000000;

__device__ float a(float x) { return x; }
typedef float (*F)(float);
__device__ F tab[] = {a, sinf};
__global__ void k(float *o) {
  auto l = [](float x) { return x * 2; };
  F p = l;
  *o = tab[(int)o[1]](*o) + p(1);
}
