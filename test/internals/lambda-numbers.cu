// Lambdas in different blocks of one namespace keep their own bodies.
// RUN: cuda2ir -arch=sm_90 --expt-relaxed-constexpr %s | FileCheck %s
// CHECK: store i32 4321,

namespace digits {
__device__ auto ones = [](int n) { return n; };
}
namespace digits {
__device__ auto tens = [](int n) { return n * 10; };
}
extern "C++" {
__device__ auto hundreds = [](int n) { return n * 100; };
}
__device__ auto thousands = [](int n) { return n * 1000; };

__global__ void k(int *out) {
  int n = 1;
  *out = digits::ones(n) + digits::tens(n + 1) + hundreds(n + 2) + thousands(n + 3);
}
