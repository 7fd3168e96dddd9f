// Blocks of 48 threads that wait for each other.

#include <cooperative_groups.h>
#include <cuda/ptx>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
constexpr int Size = 48;

__global__ void __cluster_dims__(2, 3) registers(int *out) {
  auto cluster = cg::this_cluster();
  auto grid = cg::this_grid();
  dim3 within = cluster.block_index(), index = grid.cluster_index(),
       count = grid.dim_clusters(), sides = cluster.dim_blocks();
  unsigned all[] = {cluster.block_rank(), cluster.num_blocks(), within.x, within.y, index.x,
                    index.y, count.x, count.y, sides.x, sides.y, __clusterDimIsSpecified()};
  if (threadIdx.x < 11)
    out[grid.block_rank() * 11 + threadIdx.x] = all[threadIdx.x];
}

// Three times, each block adds the values of the next in its cluster.
__global__ void __cluster_dims__(4) ring(const int *in, int *out) {
  __shared__ int own[Size];
  auto cluster = cg::this_cluster();
  unsigned rank = (cluster.block_rank() + 1) % 4;
  const int *next = cluster.map_shared_rank(own, rank);
  int value = in[blockIdx.x * Size + threadIdx.x];
  for (int round = 0; round < 3; ++round) {
    own[threadIdx.x] = value;
    cluster.sync();
    value += next[Size - 1 - threadIdx.x];
    cluster.barrier_wait(cluster.barrier_arrive());
  }
  bool knows = cluster.query_shared_rank(next) == rank && __isClusterShared(next) &&
               !__isShared(next) && !__isClusterShared(in);
  out[blockIdx.x * Size + threadIdx.x] = knows ? value : -1;
}

__global__ void __cluster_dims__(2) histogram(const int *in, int *out) {
  extern __shared__ int bins[];
  auto cluster = cg::this_cluster();
  bins[threadIdx.x] = 0;
  cluster.sync();
  int value = in[blockIdx.x * Size + threadIdx.x];
  atomicAdd(cluster.map_shared_rank(bins, value / Size) + value % Size, 1);
  cluster.sync();
  atomicAdd(out + cluster.block_rank() * Size + threadIdx.x, bins[threadIdx.x]);
}

// Each block gets the first one's input by multicast, and the other's own by st.async.
__global__ void __cluster_dims__(2) messages(const int *in, int *out) {
  __shared__ __align__(16) int common[Size], sent[Size];
  __shared__ uint64_t barrier;
  auto cluster = cg::this_cluster();
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&barrier, 1);
    ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared,
                                   &barrier, sizeof common + sizeof sent);
  }
  cluster.sync();
  unsigned other = cluster.block_rank() ^ 1;
  if (threadIdx.x == 0 && other)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(
                     unsigned(__cvta_generic_to_shared(common))),
                 "l"(in + blockIdx.x * Size), "r"(4 * Size),
                 "r"(unsigned(__cvta_generic_to_shared(&barrier))), "h"((unsigned short)3)
                 : "memory");
  ptx::st_async(cluster.map_shared_rank(sent, other) + threadIdx.x,
                in[blockIdx.x * Size + threadIdx.x], cluster.map_shared_rank(&barrier, other));
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &barrier, 0))
    continue;
  out[blockIdx.x * Size + threadIdx.x] = common[threadIdx.x] + 100 * sent[Size - 1 - threadIdx.x];
  cluster.sync();
}

// Three times, each thread adds the value of the opposite one in the grid.
__global__ void wholeGrid(const int *in, int *out) {
  __shared__ int own[Size];
  auto grid = cg::this_grid();
  own[threadIdx.x] = in[grid.thread_rank()];
  for (int round = 0; round < 3; ++round) {
    out[grid.thread_rank()] = own[threadIdx.x] * (blockIdx.x + 1);
    grid.sync();
    own[threadIdx.x] += out[grid.size() - 1 - grid.thread_rank()];
    grid.sync();
  }
  out[grid.thread_rank()] = own[threadIdx.x];
}

// Each block waits for the one after it.
__global__ void chain(int *out) {
  if (threadIdx.x == 0) {
    int later = 0;
    while (blockIdx.x + 1 < gridDim.x && !(later = atomicAdd(out + blockIdx.x + 1, 0)))
      continue;
    atomicExch(out + blockIdx.x, later + 1);
  }
}

void launch(int *in, int *out) {
  void *both[] = {&in, &out}, *one[] = {&out};
  registers<<<dim3(6, 6), Size>>>(out);
  cudaLaunchCooperativeKernel((void *)wholeGrid, 8, Size, both);
  cudaLaunchCooperativeKernel((void *)chain, 8, Size, one);
}
