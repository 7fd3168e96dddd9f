// For kernels that assert what a GPU computes.

#include <cassert>

// Keeps the optimiser from working out the result itself.
template <class T> __device__ T opaque(T value) {
  volatile T kept = value;
  return kept;
}

__device__ inline float real(unsigned bits) {
  return __uint_as_float(opaque(bits));
}
__device__ inline unsigned bits(float x) { return __float_as_uint(x); }

// One instruction on 32-bit registers.
#define PTX(Text, ...)                                                         \
  [](unsigned a, unsigned b = 0, unsigned c = 0, unsigned d = 0) {             \
    unsigned r;                                                                \
    asm(Text : "=r"(r) : "r"(a), "r"(b), "r"(c), "r"(d));                      \
    return r;                                                                  \
  }(__VA_ARGS__)
