// Under the checks, a launch on all cores has the results and the findings of
// one core, also where it has to be undone and run again.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t

// RUN: %t clean | FileCheck %s --check-prefix=CLEAN
// CLEAN: {{^}}0 wrong

// RUN: %exits 1 %t race > %t.all 2>&1
// RUN: %exits 1 taskset -c 0 %t race > %t.one 2>&1
// RUN: diff %t.all %t.one
// RUN: FileCheck %s --check-prefix=RACE < %t.all
// RACE: block (2047, 0, 0), thread (0, 0, 0) reads offset 0 {{.*}} which block (0, 0, 0), thread (0, 0, 0) writes{{.*}}[data-race]
// RACE: {{^}}0 wrong

// Equal stores are no race, though the cores' claims conflict.
// RUN: %t same | FileCheck %s --check-prefix=CLEAN

#include <cstdio>
#include <vector>

constexpr int Blocks = 2048, Threads = 128, Count = Blocks * Threads;

__global__ void increase(int *Values, int *Other, char Case) {
  Values[blockIdx.x * blockDim.x + threadIdx.x] += 1;
  if (Case == 'r' && blockIdx.x == Blocks - 1 && !threadIdx.x)
    *Other = Values[0];
  if (Case == 's')
    *Other = 7;
}

int main(int, char **Arguments) {
  std::vector<int> Host(Count, 5);
  int *Values, *Other;
  cudaMalloc(&Values, 4 * Count);
  cudaMalloc(&Other, 4);
  cudaMemcpy(Values, Host.data(), 4 * Count, cudaMemcpyDefault);
  increase<<<Blocks, Threads>>>(Values, Other, *Arguments[1]);
  cudaMemcpy(Host.data(), Values, 4 * Count, cudaMemcpyDefault);
  int Wrong = 0;
  for (int Value : Host)
    Wrong += Value != 6;
  printf("%d wrong\n", Wrong);
  return cudaFree(Values) || cudaFree(Other);
}
