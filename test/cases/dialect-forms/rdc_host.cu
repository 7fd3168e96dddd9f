// Symbols of other files, and a host launch, under -rdc.
// RUN: %translate -rdc=true && %assemble -c && FileCheck %s < %t.ptx
// CHECK-DAG: .extern .func {{.*}}_Z2efi
// CHECK-DAG: .extern .global .align 4 .{{.}}32 ev;
// CHECK-DAG: .visible .func {{.*}}_Z2hdi(
// CHECK-DAG: .entry {{.*}}1kPi

extern __device__ int ev;
extern __device__ int ef(int);
static __device__ int sv;
__host__ __device__ int hd(int x) { return x; }
static __global__ void k(int *o) { *o = ef(ev) + sv; }
void go(int *o) { k<<<1, 1>>>(o); }
