// RUN: cuda2ir validate %s -arch=sm_80 --device=cpu --grid=1 --block=128

#include "Inputs/Known.h"

#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

__device__ int4 table = {1, 2, 3, -4};
__device__ __half2 halves;

extern "C" __global__ void memory(int *done) {
  __shared__ alignas(16) int words[4];
  __shared__ int count;
  assert(__ldcg(&table).z == 3 && __ldcs((const signed char *)&table.w) == -4);
  unsigned at = __cvta_generic_to_shared(words);
  if (threadIdx.x == 0) {
    count = 0;
    asm volatile("st.shared.v2.u32 [%0 + 8], {%1, 9};" ::"r"(at), "r"(8) : "memory");
    assert(words[2] == 8 && words[3] == 9);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, 12; cp.async.wait_all;"
                 ::"r"(at), "l"(&table) : "memory");
    assert(words[2] == 3 && words[3] == 0);
    __pipeline_memcpy_async(words, &table.z, 8);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    assert(words[1] == -4);
    __stcg(&halves, __floats2half2_rn(0, 1));
  }
  asm volatile("bar.sync 0;" ::: "memory");
  cuda::atomic_ref<int, cuda::thread_scope_block>(count).fetch_add(2);
  atomicAdd(&halves, __floats2half2_rn(0.5f, 2));
  __syncthreads();
  assert(count == 256 && __low2float(halves) == 64 && __high2float(halves) == 257);
  done[threadIdx.x] = -1;
}

extern "C" __global__ void warps(int *done) {
  unsigned lane, next, odd, most, count;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  assert(lane == threadIdx.x % 32);
  asm volatile("{ .reg .pred p; shfl.sync.down.b32 %0|p, %1, 1, 31, -1;"
               "@!p mov.u32 %0, 99; }" : "=r"(next) : "r"(lane));
  assert(next == (lane < 31 ? lane + 1 : 99));
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0;"
               "vote.sync.ballot.b32 %0, !p, -1; bar.red.popc.u32 %1, 0, p; }"
               : "=r"(odd), "=r"(count) : "r"(lane % 2));
  assert(odd == 0xaaaaaaaa && count == 64);
  asm volatile("redux.sync.max.u32 %0, %1, -1;" : "=r"(most) : "r"(lane - 1));
  assert(most == ~0u);
  done[threadIdx.x] = -1;
}

// A tile larger than a warp lives in shared memory that the driver reserves.
extern "C" __global__ void tiles(int *done) {
  namespace cg = cooperative_groups;
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  assert(tile.shfl(threadIdx.x, 40) == threadIdx.x / 64 * 64 + 40);
  done[threadIdx.x] = -1;
}
