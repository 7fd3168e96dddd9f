// What each setting of a profile does to a kernel, and to no other.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{profile} = %python %S/Inputs/profile.py %s
// DEFINE: %{translate} = cuda2ir -arch=sm_90 %s -Werror --profile p.toml
// DEFINE: %{check} = cuda2ir validate -arch=sm_90 %s -Werror --profile p.toml --device=cpu \
// DEFINE:   --kernel rows --grid 2 --arg 'in=[4096]' --arg 'out=[4096]:zeros' --arg shape.scale=0.5

#include <assert.h>

struct Shape {
  short width;
  float scale;
  bool flip;
};

__device__ __noinline__ float reversed(float value) {
  __shared__ float tile[256];
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void rows(const float *__restrict__ in, float *out, int n,
                                Shape shape) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += in[i * n + k];
  sum = reversed(sum * shape.scale);
  out[i] = (shape.flip ? -sum : sum) + i / shape.width;
}

extern "C" __global__ void other(float *out, int n) {
  assert(n > 0);
  out[threadIdx.x] = reversed(out[threadIdx.x % n]);
}

extern "C" __global__ void quotient(double *out, float a, double b) {
  *out = a / b;
}

// The case loads vectors through the read-only cache, and does not divide.
// RUN: %{profile} rows '[[kernel.case]];block = [64, 1, 1];grid = [2, 1, 1];aligned = ["in"];\
// RUN: arguments = { n = 8, "shape.width" = 7, "shape.flip" = 1, "shape.scale" = 0.5 }' > p.toml
// RUN: %{translate} -o case.ptx && FileCheck %s --check-prefix=CASE < case.ptx
// CASE-LABEL: .entry rows(
// CASE-NOT: .reqntid
// CASE-NOT: .local
// CASE-COUNT-2: ld.global.nc.v4
// CASE-NOT: .local
// CASE-LABEL: .entry other(
// RUN: %{translate} -o case.ll && grep -q 'udiv.*, 7' case.ll
// RUN: %{translate} -lineinfo -o case.cubin

// The kernel is right where all tests hold, and where any one fails.
// RUN: %{check} --block 64 --arg n=8 --arg shape.width=7 --arg shape.flip=1
// RUN: %{check} --block 32 --arg n=8 --arg shape.width=7 --arg shape.flip=1
// RUN: %{check} --block 64 --arg n=9 --arg shape.width=7 --arg shape.flip=1
// RUN: %{check} --block 64 --arg n=8 --arg shape.width=3 --arg shape.flip=1
// RUN: %{check} --block 64 --arg n=8 --arg shape.width=7 --arg shape.flip=0

// RUN: %{profile} quotient '[[kernel.case]];arguments = { a = 0.1, b = 8.0 }' > p.toml
// RUN: %{translate} --kernel quotient | FileCheck %s --check-prefix=REAL
// REAL-DAG: icmp eq i32 %{{.*}}, 1036831949
// REAL-DAG: icmp eq i64 %{{.*}}, 4620693217682128896
// REAL-DAG: store double 0x3F899999A0000000
// REAL-DAG: fdiv

// RUN: %{profile} rows 'unroll = 2;loop-passes = false;inline-all = true;registers = 40' > p.toml
// RUN: %{translate} -o knobs.ptx && FileCheck %s --check-prefix=KNOBS < knobs.ptx
// RUN: %{check} --block 64 --arg n=9 --arg shape.width=7 --arg shape.flip=1
// KNOBS-LABEL: .entry rows(
// KNOBS: .maxnreg 40
// KNOBS-COUNT-3: ld.global.nc
// KNOBS-NOT: ld.global
// KNOBS: bar.sync
// KNOBS-LABEL: .entry other(
// KNOBS-NOT: .maxnreg

// RUN: %{profile} rows 'unroll = "full";[[kernel.case]];arguments = { n = 600 };\
// RUN: [[kernel.case]];arguments = { n = 3 }' > p.toml
// RUN: %{translate} --emit=ptx | grep -c 'ld.global.nc.b32' | FileCheck %s --check-prefix=FULL
// FULL: {{^6..$}}
// RUN: %{check} --block 64 --arg n=3 --arg shape.width=7 --arg shape.flip=1

// DEFINE: %{other} = sed -n 's|//.*||; /.entry other/,/^}/p'
// RUN: cuda2ir -arch=sm_90 %s --emit=ptx | %{other} > other.ptx
// RUN: %{other} case.ptx | diff - other.ptx
// RUN: %{other} knobs.ptx | diff - other.ptx
