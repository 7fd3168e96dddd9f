// slow_kernels.cu with each of its five mistakes corrected.
__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  tile[threadIdx.y][threadIdx.x] = in[y * n + x];
  __syncthreads();
  float v = tile[threadIdx.x][threadIdx.y];
  if (threadIdx.y % 2) v = sinf(v); else v = expf(v);
  out[y * n + x] = v * 0.1f;
}
__global__ void __launch_bounds__(256) pairs(const float *in, float *out) {
  float r[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) r[i] = in[i * 256 + threadIdx.x];
  __syncthreads();
  float s = 0;
#pragma unroll
  for (int i = 0; i < 64; ++i) for (int j = 0; j < 64; j += 7) s += r[i] * r[j];
  out[threadIdx.x] = s;
}
void run(float *a, float *b) {
  transpose<<<dim3(2, 2), dim3(32, 32)>>>(a, b, 64);
  pairs<<<1, 256>>>(a, b);
}
