// RUN: cuda2ir %s -arch=sm_90 --emit=ptx | FileCheck %s
// RUN: cuda2ir %s -arch=sm_90 --emit=ptx -rdc=true | FileCheck %s

// A constant table is in global memory, so it may be larger than 64 KiB.
// CHECK-DAG: .global .align 4 .b8 large[80000]
// CHECK-DAG: .global .align 4 .b8 {{.*}}known[8]
// CHECK-DAG: .const .align 4 .b8 {{.*}}small[8]
extern __device__ const float large[20000] = {1, 2, 3};
constexpr __device__ int known[2] = {5, 6};
__constant__ const int small[2] = {7, 8};

// CHECK-LABEL: .entry tables(
// CHECK-DAG: ld.global.nc
// CHECK-DAG: st.global.b32 [%rd{{[0-9]+}}+4], 14;
extern "C" __global__ void tables(int *out, int i) {
  out[0] = large[i];
  out[1] = known[1] + small[1];
}

// The host can set these, though no code here does.
static __constant__ int scale = 1;
static __device__ int offset = 2;
namespace {
__constant__ int taps[4];
}

// CHECK-LABEL: .entry statics(
// CHECK-DAG: ld.const.b32 {{.*}}scale
// CHECK-DAG: ld.global.b32 {{.*}}offset
// CHECK-DAG: ld.const.b32 {{.*}}taps
// CHECK-DAG: ld.const.b32 {{.*}}local
extern "C" __global__ void statics(int *out) {
  static __constant__ int local;
  *out = scale * taps[1] + offset + local;
}
