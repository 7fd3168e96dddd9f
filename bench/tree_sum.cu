// Sums each block's values by halving in shared memory. It uses no shuffles, so
// that emulator_kernels.cl can do the same.

__global__ void treeSum(const float *values, float *sums, int n) {
  __shared__ float partial[256];
  int own = threadIdx.x, i = blockIdx.x * blockDim.x + own;
  partial[own] = i < n ? values[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (own < half)
      partial[own] += partial[own + half];
    __syncthreads();
  }
  if (own == 0)
    sums[blockIdx.x] = partial[0];
}
