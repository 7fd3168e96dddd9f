// Output is the same without the cache, while filling it and when it is warm.
// DEFINE: %{flags} =
// DEFINE: %{run} = env CUDA2IR_CACHE_DIR=%t/cache cuda2ir -arch=sm_90 %s %{flags}
// DEFINE: %{check} = rm -rf %t && mkdir %t && \
// DEFINE:   %{run} --no-cache -o %t/off.ll && not test -e %t/cache && \
// DEFINE:   %{run} -o %t/cold.ll && ls %t/cache | count 2 && \
// DEFINE:   %{run} -o %t/warm.ll && diff %t/off.ll %t/cold.ll && diff %t/off.ll %t/warm.ll

// RUN: %{check}
// REDEFINE: %{flags} = -O0
// RUN: %{check}
// REDEFINE: %{flags} = -G
// RUN: %{check}
// RUN: rm -rf %t

#include <cstdio>

__constant__ float scale = 2;

template <class T> __global__ void kernel(T *values, int *count) {
  __shared__ float2 tile[32];
  dim3 block = blockDim;
  tile[threadIdx.x] = make_float2(sinf(values[block.x]), scale);
  __syncthreads();
  if (atomicAdd(count, __shfl_down_sync(~0u, __COUNTER__, 1)) == 0)
    printf("%f\n", max(tile[1].x, tile[2].y));
}

void launch(float *values, int *count) { kernel<<<1, 32>>>(values, count); }
