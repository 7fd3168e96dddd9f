// Counts that follow from the rules for sectors and banks. The columns are executions, lanes,
// sectors for a request, their ideal, and conflicts.

// RUN: cuda2ir inspect %s -arch=sm_90 --run --grid 1 --block 32 --arg 'v=[4096]:zeros' | FileCheck %s

// CHECK-LABEL: {{^}}sectors
__global__ void sectors(float *v) {
  int i = threadIdx.x;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 5.0 4.0{{$}}
  v[i + 1] = 1;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 8.0 4.0{{$}}
  v[1024 + 2 * i] = 2;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 1.0 1.0{{$}}
  v[2048 + i / 4] = 3;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 16.0 16.0{{$}}
  ((float4 *)v)[768 + i] = {4, 4, 4, 4};
}

// CHECK-LABEL: {{^}}banks
__global__ void banks(float *v) {
  __shared__ volatile float words[1024];
  __shared__ volatile double wide[1024];
  int i = threadIdx.x;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 1{{$}}
  words[2 * i] = 1;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 0{{$}}
  words[3 * i] = 2;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 3{{$}}
  words[i / 8 * 32] = 3;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 0{{$}}
  wide[i] = 4;
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 2{{$}}
  wide[2 * i] = 5;
}

// Lanes that take different paths, or leave a loop at different times, meet again.
// CHECK-LABEL: {{^}}meeting
__global__ void meeting(volatile float *v) {
  int i = threadIdx.x;
#pragma unroll 1
  for (int k = 0; k <= i / 16; ++k) {
    if (i % 2 && k == 0)
      // CHECK: counts.cu:[[#@LINE+1]] 1 16.0 4.0 2.0{{$}}
      v[i] = 1;
    // CHECK: counts.cu:[[#@LINE+1]] 2 {{[0-9.]+}} 3.0 3.0{{$}}
    v[1024 + 32 * k + i] = 2;
  }
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 4.0 4.0{{$}}
  v[2048 + i] = 3;
}

// ptxas joins the four loads into one, whose lanes then have no conflict. Lanes with equal
// addresses share a pass only if they have no conflict.
// CHECK-LABEL: {{^}}wide
__global__ void wide(float *v) {
  __shared__ float row[1024];
  int i = threadIdx.x;
  for (int k = i; k < 1024; k += 32)
    row[k] = v[k];
  __syncthreads();
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 0{{$}}
  float sum = row[4 * i] + row[4 * i + 1] + row[4 * i + 2] + row[4 * i + 3];
  __syncthreads();
  // CHECK: counts.cu:[[#@LINE+1]] 1 32.0 4{{$}}
  float4 four = ((float4 *)row)[i % 2 * 8];
  v[i] = sum + four.x + four.y + four.z + four.w;
}
