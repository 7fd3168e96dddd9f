// RUN: cuda2ir --library %s --instantiate 'cube<int>' --instantiate 'cube<float>(float)' \
// RUN:   | grep ^define | cut -d'(' -f1 | env LC_ALL=C sort | FileCheck %s --implicit-check-not=define
// CHECK: define dso_local %struct.__half @_Z5twice6__half
// CHECK: define dso_local float @_Z4peekPKfi
// CHECK: define dso_local float @_Z6smoothf
// CHECK: define dso_local i32 @mix
// CHECK: define dso_local ptx_kernel void @_Z1kPf
// CHECK: define internal {{.*}}@_ZL6helperf
// CHECK: define weak_odr dso_local float @_Z4cubeIfET_S0_
// CHECK: define weak_odr dso_local i32 @_Z4cubeIiET_S0_

// A name selects an inline function too, and what it calls becomes internal.
// RUN: cuda2ir %s --function hashed -O0 | FileCheck %s --check-prefix=ONE --implicit-check-not=define
// ONE: define internal i32 @mix(
// ONE: define weak_odr {{.*}}@_Z6hashedj(
// RUN: %exits 2 cuda2ir %s --function absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: no function 'absent'

// With a name after it, --library is nvcc's flag for the linker.
// RUN: cuda2ir --library cudart %s | FileCheck %s --check-prefix=NVCC
// NVCC-NOT: @mix

// RUN: rm -rf %t && mkdir %t
// RUN: cuda2ir %s --for=triton --ftz=true -o %t/ops.bc 2>&1 | count 0
// RUN: llvm-dis %t/ops.bc -o - | FileCheck %s --check-prefix=TRITON \
// RUN:   --implicit-check-not=module.flags --implicit-check-not=target-cpu --implicit-check-not=ptx_kernel
// TRITON: asm "mul.ftz.f32
// TRITON: define half @_Z5twice6__half_for_triton(half
// TRITON: define float @_Z4peekPKfi_for_triton(i64
// RUN: %python -m py_compile %t/ops.py && FileCheck %s --check-prefix=PYTHON < %t/ops.py
// PYTHON: def mix(
// PYTHON: (_core.uint32, _core.uint8,): ("mix", _core.uint32),
// PYTHON-NEXT: is_pure=True
// PYTHON: def peek(
// PYTHON: (_core.uint64, _core.int32,): ("_Z4peekPKfi_for_triton", _core.float32),
// PYTHON-NEXT: is_pure=False

// Triton's LLVM may be older than ours, so the bitcode has no newer attribute or intrinsic.
// RUN: echo '__device__ float f(float x, float y) { return fmaf(fabsf(x), y, 1); }' > %t/old.cu
// RUN: cuda2ir %t/old.cu --for=triton -o %t/old.bc
// RUN: %if llc-15 %{ llc-15 %t/old.bc -o - | FileCheck %s --check-prefix=OLD --implicit-check-not=.extern %}
// OLD: abs.f32
// OLD: fma.rn.f32

// A Python file of the user's own is not replaced.
// RUN: echo 'print(1)' > %t/own.py
// RUN: %exits 2 cuda2ir %s --for=triton -o %t/own.bc
// RUN: grep -q print %t/own.py

#include <cuda_fp16.h>

static __device__ __noinline__ float helper(float x) { return x * x; }
__device__ float smooth(float x) { return helper(x) + 1; }
extern "C" __device__ unsigned mix(unsigned h, unsigned char c) { return (h ^ c) * 16777619u; }
__device__ __half twice(__half h) { return __hadd(h, h); }
__device__ float peek(const float *p, int i) { return p[i]; }
inline __device__ unsigned hashed(unsigned h) { return mix(h, 1); }
template <class T> __device__ T cube(T x) { return x * x * x; }
__global__ void k(float *v) { *v = smooth(*v); }
