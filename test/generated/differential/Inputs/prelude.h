// What every generated kernel may use. It is compiled for the GPU and, with
// host.h, for the host.
#pragma once

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef float f32;
typedef double f64;

// As in launch.py.
constexpr u32 Blocks = 2, Threads = 64, InputWords = 1024, Slots = 48;
constexpr u32 Warp = 0xffffffff;

struct Parameter {
  u8 a;
  i16 b;
  u32 c[3];
  i64 d;
};

union Word {
  u64 q;
  f64 d;
  u32 w[2];
  f32 f[2];
  i16 h[4];
  u8 b[8];
};

#define SCALARS u64 zero, i8 p0, u16 p1, i32 p2, Parameter ps
#define BEGIN                                                                  \
  const u32 t = blockIdx.x * blockDim.x + threadIdx.x;                         \
  Word *const mine = (Word *)out + t * Slots;                                  \
  u64 *const counters = out + Blocks * Threads * Slots

#ifdef __CUDACC__
extern __shared__ u64 dynamicShared[];
// C++ gives these no meaning for some operands. host.h has the hardware's.
#define SHIFT_LEFT(X, Count) ((X) << (Count))
#define SHIFT_RIGHT(X, Count) ((X) >> (Count))
#define CONVERT(T, X) ((T)(X))
#define PRODUCT_BITS(X, Y) __float_as_uint((X) * (Y))
#if __CUDA_ARCH__ < 800 && defined(__CUDA_ARCH__)
#error "The generated kernels need sm_80 or later"
#endif
#else
#include "host.h"
#endif

template <class T> __device__ T input(const u64 *In, u32 Index) {
  return ((const T *)In)[Index % (InputWords * 8 / sizeof(T))];
}

// Which NaN an operation gives is not specified, so all count as one.
__device__ inline u32 bitsOf(f32 X) {
  return X != X ? 0x7fffffff : __float_as_uint(X);
}
__device__ inline u64 bitsOf(f64 X) {
  return X != X ? 0x7fffffffffffffff : __double_as_longlong(X);
}
template <class F> __device__ F withoutNan(F X) { return X != X ? F(1.5) : X; }

template <class T> struct Limits {
  static constexpr bool Signed = T(-1) < 0;
  static constexpr T Max = T(~0ull >> (64 - 8 * sizeof(T) + Signed));
  static constexpr T Min = Signed ? T(~Max) : 0;
};

template <class T, class F> __device__ T convertIfFits(F X) {
  return X >= F(Limits<T>::Min) && X < F(Limits<T>::Max) ? T(X) : T(1);
}

template <class T, class Wide> __device__ T clampTo(Wide X) {
  constexpr Wide Min = Limits<T>::Min, Max = Limits<T>::Max;
  return T(X < Min ? Min : X > Max ? Max : X);
}

template <class T> __device__ T addSaturating(T X, T Y) {
  constexpr T Min = Limits<T>::Min, Max = Limits<T>::Max;
  T Sum = T(u64(X) + u64(Y));
  if ((Sum < X) == (Y < 0))
    return Sum;
  return Y < 0 ? Min : Max;
}

template <class U> __device__ U rotate(U X, u32 Count) {
  constexpr u32 Mask = 8 * sizeof(U) - 1;
  return X << (Count & Mask) | X >> (-Count & Mask);
}

__device__ inline u128 join(u64 High, u64 Low) {
  return u128(High) << 64 | Low;
}
__device__ inline u64 halves(u128 X) { return u64(X >> 64) * 3 + u64(X); }

__device__ inline u64 loadIf(const u64 &X, bool Valid) { return Valid ? X : 0; }

template <class U> __device__ void atomicAddByCas(U *Address, U X) {
  U Guess = 0, Found;
  while ((Found = atomicCAS(Address, Guess, U(Guess + X))) != Guess)
    Guess = Found;
}
