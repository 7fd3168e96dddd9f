// RUN: cuda2ir %s -arch=sm_90 -o %t.ll
// RUN: FileCheck %s --check-prefixes=CHECK,O3 < %t.ll
// RUN: cuda2ir %s -arch=sm_90 -O2 | FileCheck %s --check-prefixes=CHECK,O2
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 \
// DEFINE:   --arg 'out=[16384]:random' --arg 'in=[16384]:random'
// RUN: %{run} --kernel tile --kernel triangle --kernel sum --kernel hugePragma --arg n=23

#define KERNEL(name) extern "C" __global__ void name(float *out, const float *in, int n)

// CHECK-LABEL: @tile(
// CHECK-NOT: alloca
// CHECK: {{^}}}
KERNEL(tile) {
  float sums[16][8] = {};
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < 16; ++i)
      for (int j = 0; j < 8; ++j)
        sums[i][j] += in[k * 16 + i] * in[k * 8 + j + threadIdx.x];
  for (int i = 0; i < 16; ++i)
    for (int j = 0; j < 8; ++j)
      out[(i * 8 + j) * 64 + threadIdx.x] = sums[i][j];
}

// CHECK-LABEL: @triangle(
// CHECK-NOT: alloca
// CHECK: {{^}}}
KERNEL(triangle) {
  float v[24];
  for (int i = 0; i < 24; ++i)
    v[i] = in[i * n + threadIdx.x];
  for (int i = 1; i < 24; ++i)
    for (int j = 0; j < i; ++j)
      v[i] -= v[j] * in[j] / 32;
  out[threadIdx.x] = v[23];
}

// The array stays in memory whatever is unrolled.
// CHECK-LABEL: @lookup(
// CHECK: alloca [200 x float]
// CHECK: fdiv
// CHECK: br i1
KERNEL(lookup) {
  float table[200];
  for (int i = 0; i < 200; ++i)
    table[i] = in[0] / (i + n);
  out[threadIdx.x] = table[n];
}

// CHECK-LABEL: @forbidden(
// CHECK: alloca [64 x float]
KERNEL(forbidden) {
  float v[64];
#pragma unroll 1
  for (int i = 0; i < 64; ++i)
    v[i] = in[i * n];
#pragma unroll 1
  for (int i = 0; i < 64; ++i)
    out[i] = v[63 - i];
}

// With a known count, a small loop gets more copies.
// CHECK-LABEL: @counted(
// O3-COUNT-16: fadd
// CHECK: {{^}}}
KERNEL(counted) {
  float total = 0;
  for (int i = 0; i < 4096; ++i)
    total += in[(i & 63) * 64 + threadIdx.x];
  out[threadIdx.x] = total;
}

// Eight at a time, then one.
// CHECK-LABEL: @sum(
// O3-COUNT-9: fadd
// O3-NOT: fadd
// CHECK: {{^}}}
KERNEL(sum) {
  float total = 0;
  for (int i = 0; i < n + threadIdx.x; ++i)
    total += in[i * 64 + threadIdx.x];
  out[threadIdx.x] = total;
}

// This is left to ptxas, which wants a signed test.
// CHECK-LABEL: @overBlock(
// O3: fadd
// O3-NOT: fadd
// O3: icmp {{(samesign )?}}s{{[lg]}}
// O3-NOT: fadd
// CHECK: {{^}}}
KERNEL(overBlock) {
  float total = 0;
  for (int i = threadIdx.x, last = blockIdx.x; i <= last; i += 256)
    total += in[i];
  out[threadIdx.x] = total;
}

// CHECK-LABEL: @smallPragma(
// CHECK-NOT: br i1
// CHECK: {{^}}}
KERNEL(smallPragma) {
#pragma unroll
  for (int i = 0; i < 128; ++i)
    out[i * n] = in[i] * 3;
}

// CHECK-LABEL: @hugePragma(
// CHECK: br i1
// CHECK: {{^}}}
KERNEL(hugePragma) {
  float x = in[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 2048; ++i)
    x = x * 0.5f + in[i];
  out[threadIdx.x] = x;
}

// CHECK-LABEL: @plain(
// O3-NOT: %exitcond
// O2: %exitcond
// CHECK: {{^}}}
KERNEL(plain) {
  unsigned bits = n, result = 0;
  for (int i = 0; i < 31; ++i, bits >>= 1)
    if (bits & 1)
      result ^= __float_as_uint(in[i]);
  out[threadIdx.x] = result;
}
