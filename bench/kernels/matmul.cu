// Products of square matrices, with tiles in shared memory, in registers and in
// the tensor cores. No loop has a pragma: unrolling is left to the compiler.

#include "Buffers.cuh"

#include <mma.h>

constexpr int Side = 2048, Threads = 16, Each = 8, Wide = Threads * Each;

__global__ void tiled(float *c, const float *a, const float *b, int n) {
  __shared__ float left[Threads][Threads], right[Threads][Threads];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * Threads + x, row = blockIdx.y * Threads + y;
  float sum = 0;
  for (int start = 0; start < n; start += Threads) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < Threads; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void __launch_bounds__(Threads * Threads)
    registerTiled(float *c, const float *a, const float *b, int n) {
  __shared__ float left[Threads][Wide + 4], right[Threads][Wide];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * Wide, row = blockIdx.y * Wide;
  float sums[Each][Each] = {};
  for (int start = 0; start < n; start += Threads) {
    for (int i = 0; i < Wide; i += Threads) {
      left[x][y + i] = a[(row + y + i) * n + start + x];
      right[y][x + i] = b[(start + y) * n + column + x + i];
    }
    __syncthreads();
    for (int k = 0; k < Threads; ++k)
      for (int i = 0; i < Each; ++i)
        for (int j = 0; j < Each; ++j)
          sums[i][j] += left[k][y * Each + i] * right[k][x + j * Threads];
    __syncthreads();
  }
  for (int i = 0; i < Each; ++i)
    for (int j = 0; j < Each; ++j)
      c[(row + y * Each + i) * n + column + x + j * Threads] = sums[i][j];
}

// Each of four warps makes 16 rows of a tile of 64 x 64.
__global__ void tensorCores(float *c, const half *a, const half *b, int n) {
  using namespace nvcuda::wmma;
  constexpr int Tile = 64, Pitch = Tile + 8, Parts = Tile / 16;
  __shared__ alignas(32) half left[Tile][Pitch], right[Tile][Pitch];
  int column = blockIdx.x * Tile, row = blockIdx.y * Tile, mine = threadIdx.x / 32 * 16;
  fragment<accumulator, 16, 16, 16, float> sums[Parts];
  for (auto &sum : sums)
    fill_fragment(sum, 0);
  for (int start = 0; start < n; start += Tile) {
    for (int i = 0; i < Tile; i += 16) {
      int x = threadIdx.x % 8 * 8, y = threadIdx.x / 8 + i;
      *(int4 *)&left[y][x] = *(const int4 *)&a[(row + y) * n + start + x];
      *(int4 *)&right[y][x] = *(const int4 *)&b[(start + y) * n + column + x];
    }
    __syncthreads();
    for (int k = 0; k < Tile; k += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> fromLeft;
      fragment<matrix_b, 16, 16, 16, half, row_major> fromRight;
      load_matrix_sync(fromLeft, &left[mine][k], Pitch);
      for (int j = 0; j < Parts; ++j) {
        load_matrix_sync(fromRight, &right[k][j * 16], Pitch);
        mma_sync(sums[j], fromLeft, fromRight, sums[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < Parts; ++j)
    store_matrix_sync(&c[(row + mine) * n + column + j * 16], sums[j], n, mem_row_major);
}

int main() {
  constexpr int Count = Side * Side;
  float *a = randomBuffer<float>(Count), *b = randomBuffer<float>(Count);
  float *c = randomBuffer<float>(Count);
  dim3 block(Threads, Threads);
  tiled<<<dim3(Side / Threads, Side / Threads), block>>>(c, a, b, Side);
  registerTiled<<<dim3(Side / Wide, Side / Wide), block>>>(c, b, a, Side);
  tensorCores<<<dim3(Side / 64, Side / 64), 128>>>(c, randomBuffer<half>(Count),
                                                   randomBuffer<half>(Count), Side);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}
