// Loads 64 numbers from global memory in each of two files.
#include <cstdio>

void twice(int *values);

namespace {
__constant__ int step = 3;
__global__ void add(int *values) { values[threadIdx.x] += step; }
} // namespace

int main() {
  int *values = nullptr, last = 0;
  cudaMalloc(&values, 64 * sizeof(int));
  cudaMemset(values, 0, 64 * sizeof(int));
  add<<<1, 64>>>(values);
  twice(values);
  cudaMemcpy(&last, values + 63, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("last = %d\n", last);
}
