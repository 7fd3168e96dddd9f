// A launch that comes again on the same input is skipped. Every way in which
// its input can change makes it run again.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: %t | FileCheck %s
// RUN: env CUDA2IR_CPU=--no-checks %t | FileCheck %s
// RUN: %exits 1 %t freed 2>&1 | FileCheck %s --check-prefix=FREED

#include <cstdio>

__device__ int Variable = 1;

// It is slow enough to be worth skipping.
__global__ void sum(int *Out, int *const *Inputs) {
  int Total = 0;
  for (int I = 0; I < 100000; ++I)
    Total += Inputs[I % 2][0] + Variable;
  *Out = Total / 50000;
}
__global__ void store(int *To, int Value) { *To = Value; }
__global__ void allocate(int **Out, int *const *Inputs) {
  int Total = 0;
  for (int I = 0; I < 100000; ++I)
    Total += Inputs[I % 2][0];
  *Out = static_cast<int *>(malloc(4));
  **Out = Total;
}

int *Out, **Inputs;

void show(const char *After) {
  printf("%s:", After);
  for (int Round = 0; Round < 4; ++Round) {
    if (Round % 2)
      cudaMemset(Out, 0, 4);
    sum<<<1, 1>>>(Out, Inputs);
    sum<<<1, 1>>>(Out, Inputs);
    int Value = 0;
    cudaMemcpy(&Value, Out, 4, cudaMemcpyDefault);
    printf(" %d", Value);
  }
  printf("\n");
  for (int Round = 0; Round < 8; ++Round)
    sum<<<1, 1>>>(Out, Inputs);
}

int main(int Count, char **) {
  int *Both[2], Ten = 10;
  cudaMalloc(&Out, 4);
  cudaMalloc(&Inputs, sizeof Both);
  cudaMalloc(&Both[0], 4);
  cudaMallocManaged(&Both[1], 4);
  cudaMemcpy(Inputs, Both, sizeof Both, cudaMemcpyDefault);
  cudaMemset(Both[0], 0, 4);
  *Both[1] = 0;
  // CHECK: start: 2 2 2 2
  show("start");
  // CHECK-NEXT: copy: 12 12 12 12
  cudaMemcpy(Both[0], &Ten, 4, cudaMemcpyDefault);
  show("copy");
  // CHECK-NEXT: kernel: 22 22 22 22
  store<<<1, 1>>>(Both[0], 20);
  show("kernel");
  // CHECK-NEXT: set: 2 2 2 2
  cudaMemset(Both[0], 0, 4);
  show("set");
  // CHECK-NEXT: host: 7 7 7 7
  cudaDeviceSynchronize();
  *Both[1] = 5;
  show("host");
  // CHECK-NEXT: symbol: 25 25 25 25
  cudaMemcpyToSymbol(Variable, &Ten, 4);
  show("symbol");

  // CHECK-NEXT: malloc: 0 pointers repeat
  int **Block, *Last = nullptr, Repeated = 0;
  cudaMalloc(&Block, sizeof Last);
  for (int Round = 0; Round < 6; ++Round) {
    cudaMemset(Block, 0, sizeof Last);
    allocate<<<1, 1>>>(Block, Inputs);
    int *Earlier = Last;
    cudaMemcpy(&Last, Block, sizeof Last, cudaMemcpyDefault);
    Repeated += Last == Earlier;
  }
  printf("malloc: %d pointers repeat\n", Repeated);

  // FREED: which has been freed{{.*}}[use-after-free]
  if (Count > 1) {
    cudaDeviceReset();
    cudaMalloc(&Out, 4);
    cudaMalloc(&Inputs, sizeof Both);
    cudaMalloc(&Both[0], 4);
    cudaMemset(Both[1] = Both[0], 0, 4);
    cudaMemcpy(Inputs, Both, sizeof Both, cudaMemcpyDefault);
    show("before");
    cudaFree(Both[0]);
    sum<<<1, 1>>>(Out, Inputs);
  }
  return cudaDeviceReset();
}
