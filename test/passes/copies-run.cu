// Copies of every length and alignment leave the same bytes as at -O0.
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 4 --block 160
// RUN: %{run} --kernel lengths --arg 'out=[327680]:random' --arg 'in=[1024]:random'
// RUN: %{run} --kernel structs --arg 'out=[327680]:random' --arg 'in=[1024]:random'

static __device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void lengths(unsigned char *out, const unsigned char *in) {
  const int gaps[] = {16, 4, 1, 32};
  unsigned n = threadIdx.x, gap = gaps[blockIdx.x];
  unsigned char *mine = out + thread() * 512;
  memcpy(mine, in + gap, n);
  memset(mine + 192 + gap, n, n);
  __builtin_memmove(mine + gap, mine, n);
  __builtin_memmove(mine + 128, mine + 128 + gap, n);
  __builtin_memmove(mine + 256 + gap, mine + 256, 203);
  __builtin_memmove(mine + 7, mine + gap, 23);
}

struct alignas(16) Mixed {
  char c;
  short s;
  float f;
  double d;
  int rest[40];
};

__global__ void structs(unsigned char *out, const unsigned char *in) {
  Mixed *mine = (Mixed *)(out + thread() * 512);
  Mixed m = ((const Mixed *)in)[threadIdx.x % 4];
  m.s += m.c;
  if (blockIdx.x & 1)
    m.rest[threadIdx.x % 40] = 5;
  mine[0] = m;
  mine[1] = {};
  uint4 a = ((const uint4 *)in)[threadIdx.x % 16], b = *(const uint4 *)in;
  ((unsigned *)&a)[threadIdx.x % 4] += 1;
  *(uint4 *)(mine + 2) = a.y > b.y ? a : b;
}
