// Mistakes with copies, matrices and blocks that run together reach the checks.
// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --grid 2 --block 64 --arg 'in=[256]' --arg 'out=[512]'
// RUN: %exits 1 %{run} | FileCheck %s --implicit-check-not=error:

#include <cooperative_groups.h>
#include <cuda/ptx>
#include <cuda_pipeline.h>
#include <mma.h>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
using namespace nvcuda;
#define RANK (blockIdx.x * 64 + threadIdx.x)

__global__ void oneGroupShort(const float *in, float *out) {
  __shared__ float tile[2][64];
  for (int i = 0; i < 2; ++i) {
    __pipeline_memcpy_async(&tile[i][threadIdx.x], in + threadIdx.x, 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  out[RANK] = tile[0][threadIdx.x];
  // CHECK: findings.cu:[[@LINE+2]]:{{.*}} error: {{.*}} reads offset 256 of 'tile', which an asynchronous copy writes, and nothing has waited for the copy {{.*}}[unfinished-copy]
  // CHECK: findings.cu:[[@LINE-6]]:{{.*}} note: {{.*}} starts it here
  out[RANK] += tile[1][threadIdx.x];
}

__global__ void barrierBeforeWait(const float *in, float *out) {
  __shared__ float tile[64];
  // CHECK: findings.cu:{{.*}} error: {{.*}} of 'tile'{{.*}} [data-race]
  __pipeline_memcpy_async(&tile[threadIdx.x], in + threadIdx.x, 4);
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  // CHECK: findings.cu:[[@LINE+2]]:{{.*}} error: {{.*}} of 'tile'{{.*}} [data-race]
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}} [unfinished-copy]
  out[RANK] = tile[threadIdx.x ^ 1];
}

__global__ void reusedSource(const float *in, float *out) {
  __shared__ __align__(16) float tile[4];
  if (threadIdx.x)
    return;
  for (int i = 0; i < 4; ++i)
    tile[i] = in[i];
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + RANK, tile, 16);
  ptx::cp_async_bulk_commit_group();
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}} writes offset 4 of 'tile', which an asynchronous copy reads{{.*}} [unfinished-copy]
  tile[1] = 7;
}

__global__ void tooManyBytes(const float *in, float *out) {
  __shared__ __align__(16) float tile[64];
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&barrier, 1);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, 512);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in, 256, &barrier);
  }
  __syncthreads();
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}} [divergent-barrier]
  while (!ptx::mbarrier_try_wait_parity(&barrier, 0))
    continue;
  out[RANK] = tile[threadIdx.x];
}

__global__ void tiles(const float *in, float *out) {
  __shared__ __align__(32) half tile[256];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  // CHECK: findings.cu:{{.*}} error: {{.*}} of 'tile'{{.*}} [data-race]
  for (int i = threadIdx.x; i < 256; i += 64)
    tile[i] = in[i];
  wmma::load_matrix_sync(a, tile, 16);
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}} of 'in', which has 1024 bytes{{.*}} [out-of-bounds]
  wmma::load_matrix_sync(c, in, 32, wmma::mem_row_major);
  out[RANK] = c.x[0];
}

__global__ void unsetAccumulator(const float *in, float *out) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::fill_fragment(a, 1);
  wmma::fill_fragment(b, 2);
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}} [uninitialized-read]
  wmma::mma_sync(c, a, b, c);
  out[RANK] = c.x[0];
}

__global__ void __cluster_dims__(2) blockBarrierInCluster(const float *in, float *out) {
  __shared__ float own[64];
  auto cluster = cg::this_cluster();
  own[threadIdx.x] = 0;
  cluster.sync();
  // CHECK: findings.cu:{{.*}} error: {{.*}} of 'own'{{.*}} [data-race]
  own[threadIdx.x] = in[RANK];
  __syncthreads();
  if (blockIdx.x)
    out[RANK] = *cluster.map_shared_rank(own + threadIdx.x, 0);
  cluster.sync();
}

__global__ void __cluster_dims__(2) leavesEarly(const float *in, float *out) {
  __shared__ float own[64];
  auto cluster = cg::this_cluster();
  own[threadIdx.x] = in[RANK];
  cluster.sync();
  // CHECK: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}} of 'own' in a block that has exited{{.*}} [out-of-bounds]
  out[RANK] = *cluster.map_shared_rank(own + threadIdx.x, blockIdx.x ^ 1);
}

// CHECK: oddCluster: {{.*}} cannot be launched with clusters of 3 x 1 x 1 in a grid of 2
__global__ void __cluster_dims__(3) oddCluster(const float *in, float *out) { out[RANK] = 1; }

// CHECK: halfAWarp: {{.*}} runs a matrix instruction with only part of its warp
__global__ void halfAWarp(const float *in, float *out) {
  if (threadIdx.x < 16)
    asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(*(int *)&out[RANK]));
}

// CHECK: sparse: inconclusive: our kernel uses inline PTX `mma.sp
__global__ void sparse(const float *in, float *out) {
  asm("mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%0,%1}, {%0,%1}, {%0,%1}, %0, 0;"
      : "+r"(*(int *)&out[RANK]), "+r"(*(int *)&out[128 + RANK]));
}
