// Each SIMD intrinsic agrees with its definition on one lane at a time.
// RUN: cuda2ir validate %s -arch=sm_75 --device=cpu --grid 16 --block 64 --arg 'words=[2048]:random(0,4294967295)'
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 16 --block 64 --arg 'words=[2048]:random(0,4294967295)'

#include <cassert>

template <class Lane, class F> __device__ unsigned lanewise(unsigned a, unsigned b, F f, bool sums = false) {
  constexpr int bits = 8 * sizeof(Lane);
  unsigned all = 0;
  for (int at = 0; at < 32; at += bits)
    all += (f((Lane)(a >> at), (Lane)(b >> at)) & ((1u << bits) - 1)) << (sums ? 0 : at);
  return all;
}

#define LANES(Lane, Result, ...) lanewise<Lane>(a, b, [](int x, int y) { return Result; }, ##__VA_ARGS__)
#define SAME(Name, Lane, ...) assert(Name(a, b) == LANES(Lane, __VA_ARGS__))
#define ORDER(Name, N, Lane, Test) SAME(__vset##Name##N, Lane, int(Test)); SAME(__vcmp##Name##N, Lane, -(Test))
#define BY_SIGN(Sign, N, Lane, Low, High)                                      \
  ORDER(ge##Sign, N, Lane, x >= y); ORDER(gt##Sign, N, Lane, x > y);           \
  ORDER(le##Sign, N, Lane, x <= y); ORDER(lt##Sign, N, Lane, x < y);           \
  SAME(__vmax##Sign##N, Lane, max(x, y)); SAME(__vmin##Sign##N, Lane, min(x, y)); \
  SAME(__vadd##Sign##s##N, Lane, max(Low, min(x + y, High)));                  \
  SAME(__vsub##Sign##s##N, Lane, max(Low, min(x - y, High)));                  \
  SAME(__vavg##Sign##N, Lane, (x + y + (x + y >= 0)) >> 1);                    \
  SAME(__vabsdiff##Sign##N, Lane, abs(x - y)); SAME(__vsad##Sign##N, Lane, abs(x - y), true)
#define ALL(N, S, U, Top)                                                      \
  BY_SIGN(s, N, S, -Top, Top - 1); BY_SIGN(u, N, U, 0, 2 * Top - 1);           \
  ORDER(eq, N, U, x == y); ORDER(ne, N, U, x != y);                            \
  SAME(__vadd##N, U, x + y); SAME(__vsub##N, U, x - y); SAME(__vhaddu##N, U, (x + y) / 2); \
  assert(__vabs##N(a) == LANES(S, abs(x))); assert(__vabsss##N(a) == LANES(S, min(abs(x), Top - 1))); \
  assert(__vneg##N(a) == LANES(S, -x)); assert(__vnegss##N(a) == LANES(S, min(-x, Top - 1)))

/// Half of the words are made of the bytes at which carries and signs change.
__device__ unsigned pick(unsigned word) { return threadIdx.x & 1 ? word : __byte_perm(0xff807f00, 0x01800000, word & 0x7777); }

__global__ void k(unsigned *words) {
  unsigned *mine = words + 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  unsigned a = pick(mine[0]), b = pick(mine[1]);
  ALL(2, short, unsigned short, 0x8000);
  ALL(4, signed char, unsigned char, 0x80);
  mine[0] = ~mine[0];
}
