// Copies and sets carry along which bytes are set, also into and out of a buffer that is all set.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: %exits 1 %t 2>&1 | FileCheck %s --implicit-check-not=error:

#include "Inputs/expect.h"

constexpr int Count = 8, Bytes = Count * sizeof(int);
__device__ int Seen;

// Each line has at most one finding.
__global__ void readSet(const int *From) { atomicAdd(&Seen, From[threadIdx.x] > 0); }
// CHECK: set-bytes.cu:[[#@LINE+1]]:{{.*}} error: {{.*}} reads offset 24 of 'cudaMalloc #1'
__global__ void readSpoiled(const int *From) { atomicAdd(&Seen, From[threadIdx.x] > 0); }
// CHECK: set-bytes.cu:[[#@LINE+1]]:{{.*}} error: {{.*}} reads offset 28 of 'cudaMalloc #2'
__global__ void readPartial(const int *From) { atomicAdd(&Seen, From[threadIdx.x] > 0); }
// CHECK: set-bytes.cu:[[#@LINE+1]]:{{.*}} error: {{.*}} reads offset 28 of 'cudaMalloc #1'
__global__ void readWholeCopy(const int *From) { atomicAdd(&Seen, From[threadIdx.x] > 0); }

int main() {
  int *A, *B;
  OK(cudaMalloc(&A, Bytes));
  OK(cudaMalloc(&B, Bytes));
  OK(cudaMemset(A, 1, Bytes));
  readSet<<<1, Count>>>(A);

  OK(cudaMemcpy(A + 6, B, sizeof(int), cudaMemcpyDefault));
  readSet<<<1, 6>>>(A);
  readSet<<<1, 1>>>(A + 7);
  readSpoiled<<<1, Count>>>(A);

  OK(cudaMemset(A, 1, Bytes));
  OK(cudaMemcpy(B, A, Bytes - sizeof(int), cudaMemcpyDefault));
  readSet<<<1, Count>>>(A);
  readSet<<<1, Count - 1>>>(B);
  readPartial<<<1, Count>>>(B);

  OK(cudaMemcpy(A, B, Bytes, cudaMemcpyDefault));
  readWholeCopy<<<1, Count>>>(A);
  OK(cudaFree(A));
  OK(cudaFree(B));
}
