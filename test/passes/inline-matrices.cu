// Inline `ldmatrix` gets a shared address, unless it has one or is not alone.
// RUN: cuda2ir %s -arch=sm_90 -ptx -o %t.ptx && ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: FileCheck %s < %t.ptx
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 32 --arg 'v=[512]' | grep ': match'

// CHECK: stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r{{[0-9]+}}],
// CHECK: ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {{.*}}, [%r{{[0-9]+}}];
// CHECK: ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{.*}}, [%rd{{[0-9]+}}];
// CHECK: ldmatrix.sync.aligned.m8n8.x1.b16 {{.*}}, [%rd{{[0-9]+}}]; not.b32
__global__ void rows(int *v) {
  __shared__ __align__(16) int tile[512];
  int i = threadIdx.x, a, b, c, d;
  for (int k = i; k < 512; k += 32)
    tile[k] = v[k];
  __syncthreads();
  int *row = tile + 4 * i;
  asm volatile("stmatrix.sync.aligned.m8n8.x1.b16 [%0], {%1};" ::"l"(row + 128), "r"(i) : "memory");
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(row + 128));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(c) : "l"(__cvta_generic_to_shared(row)));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1]; not.b32 %0, %0;" : "=r"(d) : "l"(row + 256));
  v[i] = a ^ b ^ c ^ d;
}
