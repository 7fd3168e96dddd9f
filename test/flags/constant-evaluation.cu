// Constant expressions and templates may go as far as nvcc lets them.
// RUN: cuda2ir %s | FileCheck %s

constexpr int count(int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) { sum += 1; sum += 2; sum -= 1; sum += 3; sum -= 2; sum -= 2; }
  return sum;
}
constexpr int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
constexpr int Value = count(150000) + depth(600);

// CHECK: store i32 150600,
__global__ void k(int *out) { *out = Value; }
