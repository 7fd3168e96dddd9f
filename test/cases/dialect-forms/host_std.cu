// Host code with the whole C++ library, OpenMP, threads and exceptions.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry _Z1kPi(
// CHECK: st.global
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: main
// ALL-NOT: .func

#include <bits/stdc++.h>
#include <omp.h>
thread_local int tl;
long double ld(long double x) { return x * 2; }
int main(int n, char **) {
  int vla[n];
  try {
    std::vector<std::string> v{"a"};
    std::thread t([&] { tl++; });
    t.join();
    throw 1;
  } catch (...) {
  }
  std::complex<double> z(1, 2);
  return vla[0] + std::abs(z) + isfinite(1.f) + omp_get_thread_num();
}
__global__ void k(int *o) { *o = 1; }
