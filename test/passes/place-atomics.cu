// RUN: cuda2ir -arch=sm_90 %s -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

extern "C" __global__ void k(int *p, unsigned short *h, int n) {
  __shared__ int s[32];
  // CHECK: atom.cta.shared.add.u32
  atomicAdd_block(s + threadIdx.x, 1);
  // CHECK: atom.sys.global.max.s32
  atomicMax_system(p, 2);
  // CHECK: atom.gpu.global.cas.b16
  atomicCAS(h, (unsigned short)3, (unsigned short)4);
  // CHECK: atom.cta.add.u32
  atomicAdd_block(n ? s : p, 5);
}
