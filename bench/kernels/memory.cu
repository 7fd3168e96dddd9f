// Kernels whose time is that of their memory traffic. The program prints the
// bytes that each must move, and the bandwidth of cudaMemcpy, for kernel_time.py.

#include "Buffers.cuh"

#include <algorithm>

// 144 MiB a buffer, far more than the cache holds.
constexpr int Side = 6144, Count = Side * Side, Block = 256, Tile = 32, Rows = 8;

__global__ void copy(float4 *out, const float4 *in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void saxpy(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

__global__ void transpose(float *out, const float *in, int side) {
  __shared__ float tile[Tile][Tile + 1];
  int x = blockIdx.x * Tile, y = blockIdx.y * Tile;
  for (int row = 0; row < Tile; row += Rows)
    tile[threadIdx.y + row][threadIdx.x] = in[(y + threadIdx.y + row) * side + x + threadIdx.x];
  __syncthreads();
  for (int row = 0; row < Tile; row += Rows)
    out[(x + threadIdx.y + row) * side + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y + row];
}

template <class Combine> __device__ float acrossBlock(float value, Combine combine) {
  __shared__ float partial[Block / 32];
  for (int distance = 16; distance; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0u, value, distance));
  __syncthreads();
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = value;
  __syncthreads();
  value = partial[0];
  for (int warp = 1; warp < Block / 32; ++warp)
    value = combine(value, partial[warp]);
  return value;
}

__global__ void reduction(float *sums, const float *in, int width) {
  const float *row = in + blockIdx.x * width;
  float sum = 0;
  for (int i = threadIdx.x; i < width; i += Block)
    sum += row[i];
  sum = acrossBlock(sum, [](float a, float b) { return a + b; });
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

__global__ void stencil(float *out, const float *in, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * side + x;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

// A block keeps its row in registers.
__global__ void softmax(float *out, const float *in) {
  constexpr int Each = Side / Block;
  int first = blockIdx.x * Side + threadIdx.x;
  float values[Each], largest = -INFINITY, sum = 0;
  for (int i = 0; i < Each; ++i) {
    values[i] = in[first + i * Block];
    largest = fmaxf(largest, values[i]);
  }
  largest = acrossBlock(largest, [](float a, float b) { return fmaxf(a, b); });
  for (float &value : values)
    sum += value = expf(value - largest);
  float scale = 1 / acrossBlock(sum, [](float a, float b) { return a + b; });
  for (int i = 0; i < Each; ++i)
    out[first + i * Block] = values[i] * scale;
}

__global__ void histogram(unsigned *bins, const float *in, int n) {
  __shared__ unsigned local[Block];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&local[int(in[i] * Block)], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

// In bytes read and written each second.
static double copyBandwidth(float *out, const float *in) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> milliseconds(11);
  for (float &each : milliseconds) {
    check(cudaEventRecord(start));
    check(cudaMemcpyAsync(out, in, Count * sizeof(float), cudaMemcpyDeviceToDevice));
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&each, start, stop));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return 2e3 * Count * sizeof(float) / milliseconds[milliseconds.size() / 2];
}

static void moves(const char *kernel, int buffers) {
  check(cudaGetLastError());
  printf("bytes %s %zu\n", kernel, buffers * sizeof(float) * Count);
}

int main() {
  float *in = randomBuffer<float>(Count), *out = randomBuffer<float>(Count);
  copy<<<Count / 4 / Block, Block>>>((float4 *)out, (float4 *)in);
  moves("copy", 2);
  saxpy<<<Count / Block, Block>>>(out, in, 1.5f, Count);
  moves("saxpy", 3);
  transpose<<<dim3(Side / Tile, Side / Tile), dim3(Tile, Rows)>>>(out, in, Side);
  moves("transpose", 2);
  reduction<<<Side, Block>>>(out, in, Side);
  moves("reduction", 1);
  stencil<<<dim3(Side / Tile, Side / Rows), dim3(Tile, Rows)>>>(out, in, Side);
  moves("stencil", 2);
  softmax<<<Side, Block>>>(out, in);
  moves("softmax", 2);
  histogram<<<2048, Block>>>(randomBuffer<unsigned>(Block), in, Count);
  moves("histogram", 1);
  printf("bandwidth %.0f\n", copyBandwidth(out, in));
}
