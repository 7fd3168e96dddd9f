// Kinds of launch that a trial in another process must reproduce. Each kernel
// calls `finish`, which goes wrong in the one that -DSTRAYS or -DHANGS names.

#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>

namespace cg = cooperative_groups;

enum Which { None, Plain, Pooled, Linked, Together, Clustered, Textured };
#ifndef STRAYS
#define STRAYS None
#endif
#ifndef HANGS
#define HANGS None
#endif

template <Which W> __device__ void finish(int *out, int value) {
  if (W == STRAYS)
    out[1ll << 37] = value;
  while (W == HANGS && *(volatile int *)out != -1)
    continue;
  *out += value;
}

__constant__ int Stride;
__device__ int *Target;

// Without the variable's value, this would stray.
__global__ void plain(int *out) { finish<Plain>(out + (Stride - 3ll) * (1ll << 37), 1); }
__global__ void pooled(int *out) { finish<Pooled>(out, 2); }
__global__ void linked(int **table) { finish<Linked>(*table, *Target); }

__global__ void together(int *out) {
  out[1 + blockIdx.x] = blockIdx.x + 1;
  cg::this_grid().sync();
  if (blockIdx.x == 0)
    finish<Together>(out, out[gridDim.x]);
}

__global__ void clustered(int *out) {
#if __CUDA_ARCH__ >= 900
  __shared__ int mine;
  cg::cluster_group cluster = cg::this_cluster();
  mine = 5 * cluster.block_rank();
  cluster.sync();
  if (blockIdx.x == 0)
    finish<Clustered>(out, *cluster.map_shared_rank(&mine, 1));
  cluster.sync();
#else
  if (blockIdx.x == 0)
    finish<Clustered>(out, 5);
#endif
}

// Without the texture, this strays whoever compiled it.
__global__ void textured(int *out, cudaTextureObject_t texture) {
  finish<Textured>(out + (tex1Dfetch<int>(texture, 0) - 1ll) * (1ll << 37), 6);
}

int main(int argc, char **argv) {
  int *out, *pool, **table, stride = 3, major;
  void *ballast; // The argument, in MiB.
  cudaMalloc(&ballast, (argc > 1 ? atoll(argv[1]) : 1) << 20);
  cudaMalloc(&out, 16 * sizeof(int));
  cudaMalloc(&table, sizeof *table);
  cudaMemset(out, 0, 16 * sizeof(int));
  cudaMemcpyToSymbol(Stride, &stride, sizeof stride);
  plain<<<1, 1>>>(out);

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMallocAsync(&pool, sizeof(int), stream);
  cudaMemsetAsync(pool, 0, sizeof(int), stream);
  pooled<<<1, 1, 0, stream>>>(pool);
  cudaMemcpyAsync(out + 1, pool, sizeof(int), cudaMemcpyDeviceToDevice, stream);

  int *third = out + 2;
  cudaMemcpy(table, &third, sizeof third, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(Target, &pool, sizeof pool);
  for (int i = 0; i < 3; ++i)
    linked<<<1, 1, 0, stream>>>(table);
  cudaFreeAsync(pool, stream);

  int *last = out + 5;
  void *arguments[] = {&last};
  cudaLaunchCooperativeKernel((void *)together, 4, 1, arguments);

  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {2, 1, 0, nullptr, &pairs, major >= 9};
  cudaLaunchKernelEx(&config, clustered, out + 3);

  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {out, cudaCreateChannelDesc<int>(), sizeof(int)};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  textured<<<1, 1>>>(out + 4, texture);

  int r[6];
  cudaMemcpy(r, out, sizeof r, cudaMemcpyDeviceToHost);
  printf("results: %d %d %d %d %d %d, %s\n", r[0], r[1], r[2], r[3], r[4], r[5],
         cudaGetErrorName(cudaGetLastError()));
  return 7;
}
