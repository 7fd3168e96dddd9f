// The checks of a whole program, its exit status, and CUDA2IR_CPU.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu -g %s -o %t

#include "Inputs/expect.h"

#include <string>

__global__ void twice(int *To, const int *From) {
  // UNSET: findings.cu:[[#@LINE+3]]:{{.*}} reads offset 8 of 'cudaMalloc #2', which nothing has set {{.*}}[uninitialized-read]
  // FREED: findings.cu:[[#@LINE+2]]:{{.*}} 'cudaMalloc #2', which has been freed {{.*}}[use-after-free]
  // HOST: findings.cu:[[#@LINE+1]]:{{.*}} [host-pointer]
  To[threadIdx.x] = 2 * From[threadIdx.x];
}
__global__ void move(int *To, const int *From) {
  To[threadIdx.x] = From[threadIdx.x];
}
__global__ void spin(volatile int *Flag) {
  while (!*Flag) {
  }
}

int main(int, char **Arguments) {
  std::string Case = Arguments[1];
  int *A, *B, Host[8] = {};
  OK(cudaMalloc(&A, 16));
  // LEAK: findings.cu:[[#@LINE+1]]:1: warning: 16 bytes from 'cudaMalloc #2' are never freed [leak]
  OK(cudaMalloc(&B, 16));

  // RUN: %exits 1 %t calls 2>&1 | FileCheck %s --check-prefix=CALLS
  if (Case == "calls") {
    // CALLS: findings.cu:[[#@LINE+1]]:1: error: cudaMemcpy writes 16 bytes at offset 4 of 'cudaMalloc #1', which has 16 bytes [copy-out-of-bounds]
    EXPECT(cudaMemcpy(A + 1, Host, 16, cudaMemcpyDefault) == 1);
    // CALLS: error: cudaMemset writes 4 bytes of the host's memory, {{.*}} [host-pointer]
    FAILS(cudaMemset(Host, 0, 4), cudaErrorInvalidValue);
    // CALLS: error: cudaFree is given offset 4 of 'cudaMalloc #2', not its start [bad-free]
    FAILS(cudaFree(B + 1), cudaErrorInvalidValue);
    // CALLS: error: cudaFreeHost is given 'cudaMalloc #2', which is not memory that it frees [bad-free]
    FAILS(cudaFreeHost(B), cudaErrorInvalidValue);
    OK(cudaFree(B));
    // CALLS: error: cudaFree is given 'cudaMalloc #2', which has already been freed [bad-free]
    FAILS(cudaFree(B), cudaErrorInvalidValue);
    // CALLS: error: cudaMemcpy reads 4 bytes of 'cudaMalloc #2', which has been freed [use-after-free]
    FAILS(cudaMemcpy(A, B, 4, cudaMemcpyDefault), cudaErrorInvalidValue);
    // CALLS: cuda2ir: 6 errors, 0 warnings
    return cudaFree(A);
  }

  // RUN: %exits 1 %t unset 2>&1 | FileCheck %s --check-prefix=UNSET
  // UNSET: note: in launch 1, twice<<<1, 4>>>
  if (Case == "unset") {
    // A copy on the device keeps what is unset.
    OK(cudaMemset(A, 0, 8));
    OK(cudaMemcpy(B, A, 16, cudaMemcpyDefault));
    twice<<<1, 4>>>(A, B);
  }
  // RUN: env CUDA2IR_CPU=-Werror %t set
  if (Case == "set") {
    OK(cudaMemcpy(B, Host, 16, cudaMemcpyDefault));
    move<<<1, 4>>>(A, B);
    twice<<<1, 4>>>(B, A);
  }
  // RUN: %exits 1 %t freed 2>&1 | FileCheck %s --check-prefix=FREED
  if (Case == "freed") {
    OK(cudaFree(B));
    twice<<<1, 4>>>(A, B);
    EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  }
  // RUN: %exits 1 %t host 2>&1 | FileCheck %s --check-prefix=HOST
  if (Case == "host") {
    twice<<<1, 4>>>(A, Host);
    EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  }
  // RUN: %exits 3 env CUDA2IR_CPU=--timeout=0.1 %t spin 2>&1 | FileCheck %s --check-prefix=SPIN
  // SPIN: error: launch 1, spin<<<1, 1>>>,
  if (Case == "spin") {
    OK(cudaMemset(A, 0, 4));
    spin<<<1, 1>>>(A);
  }
  // RUN: %exits 3 %t sparse 2>&1 | FileCheck %s --check-prefix=SPARSE
  // SPARSE: error: the program calls cudaMalloc3DArray for a sparse array
  if (Case == "sparse") {
    cudaArray_t Array;
    cudaChannelFormatDesc Channels = cudaCreateChannelDesc<float>();
    cudaMalloc3DArray(&Array, &Channels, {4, 4, 6}, cudaArraySparse);
  }

  // RUN: %t leak 2>&1 | FileCheck %s --check-prefix=LEAK
  // RUN: %exits 1 env CUDA2IR_CPU=-Werror %t leak
  // RUN: env CUDA2IR_CPU="-Werror -Wno-leak" %t leak
  cudaFree(A);
  if (Case != "leak")
    cudaFree(B);
}

// RUN: env CUDA2IR_CPU=--no-checks %t unset 2>&1 | count 0
// RUN: env CUDA2IR_CPU="--disable leak,uninitialized-read" %t unset 2>&1 | count 0
// RUN: %exits 2 env CUDA2IR_CPU="--disable leek" %t set 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: error: in CUDA2IR_CPU: there is no rule 'leek'

// RUN: %exits 1 env CUDA2IR_CPU="--format=json -o %t.json" %t unset
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON: "rule": "uninitialized-read"
// RUN: %exits 1 env CUDA2IR_CPU="--format=sarif -o %t.sarif" %t calls
// RUN: FileCheck %s --check-prefix=SARIF < %t.sarif
// SARIF: "ruleId": "copy-out-of-bounds"
// RUN: env CUDA2IR_CPU="--format=junit -o %t.xml" %t set
// RUN: FileCheck %s --check-prefix=JUNIT < %t.xml
// JUNIT: tests="3" failures="0"
