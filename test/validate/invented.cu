// With no arguments every kernel gets input, which options and a launch file
// can state again.
// DEFINE: %{validate} = cuda2ir validate %s -arch=sm_90 --reference=O0
// RUN: rm -rf %t && mkdir %t && cd %t

struct View {
  float4 *data;
  int width;
};
__constant__ float taps[2][3];
__device__ int counter;

__global__ void blur(View view, float gain) {
  extern __shared__ float row[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  row[threadIdx.x] = taps[i % 2][i % 3];
  __syncthreads();
  if (i < view.width)
    view.data[i].x *= gain * row[0];
  atomicAdd(&counter, 1);
}

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = i;
}

// RUN: %{validate} --write-launch all.toml && FileCheck %s < all.toml
// CHECK: version = 1
// CHECK: kernel = "blur"
// CHECK: shared-bytes = 32768
// CHECK: taps = "[6]"
// CHECK: "view.width" = 1020
// CHECK: gain = "{{[0-9.]+}}"
// CHECK: "view.data" = "[65536]"
// CHECK: kernel = "fill"

// RUN: %{validate} --launch all.toml --bundle job
// RUN: FileCheck %s --check-prefix=STATED --implicit-check-not=alternatives < job/bundle.json
// STATED: "symbol": "taps"
// STATED: "symbol": "counter"
// RUN: %{validate} --bundle job && grep -q '"alternatives"' job/bundle.json

// What is given bounds the rest.
// RUN: %{validate} --kernel fill --arg 'out=[5000]' --write-launch part.toml
// RUN: grep -x 'n = "5000"' part.toml && grep -x 'grid = 20' part.toml
// RUN: %exits 2 %{validate} --arg absent=1 --bundle job 2>&1 | grep "parameter 'absent'"

// A launch file that is cut short or inconsistent is refused.
// DEFINE: %{refuse} = %exits 1 %{validate} --launch bad.toml --bundle job 2>&1
// RUN: head -c -2 all.toml > bad.toml && %{refuse} | grep 'while parsing string'
// RUN: head -n -1 all.toml > bad.toml && %{refuse} | grep 'missing --arg out'
// RUN: sed '/taps/q' all.toml > bad.toml && %{refuse} | grep "'runs' is not"
// RUN: sed 's/version = 1/version = 2/' all.toml > bad.toml && %{refuse} | grep newer
// RUN: sed 's/^grid/gird/' all.toml > bad.toml && %{refuse} | grep "no key 'gird'"
// RUN: sed 's/"fill"/"full"/' all.toml > bad.toml && %{refuse} | grep "no kernel 'full'"
