// As in nvcc, memcpy and memset take any address, whatever its type.
// RUN: cuda2ir validate %s --device=cpu --grid 1 --block 1 --arg 'p=[1024]:random' --arg odd=1

#include <cstring>

struct Words { int v[64]; };
extern "C" __device__ void *memcpy(void *, const void *, size_t) noexcept;

__global__ void k(unsigned char *p, int odd) {
  int word;
  memcpy(&word, (const int *)(p + odd), sizeof word);
  std::memcpy((Words *)(p + 512 + odd), (Words *)(p + odd), sizeof(Words));
  memset((double *)(p + odd), word, 16);
}
