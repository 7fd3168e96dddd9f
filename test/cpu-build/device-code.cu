// What device code keeps from one launch to the next, with and without checks.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu -Xcompiler=-Wall,-Wextra,-Werror %s -o %t
// RUN: %t | FileCheck %s
// RUN: env CUDA2IR_CPU=--no-checks %t | FileCheck %s

#include <cooperative_groups.h>
#include <cstdio>

struct Entry {
  char Tag;
  double Weight;
  const char *Name;
  int *Where;
};
__device__ int Counts[4] = {1, 2, 3, 4};
__device__ Entry Table[2] = {{'a', 0.5, "first", Counts + 2}, {'b', 2, "second"}};
__constant__ float Scale = 1.5f;
__managed__ int Total = 100;

__global__ void variables() {
  printf("%c %g %s %d %s %g\n", Table[0].Tag, Table[0].Weight, Table[0].Name,
         (*Table[0].Where)++, Table[1].Name, Scale);
  Total += 1;
}

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int Side;
  __device__ Square(int Side) : Side(Side) {}
  __device__ int area() const override { return Side * Side; }
};
__device__ Shape *Kept;
__device__ int twice(int X) { return 2 * X; }
__device__ int (*Chosen)(int) = twice;

__global__ void make(int Side) { Kept = new Square(Side); }
__global__ void use(int (*Then)(int)) {
  printf("area %d\n", Then(Kept->area()));
  free(Kept);
}

__global__ void reverse(int *Values) {
  auto Grid = cooperative_groups::this_grid();
  int Other = Values[Grid.size() - 1 - Grid.thread_rank()];
  Grid.sync();
  Values[Grid.thread_rank()] = Other;
}

// It does no harm while nothing launches it.
__global__ void tile() { asm volatile("wgmma.commit_group.sync.aligned;"); }

int main(int Count, char **) {
  if (Count > 1)
    tile<<<1, 1>>>();
  // RUN: not %t tile 2>&1 | FileCheck %s --check-prefix=LACKS
  // LACKS: tile{{.*}} uses inline PTX `wgmma.commit_group.sync.aligned;`, which the CPU device does not support

  variables<<<1, 1>>>();
  float Other = 4;
  cudaMemcpyToSymbol(Scale, &Other, sizeof Other);
  variables<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("total %d\n", Total);
  // CHECK: a 0.5 first 3 second 1.5
  // CHECK-NEXT: a 0.5 first 4 second 4
  // CHECK-NEXT: total 102

  int (*Then)(int);
  cudaMemcpyFromSymbol(&Then, Chosen, sizeof Then);
  make<<<1, 1>>>(7);
  use<<<1, 1>>>(Then);
  cudaDeviceSynchronize();
  // CHECK-NEXT: area 98

  int *Values;
  cudaMallocManaged(&Values, 128 * sizeof(int));
  for (int I = 0; I < 128; ++I)
    Values[I] = I;
  void *Arguments[] = {&Values};
  cudaLaunchCooperativeKernel(reinterpret_cast<void *>(reverse), 2, 64, Arguments);
  cudaDeviceSynchronize();
  printf("reversed %d %d\n", Values[0], Values[127]);
  // CHECK-NEXT: reversed 127 0
  return cudaFree(Values);
}
