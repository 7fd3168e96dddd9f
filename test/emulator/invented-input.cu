// Findings that only invented input causes are left out, and their true twins stay.
// DEFINE: %{cpu} = cuda2ir validate --device=cpu -arch=sm_90 %s --kernel

// RUN: %{cpu} 'tile<32>' -Werror
// RUN: %{cpu} 'tile<33>' | FileCheck %s --check-prefix=UNSET
// UNSET: warning: {{.*}} [uninitialized-read]
template <int Read> __global__ void tile(float *out, const float *in) {
  __shared__ float values[33][33];
  values[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = values[Read - 1][threadIdx.x];
}
template __global__ void tile<32>(float *, const float *);
template __global__ void tile<33>(float *, const float *);

// RUN: %{cpu} 'place<false>' --block 32 -Werror
// RUN: %{cpu} 'place<true>' --block 32 | FileCheck %s --check-prefix=RACE
// RACE: warning: {{.*}} [data-race]
template <bool Collides> __global__ void place(int *out, const unsigned *slot) {
  __shared__ int sorted[32];
  sorted[threadIdx.x] = 0;
  __syncthreads();
  sorted[slot[threadIdx.x] % (Collides ? 16 : 32)] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = sorted[threadIdx.x];
}
template __global__ void place<false>(int *, const unsigned *);
template __global__ void place<true>(int *, const unsigned *);

// RUN: %exits 3 %{cpu} rows -Werror | FileCheck %s --check-prefix=UNSUITED
// UNSUITED: the invented input does not seem to suit the kernel
__global__ void rows(float *out, const float *in, int w, int r) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) * w;
  float sum = in[row + w - r - 1];
  out[row] = sum;
}
// RUN: %exits 3 %{cpu} before | FileCheck %s --check-prefix=BEFORE
// BEFORE: warning: {{.*}} at offset -4 of 'in'
__global__ void before(float *out, const float *in) {
  int i = threadIdx.x;
  out[i] = in[i] - in[i - 1];
}

// The callers of a kernel on packed data pass whole groups.
// RUN: %{cpu} unpack -Werror | FileCheck %s --check-prefix=MATCH
// MATCH: match
struct Group {
  short scale;
  signed char values[32];
};
__global__ void unpack(const void *in, float *out, int n) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n)
    return;
  const Group &group = static_cast<const Group *>(in)[i / 32];
  out[i] = group.scale * group.values[i % 32];
  out[i + 1] = group.scale * group.values[i % 32 + 1];
}
void launchUnpack(const void *in, float *out, int n) { unpack<<<(n + 511) / 512, 256>>>(in, out, n); }

// A buffer whose length follows from the grid says nothing about that grid.
// RUN: %{cpu} flip | FileCheck %s --check-prefix=MATCH --implicit-check-not=unwritten-output
__global__ void flip(float *out, unsigned width) {
  out[(blockIdx.y * 8 + threadIdx.y) * width + blockIdx.x * 8 + threadIdx.x] = 1;
}
void launchFlip(float *out, unsigned width, unsigned height) {
  flip<<<dim3((width + 7) / 8, (height + 7) / 8), dim3(8, 8)>>>(out, width);
}

// RUN: %exits 3 %{cpu} gatherBefore -Werror | FileCheck %s --check-prefix=UNSUITED
__global__ void gatherBefore(float *out, const float *in, const int *end) {
  out[threadIdx.x] = in[end[threadIdx.x] % 2 - 2];
}

// The border of an array is not output.
// RUN: %{cpu} inner --grid 2,8 --block 32 --arg 'out=[594]' -Werror
__global__ void inner(float *out) { out[(blockIdx.y + 1) * 66 + blockIdx.x * 32 + threadIdx.x + 1] = 1; }
