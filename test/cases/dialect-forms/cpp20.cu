// The constexpr C++ library in device code.
// RUN: %translate -std=c++20 --expt-relaxed-constexpr && %assemble
// RUN: %run_on_cpu -std=c++20 --expt-relaxed-constexpr --block 1 --arg 'o=[4]:random(2,2)'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// 2 + 2 + 1 + 2.
// CPU: o = [7, 2, 2, 2]

#include <array>
#include <algorithm>
#include <tuple>
#include <span>
#include <optional>
__global__ void k(float *o) {
  std::array<float, 3> a{o[0], o[1], o[2]};
  auto t = std::make_tuple(1, *o);
  std::optional<int> q = 2;
  *o = std::max(a[1], a.at((int)o[3])) + std::get<1>(t) + std::clamp(*o, 0.f, 1.f) + *q;
}
