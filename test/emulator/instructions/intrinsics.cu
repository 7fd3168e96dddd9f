// An intrinsic in the user's IR does what the same instruction does as inline PTX.
// RUN: cuda2ir validate --device=cpu -arch=sm_90 %s --ir %S/Inputs/intrinsics.ll --grid 1 --block 32 \
// RUN:   --arg 'in=[512]' --arg 'out=[512]:zeros' | FileCheck %s
// CHECK: product: match: {{.*}} values written to 'out'

extern "C" __global__ void product(const int *in, int *out) {
  __shared__ __align__(16) int tile[128];
  __shared__ long long barrier;
  unsigned row = __cvta_generic_to_shared(tile + 4 * threadIdx.x);
  unsigned at = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(at) : "memory");
  __syncthreads();
  int *d = out + 4 * threadIdx.x;
  asm volatile("{ .reg .b32 a<4>; .reg .b64 state; .reg .pred done;"
               "cp.async.cg.shared.global [%4], [%5], 16;"
               "cp.async.mbarrier.arrive.shared.b64 [%6];"
               "mbarrier.arrive.shared.b64 state, [%6];"
               "again: mbarrier.test_wait.shared.b64 done, [%6], state; @!done bra again;"
               "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {a0, a1, a2, a3}, [%4];"
               "mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3},"
               "  {a0, a1, a2, a3}, {a1, a0}, {1, 2, 3, 4}; }"
               : "=r"(d[0]), "=r"(d[1]), "=r"(d[2]), "=r"(d[3])
               : "r"(row), "l"(in + 4 * threadIdx.x), "r"(at)
               : "memory");
}
