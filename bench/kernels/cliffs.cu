// Kernels of the kinds at which a plain LLVM pipeline falls far behind nvcc.
// Build it with nvcc, and time ours beside nvcc's:
//
//   nvcc -arch=native cliffs.cu -o cliffs
//   cuda2ir validate cliffs.cu --program ./cliffs

#include <cstdio>
#include <cuda_fp16.h>

constexpr int Threads = 1 << 22, Block = 256, Words = 1 << 25;

static __device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct Record { int v[64]; };
struct alignas(16) Tile { float v[64]; };
struct Page { double v[512]; };
struct alignas(16) Particle { int id; float mass; short kind, age; char tag[4]; };
struct Planes { float *p[24]; int pitch[48]; };

__global__ void copyRecord(Record *out, const Record *in) { out[thread()] = in[thread()]; }
__global__ void copyPage(Page *out, const Page *in) { out[thread()] = in[thread()]; }
__global__ void clearRecord(Record *out) { out[thread()] = {}; }

__global__ void editTile(Tile *out, const Tile *in) {
  Tile tile = in[thread()];
  tile.v[5] += 1;
  out[thread()] = tile;
}

__global__ void copyBytes(char *out, const char *in, int n) {
  memcpy(out + thread() * n, in + thread() * n, n);
}

__global__ void fillBytes(char *out, int n) { memset(out + thread() * n, thread(), n); }

__global__ void editFloat4(float4 *out, const float4 *in) {
  float4 v = in[thread()];
  v.x += 1;
  out[thread()] = v;
}

__global__ void chooseFloat4(float4 *out, const float4 *in) {
  float4 a = in[thread()], b = in[thread() + Threads];
  out[thread()] = a.x > b.x ? a : b;
}

__global__ void editParticle(Particle *out, const Particle *in) {
  Particle p = in[thread()];
  p.mass += 1;
  ++p.age;
  out[thread()] = p;
}

__global__ void indexFloat4(float *out, const float4 *in, int k) {
  float4 v = in[thread()];
  out[thread()] = (&v.x)[(thread() + k) % 4];
}

static __device__ float fetch(Planes planes, int z, int i) { return planes.p[z][i * planes.pitch[z]]; }

__global__ void passParameter(float *out, Planes planes) {
  out[thread()] = fetch(planes, blockIdx.x % 24, thread());
}

__global__ void writeParameter(float *out, Planes planes) {
  planes.pitch[threadIdx.x % 48] = 2;
  out[thread()] = fetch(planes, blockIdx.x % 24, thread());
}

__global__ void loadedPointer(float *const *rows) { rows[blockIdx.x % 24][thread()] += 1; }

static __device__ void blur(float *__restrict__ out, const float *__restrict__ in) {
  for (int i = 0; i < 4; ++i)
    out[thread() + i * Threads] = in[thread() + i * Threads] + in[thread() + i * Threads + 1];
}

__global__ void restrictHelper(float *out, const float *in) { blur(out, in); }

__global__ void blockHistogram(unsigned *out, const unsigned *in) {
  __shared__ unsigned bins[Block];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < 8; ++i)
    atomicAdd_block(bins + (in[thread() + i * Threads] >> 8) % Block, 1);
  __syncthreads();
  out[thread()] = bins[threadIdx.x];
}

__global__ void relaxedAtomics(int *out, const int *in) {
  atomicCAS(out + thread(), out[thread()], in[thread()]);
  atomicExch(out + Threads + thread(), 1);
}

__global__ void halfAtomics(__half *out) { atomicAdd(out + thread() / 2, __float2half(1)); }

#define SIMD(Name, N)                                                          \
  __global__ void Name(unsigned *out, const unsigned *in) {                    \
    unsigned a = in[thread()] * 2654435761u, b = thread() * 2246822519u;       \
    for (int i = 0; i < 4; ++i) {                                              \
      a += __vaddss##N(a, b) ^ __vsubus##N(a, b) ^ __vavgs##N(a, b);           \
      b += __vcmpgts##N(a, b) ^ __vabsdiffs##N(a, b) ^ __vminu##N(a, b);       \
      a += __vsetne##N(a, b) ^ __vabsss##N(b) ^ __vsads##N(a, b);              \
      b += __vaddus##N(a, b) ^ __vsubss##N(a, b) ^ __vnegss##N(a);             \
    }                                                                          \
    out[thread()] = a ^ b;                                                     \
  }
SIMD(simdHalves, 2)
SIMD(simdBytes, 4)

int main() {
  float *host = new float[Words], *in, *out, **rows;
  for (unsigned i = 0; i < Words; ++i)
    host[i] = (i * 2654435761u >> 8) / 1024.f;
  cudaMalloc(&in, Words * sizeof(float));
  cudaMalloc(&out, Words * sizeof(float));
  cudaMalloc(&rows, sizeof(Planes::p));
  cudaMemcpy(in, host, Words * sizeof(float), cudaMemcpyHostToDevice);
  delete[] host;
  Planes planes;
  for (int z = 0; z < 48; ++z) {
    planes.p[z / 2] = in + z / 2 * Block * 24;
    planes.pitch[z] = 1;
  }
  cudaMemcpy(rows, planes.p, sizeof(Planes::p), cudaMemcpyHostToDevice);

  // A launch that changes nothing is no evidence, so each starts from ones.
#define RUN(Kernel, Count, ...)                                                \
  cudaMemset(out, 1, Words * sizeof(float));                                   \
  Kernel<<<(Count) / Block, Block>>>(__VA_ARGS__)
  RUN(copyRecord, Words / 64, (Record *)out, (Record *)in);
  RUN(copyPage, Words / 1024, (Page *)out, (Page *)in);
  RUN(clearRecord, Words / 64, (Record *)out);
  RUN(editTile, Words / 64, (Tile *)out, (Tile *)in);
  RUN(copyBytes, Words / 32, (char *)out, (char *)in, 100);
  RUN(fillBytes, Words / 32, (char *)out, 99);
  RUN(editFloat4, Threads, (float4 *)out, (float4 *)in);
  RUN(chooseFloat4, Threads, (float4 *)out, (float4 *)in);
  RUN(editParticle, Threads, (Particle *)out, (Particle *)in);
  RUN(indexFloat4, Threads, out, (float4 *)in, 1);
  RUN(passParameter, Threads, out, planes);
  RUN(writeParameter, Threads, out, planes);
  RUN(loadedPointer, Threads, rows);
  RUN(restrictHelper, Threads, out, in);
  RUN(blockHistogram, Threads, (unsigned *)out, (unsigned *)in);
  RUN(relaxedAtomics, Threads, (int *)out, (int *)in);
  RUN(halfAtomics, Threads, (__half *)out);
  RUN(simdHalves, Threads, (unsigned *)out, (unsigned *)in);
  RUN(simdBytes, Threads, (unsigned *)out, (unsigned *)in);
  cudaError_t status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
