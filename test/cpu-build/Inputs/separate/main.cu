#include "shared.h"

#include <cstdio>

__device__ int Numbers[2] = {1, 2}, *Where = &Base;
static __device__ int Own = 5;
__device__ Shape *Kept;

__global__ void first(int Index) {
  Kept = makeSquare(7);
  printf("first %d\n", add(Numbers, Index));
}
__global__ void second() { printf("second %d %d\n", add(Numbers, 0), Kept->area()); }
static __global__ void count() { printf("count %d\n", Calls += Own); }

int main(int Count, char **) {
  first<<<1, 1>>>(Count);
  int Other = 200, *Address;
  cudaMemcpyToSymbol(Base, &Other, sizeof Other);
  second<<<1, 1>>>();
  countCall();
  count<<<1, 1>>>();
  cudaMemcpyFromSymbol(&Address, Where, sizeof Address);
  cudaMemcpy(&Count, Address, sizeof Count, cudaMemcpyDeviceToHost);
  printf("base %d\n", Count);
}
