// Launches in a lambda and through a pointer.
// RUN: %translate && %assemble
// RUN: cuda2ir check -arch=sm_90 %s | FileCheck %s
// CHECK: 1 kernel, 3 launches (3 with a known block): 0 errors, 0 warnings

__global__ void k(int *o) { *o = 1; }
template <class F> void run(F f) { f(); }
void go(int *o) {
  run([&] { k<<<1, 1>>>(o); });
  void (*p)(int *) = k;
  p<<<1, 1>>>(o);
  (*p)<<<1, 1, 0, 0>>>(o);
}
