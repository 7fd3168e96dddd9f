extern "C" __global__ void twice(const float *in, float *out, int n, int step) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    for (int k = 0; k < step; ++k)
      out[i] += 2 * in[(i + k) % n];
}
