// What the benchmark's programs share on the host.

#pragma once

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

// Values from 0 up to limit: zeros can run faster than real data.
template <class T> T *randomBuffer(size_t count, float limit = 1) {
  static std::minstd_rand generator;
  std::vector<T> values(count);
  for (T &value : values)
    value = T(limit * (generator() % 4096) / 4096);
  T *buffer;
  check(cudaMalloc(&buffer, count * sizeof(T)));
  check(cudaMemcpy(buffer, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  return buffer;
}
