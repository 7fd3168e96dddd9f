// Each kernel sums the tiles of `in`, every tile backwards, into `out`.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int Size = 64, Tiles = 5;
#define OWN threadIdx.x
#define OPPOSITE (Size - 1 - threadIdx.x)

__global__ void primitives(const int *in, int *out) {
  __shared__ int tile[2][Size];
  __pipeline_memcpy_async(&tile[0][OWN], in + OWN, 4);
  __pipeline_commit();
  for (int t = 0; t < Tiles; ++t) {
    if (t + 1 < Tiles)
      __pipeline_memcpy_async(&tile[~t & 1][OWN], in + (t + 1) * Size + OWN, 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    out[OWN] += tile[t & 1][OPPOSITE];
    __syncthreads();
  }
}

// The last copy reads nothing, and fills its target with zeros.
__global__ void inlinePtx(const int *in, int *out) {
  __shared__ __align__(16) int tile[Size];
  for (int t = 0; t <= Tiles; ++t) {
    if (OWN < Size / 4)
      asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(
                       unsigned(__cvta_generic_to_shared(tile + 4 * OWN))),
                   "l"(in + t % Tiles * Size + 4 * OWN), "r"(t < Tiles ? 16 : 0));
    asm volatile("cp.async.wait_all;");
    __syncthreads();
    out[OWN] += tile[OPPOSITE];
    __syncthreads();
  }
}

__global__ void group(const int *in, int *out) {
  __shared__ __align__(16) int tile[Size];
  auto block = cg::this_thread_block();
  for (int t = 0; t < Tiles; ++t) {
    cg::memcpy_async(block, tile, in + t * Size, sizeof tile);
    cg::wait(block);
    out[OWN] += tile[OPPOSITE];
    block.sync();
  }
}

// With an alignment of 16 this is a bulk copy, and otherwise many small ones.
template <int Alignment> __device__ void withBarrier(const int *in, int *out) {
  __shared__ __align__(16) int tile[Size];
  __shared__ Barrier barrier;
  auto block = cg::this_thread_block();
  if (OWN == 0) {
    init(&barrier, Size);
    cuda::ptx::fence_proxy_async();
  }
  block.sync();
  for (int t = 0; t < Tiles; ++t) {
    cuda::memcpy_async(block, tile, in + t * Size,
                       cuda::aligned_size_t<Alignment>(sizeof tile), barrier);
    barrier.arrive_and_wait();
    out[OWN] += tile[OPPOSITE];
    barrier.arrive_and_wait();
  }
}
__global__ void barrierSmall(const int *in, int *out) { withBarrier<4>(in, out); }
__global__ void barrierBulk(const int *in, int *out) { withBarrier<16>(in, out); }

// The first warp only copies, and the second only sums.
__global__ void pipeline(const int *in, int *out) {
  __shared__ int tile[2][Size];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, size_t(32));
  for (int t = 0; t < Tiles; ++t)
    if (OWN < 32) {
      pipe.producer_acquire();
      for (int i = OWN; i < Size; i += 32)
        cuda::memcpy_async(&tile[t & 1][i], in + t * Size + i, sizeof(int), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      for (int i = OWN - 32; i < Size; i += 32)
        out[i] += tile[t & 1][Size - 1 - i];
      pipe.consumer_release();
    }
}

__global__ void testWait(const int *in, int *out) {
  __shared__ int tile[Size];
  __shared__ __mbarrier_t barrier;
  if (OWN == 0)
    __mbarrier_init(&barrier, Size);
  __syncthreads();
  for (int step = 0; step < 2 * Tiles; ++step) {
    if (step % 2)
      out[OWN] += tile[OPPOSITE];
    else
      tile[OWN] = in[step / 2 * Size + OWN];
    __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token))
      continue;
  }
}

__global__ void bulkBothWays(const int *in, int *out) {
  namespace ptx = cuda::ptx;
  __shared__ __align__(16) int tiles[Tiles][Size], sums[Size];
  __shared__ uint64_t barrier;
  if (OWN == 0) {
    ptx::mbarrier_init(&barrier, 1);
    ptx::fence_proxy_async();
  }
  __syncthreads();
  unsigned leads = 0;
  if (OWN < 32)
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
                 : "=r"(leads));
  if (leads) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared,
                                   &barrier, sizeof tiles);
    for (int t = 0; t < Tiles; ++t)
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tiles[t], in + t * Size,
                         sizeof tiles[t], &barrier);
  }
  while (!ptx::mbarrier_try_wait_parity(&barrier, 0))
    continue;
  sums[OWN] = 0;
  for (int t = 0; t < Tiles; ++t)
    sums[OWN] += tiles[t][OPPOSITE];
  ptx::fence_proxy_async();
  __syncthreads();
  if (leads) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out, sums, sizeof sums);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  }
}
