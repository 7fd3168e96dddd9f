// A kernel that spends its time dividing by an argument, and one beside it that
// has a variable, shared memory and a struct.

#include <cstdio>

__global__ void digits(unsigned *sums, unsigned base, int rounds) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int k = 0; k < rounds; ++k)
    sum += (i * 2654435761u + sum) / (base + k % 2) % base;
  sums[i] = sum + 1;
}

struct Shift {
  int by, modulus;
};
__constant__ unsigned bias;

static __global__ void rotate(unsigned *sums, Shift shift) {
  __shared__ unsigned tile[256];
  unsigned *own = &sums[blockIdx.x * blockDim.x + threadIdx.x];
  tile[threadIdx.x] = *own;
  __syncthreads();
  *own = tile[(threadIdx.x + shift.by) % shift.modulus] + bias;
}

int main(int argc, char **) {
  unsigned *sums, last = 3;
  cudaMalloc(&sums, sizeof(unsigned) << 20);
  cudaMemcpyToSymbol(bias, &last, sizeof last);
  for (int step = 0; step < 8; ++step) {
    digits<<<4096, 256>>>(sums, 15 + argc, 64);
    rotate<<<4096, 256>>>(sums, {step, 256});
  }
  cudaMemcpy(&last, sums + 1000, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("sum %u\n", last);
  return cudaGetLastError();
}
