// RUN: cuda2ir -arch=sm_90 %s --emit=ptx > %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: cuda2ir validate %s --device=cpu --grid 1 --block 32 --arg 'p=[32]:zeros'

#define PUT(Name, Value) static __device__ __noinline__ void Name(int *p) { *p = Value; }
// CHECK-DAG: st.shared.b32 {{.*}}, 11;
PUT(shared, 11)
// CHECK-DAG: st.global.b32 {{.*}}, 22;
PUT(global, 22)
// CHECK-DAG: st.b32 {{.*}}, 33;
PUT(either, 33)
// CHECK-DAG: st.b32 {{.*}}, 44;
PUT(pointedTo, 44)
__device__ void (*table)(int *) = pointedTo;

__global__ void k(int *p) {
  __shared__ int s[32];
  p += threadIdx.x;
  shared(s + threadIdx.x);
  global(p);
  either(s + threadIdx.x);
  either(p);
  pointedTo(p);
  table(s + threadIdx.x);
  *p += s[threadIdx.x];
}
