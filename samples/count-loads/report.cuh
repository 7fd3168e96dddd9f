// The host's side of count-loads, which `-include` puts into every CUDA file.
// Each file gets a counter. When the program exits, each adds its count to the
// total, and the last prints it. cudaDeviceReset() sets the counters to zero.

#if defined(__CUDACC__) && !defined(COUNT_LOADS_REPORT_CUH)
#define COUNT_LOADS_REPORT_CUH

#include <cstdio>
#include <cuda_runtime.h>

static __device__ unsigned long long count_loads_counter;

struct CountLoadsTotal {
  unsigned long long loads = 0;
  cudaError_t error = cudaSuccess;

  ~CountLoadsTotal() {
    if (error == cudaSuccess)
      std::fprintf(stderr, "count-loads: %llu loads from global memory\n", loads);
    else
      std::fprintf(stderr, "count-loads: no count: %s\n", cudaGetErrorString(error));
  }
  static CountLoadsTotal &get() {
    static CountLoadsTotal total;
    return total;
  }
};

namespace {
struct CountLoadsFile {
  CountLoadsTotal &total = CountLoadsTotal::get();

  // What starts first ends last, so this keeps CUDA alive for the destructor.
  CountLoadsFile() { cudaFree(nullptr); }
  ~CountLoadsFile() {
    unsigned long long loads = 0;
    cudaError_t error = cudaDeviceSynchronize();
    if (error == cudaSuccess)
      error = cudaMemcpyFromSymbol(&loads, count_loads_counter, sizeof loads);
    if (error != cudaSuccess)
      total.error = error;
    total.loads += loads;
  }
} count_loads_file;
} // namespace

#endif
