// The form that each consumer gets, and what is refused.

// RUN: cuda2ir %s -arch=sm_80 --prec-div=false --for=llvm-15 | FileCheck %s --check-prefixes=OLD,V15
// RUN: cuda2ir %s -arch=sm_80 --prec-div=false --for=llvm-19 | FileCheck %s --check-prefixes=OLD,V19
// RUN: cuda2ir %s -arch=sm_80 --for=llvm-21 | FileCheck %s --check-prefix=V21
// RUN: cuda2ir %s -arch=sm_80 --for=libnvvm | FileCheck %s --check-prefix=NVVM

// V15: ; For LLVM 15: llc -mcpu=sm_80 -mattr=+ptx75
// OLD: define void @k(ptr {{.*}}nocapture %v)
// V15: call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range
// V19: call {{.*}}range(i32 0, {{.*}}) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
// OLD: call void @llvm.nvvm.barrier0()
// OLD: asm "div.full.f32 $0, $1, $2;", "=f,f,f"
// OLD-DAG: = !{ptr @k, !"kernel", i32 1}
// OLD-DAG: = !{ptr @k, !"maxntidx", i32 128}

// V21: define ptx_kernel void @k(ptr {{.*}}captures(none) %v)
// V21: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
// V21: "nvvm.maxntid"="128"

// NVVM: define void @k(i8* {{.*}}%v)
// NVVM: load float, float* %
// NVVM: !nvvmir.version =
// NVVM: = !{void (i8*)* @k, !"kernel", i32 1}
extern "C" __global__ void __launch_bounds__(128) k(float *v) {
  float x = v[threadIdx.x];
  __syncthreads();
  v[0] = x / v[1];
}

// RUN: %exits 1 cuda2ir %s -arch=sm_90 -DCLUSTER --for=llvm-19 2>&1 | FileCheck %s --check-prefix=CLUSTER
// CLUSTER: error: LLVM 19 cannot express 'nvvm.cluster_dim', which 'pair' uses
#ifdef CLUSTER
extern "C" __global__ void __cluster_dims__(2) pair() {}
#endif

// RUN: %exits 1 cuda2ir %s -arch=sm_80 -DNEWER --for=llvm-15 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: error: LLVM 15 cannot write PTX later than 7.5
// NEWER: szext
#ifdef NEWER
__global__ void extend(int *v) { asm("szext.wrap.s32 %0, %0, 3;" : "+r"(*v)); }
#endif

// RUN: %exits 1 cuda2ir %s -arch=sm_80 -DLARGE --for=llvm-16 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: cuda2ir %s -arch=sm_80 -DLARGE --for=llvm-17 | grep '@large('
// LARGE: error: LLVM 16 cannot express over 4,352 bytes of parameters, which 'large' uses
#ifdef LARGE
struct Table {
  int Values[1087];
};
extern "C" __global__ void large(Table T, int *v) { *v = T.Values[*v]; }
#endif

// RUN: cuda2ir %s -arch=sm_90 --for=llvm-15 2>&1 -o %t.ll | FileCheck %s --check-prefix=ARCH
// ARCH: note: LLVM 15 can read this IR, but its llc has no sm_90

// RUN: %exits 2 cuda2ir %s --for=llvm-15 -ptx
// RUN: %exits 2 cuda2ir %s --for=libnvvm -o %t.bc
// RUN: %exits 2 cuda2ir %s --for=llvm-13
