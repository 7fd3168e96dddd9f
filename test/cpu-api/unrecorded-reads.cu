// The checks keep no record of a read that cannot race. In each kernel here a
// read only seems to be of that kind. Thread 0 reads before thread 1 writes, so
// the race is found only through the read's record.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: %exits 1 %t 2>&1 | FileCheck %s --implicit-check-not=error:

__device__ int Variable, Sink;
struct Pointers {
  int *Unused, *To;
};

// Global memory.

__global__ void aliased(const int *From, int *To) {
  if (threadIdx.x == 0)
    Sink = *From;
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    *To = 1;
}

__global__ void member(const int *From, Pointers Given) {
  if (threadIdx.x == 0)
    Sink = *From;
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    *Given.To = 2;
}

__global__ void loaded(const int *From, int **To) {
  if (threadIdx.x == 0)
    Sink = *From;
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    **To = 3;
}

__device__ void storeDeep(int *To, int Depth) {
  if (Depth)
    storeDeep(To, Depth - 1);
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    *To = 4;
}
__global__ void called(const int *From, int *To) {
  if (threadIdx.x == 0)
    Sink = *From;
  else
    storeDeep(To, 2);
}

__global__ void named(const int *From, int *Out) {
  if (threadIdx.x == 0)
    *Out = *From;
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    Variable = 5;
}

// Once such a write has arrived, the buffer's reads are checked after all.
__global__ void distant(const int *From, int *Base, long Distance) {
  Sink = From[1];
  if (threadIdx.x == 0)
    Base[Distance] = 6;
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    Base[0] = From[0];
}

// Shared memory.

__global__ void nextRound(int Rounds) {
  __shared__ int Tile;
  for (int Round = 0; Round < Rounds; ++Round) {
    if (threadIdx.x == 1) // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
      Tile = Round;
    __syncthreads();
    if (threadIdx.x == 0)
      Sink = Tile;
  }
}

__global__ void twoNames() {
  extern __shared__ int First[], Second[];
  First[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0)
    Sink = First[0];
  else // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
    Second[0] = 7;
}

__global__ void twoBarriers() {
  __shared__ int Tile;
  if (threadIdx.x == 0) {
    Tile = 0;
    __barrier_sync(0);
    Sink = Tile;
  } else {
    __barrier_sync(0);
    if (threadIdx.x == 32) // CHECK: [[#@LINE+1]]:{{.*}} error: {{.*}}[data-race]
      Tile = 8;
    __barrier_sync(0);
  }
}

int main() {
  int *Buffer, *Other, **Table, *OfVariable;
  cudaMalloc(&Buffer, 8);
  cudaMalloc(&Other, 4);
  cudaMalloc(&Table, sizeof Buffer);
  cudaMemset(Buffer, 0, 8);
  cudaMemcpy(Table, &Buffer, sizeof Buffer, cudaMemcpyDefault);
  cudaGetSymbolAddress(reinterpret_cast<void **>(&OfVariable), Variable);
  aliased<<<1, 2>>>(Buffer, Buffer);
  member<<<1, 2>>>(Buffer, {Other, Buffer});
  loaded<<<1, 2>>>(Buffer, Table);
  called<<<1, 2>>>(Buffer, Buffer);
  named<<<1, 2>>>(OfVariable, Other);
  distant<<<1, 2>>>(Buffer, Other, Buffer - Other);
  nextRound<<<1, 2>>>(2);
  twoNames<<<1, 2, 8>>>();
  twoBarriers<<<1, 64>>>();
  return cudaDeviceReset();
}
