#include <cuda_fp16.h>

__device__ float smooth(float x, float y) { return x * x + sinf(y); }
__device__ double smooth(double x, double y) { return x * x + sin(y); }
__device__ float halve(float x) { return x * 0.5f; }
__device__ __half twice(__half x) { return x + x; }
__device__ float pairSum(const float *pair) { return pair[0] + pair[1]; }

__device__ int steps(int n) {
  int count = 0;
  for (; n > 1; ++count)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}
