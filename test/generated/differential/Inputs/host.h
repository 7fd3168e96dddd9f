// CUDA's meaning on the host, for as much of it as the generated kernels use.
// Blocks run one after another. A block's threads are coroutines, each of which
// runs until it waits for others.
#pragma once

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define __noinline__

static struct {
  u32 x;
} threadIdx, blockIdx, blockDim = {Threads};
static u64 dynamicShared[Threads];

namespace host {

typedef void Kernel(const u64 *, u64 *, SCALARS);
static Kernel *Running;
static void **Arguments;
static ucontext_t Scheduler, Contexts[Threads];
static bool Finished[Threads];

template <class To, class From> To bitCast(From X) {
  To Result = 0;
  memcpy(&Result, &X, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return Result;
}

template <class T> T argument(int Index) { return *(T *)Arguments[Index]; }

static void runThread() {
  Running(argument<u64 *>(0), argument<u64 *>(1), argument<u64>(2),
          argument<i8>(3), argument<u16>(4), argument<i32>(5),
          argument<Parameter>(6));
  Finished[threadIdx.x] = true;
}

// The threads that each thread is waiting for, one bit each, and what it
// brings to them.
static u64 Awaited[Threads], Brought[Threads], Received[Threads][Threads];

// Waits for a group of threads, and returns the values of the whole block.
static const u64 *meet(u64 Group, u64 Value) {
  u32 Self = threadIdx.x;
  Awaited[Self] = Group;
  Brought[Self] = Value;
  bool Last = true;
  for (u32 I = 0; I < Threads; ++I)
    Last &= !(Group >> I & 1) || Awaited[I] == Group;
  for (u32 I = 0; Last && I < Threads; ++I)
    if (Group >> I & 1) {
      memcpy(Received[I], Brought, sizeof Brought);
      Awaited[I] = 0;
    }
  if (!Last)
    swapcontext(&Contexts[Self], &Scheduler);
  return Received[Self];
}

static u32 lane() { return threadIdx.x % 32; }

static const u64 *meetWarp(u32 Mask, u64 Value) {
  u32 First = threadIdx.x - lane();
  return meet(u64(Mask) << First, Value) + First;
}

template <class T> T shuffle(u32 Mask, T X, u32 Source) {
  return bitCast<T>(meetWarp(Mask, bitCast<u64>(X))[Source]);
}

// Folds Combine(result, value, lane) over the lanes of Mask.
template <class T, class Function>
T fold(u32 Mask, u64 X, T Result, Function Combine) {
  const u64 *Values = meetWarp(Mask, X);
  for (u32 I = 0; I < 32; ++I)
    if (Mask >> I & 1)
      Result = Combine(Result, Values[I], I);
  return Result;
}

// A conversion saturates. NaN gives zero, or the top bit alone if either type
// has 64 bits. Types of under 32 bits are cut from the 32-bit result.
template <class T, class F> T convert(F X) {
  constexpr bool Signed = T(-1) < 0;
  constexpr int Bits = sizeof(T) == 8 ? 64 : 32;
  constexpr u64 Top = 1ull << (Bits - 1);
  if (X != X)
    return T(Bits == 64 || sizeof(F) == 8 ? Top : 0);
  if (X >= F(Top) * (Signed ? 1 : 2))
    return T(Signed ? Top - 1 : ~0ull);
  if (X <= (Signed ? -F(Top) : 0))
    return T(Signed ? Top : 0);
  return Signed ? T(i64(X)) : T(u64(X));
}

// A shift takes the low 32 bits of its count as unsigned, and stops at the
// width.
template <class T> T shiftLeft(T X, u32 Count) {
  return Count < 8 * sizeof(T) ? X << Count : 0;
}
template <class T> T shiftRight(T X, u32 Count) {
  return Count < 8 * sizeof(T) ? X >> Count : X < 0 ? -1 : 0;
}

} // namespace host

// Takes the arguments as cuLaunchKernel does.
extern "C" void launch(host::Kernel *Kernel, void **Values) {
  using namespace host;
  static char Stacks[Threads][1 << 16];
  Running = Kernel;
  Arguments = Values;
  for (blockIdx.x = 0; blockIdx.x < Blocks; ++blockIdx.x) {
    for (u32 I = 0; I < Threads; ++I) {
      getcontext(&Contexts[I]);
      Contexts[I].uc_stack.ss_sp = Stacks[I];
      Contexts[I].uc_stack.ss_size = sizeof Stacks[I];
      Contexts[I].uc_link = &Scheduler;
      makecontext(&Contexts[I], runThread, 0);
      Finished[I] = false;
    }
    for (bool Progress = true; Progress;) {
      Progress = false;
      for (threadIdx.x = 0; threadIdx.x < Threads; ++threadIdx.x)
        if (!Finished[threadIdx.x] && !Awaited[threadIdx.x]) {
          swapcontext(&Scheduler, &Contexts[threadIdx.x]);
          Progress = true;
        }
    }
    for (bool Done : Finished)
      if (!Done)
        abort();
  }
}

#define SHIFT_LEFT host::shiftLeft
#define SHIFT_RIGHT host::shiftRight
#define CONVERT(T, X) host::convert<T>(X)
#define PRODUCT_BITS(X, Y) bitsOf((X) * (Y))

// Barriers and warp operations.

inline int __syncthreads_count(int X) {
  const u64 *Values = host::meet(~0ull, X != 0);
  int Count = 0;
  for (u32 I = 0; I < Threads; ++I)
    Count += Values[I];
  return Count;
}
inline int __syncthreads_or(int X) { return __syncthreads_count(X) != 0; }
inline void __syncthreads() { __syncthreads_count(0); }
inline void __syncwarp() { host::meetWarp(Warp, 0); }

template <class T> T __shfl_sync(u32 Mask, T X, u32 Source, u32 Width = 32) {
  return host::shuffle(Mask, X, host::lane() / Width * Width + Source % Width);
}
template <class T> T __shfl_up_sync(u32 Mask, T X, u32 Delta, u32 Width) {
  u32 Lane = host::lane();
  return host::shuffle(Mask, X, Lane % Width < Delta ? Lane : Lane - Delta);
}
template <class T> T __shfl_down_sync(u32 Mask, T X, u32 Delta) {
  u32 Lane = host::lane();
  return host::shuffle(Mask, X, Lane + Delta < 32 ? Lane + Delta : Lane);
}
template <class T> T __shfl_xor_sync(u32 Mask, T X, u32 Bits) {
  return host::shuffle(Mask, X, host::lane() ^ Bits);
}
inline u32 __match_any_sync(u32 Mask, u64 X) {
  return host::fold(Mask, X, 0u, [X](u32 Result, u64 Value, u32 Lane) {
    return Result | u32(Value == X) << Lane;
  });
}
inline u32 __ballot_sync(u32 Mask, int X) {
  u32 Same = __match_any_sync(Mask, X != 0);
  return X ? Same : Mask & ~Same;
}
inline int __any_sync(u32 Mask, int X) { return __ballot_sync(Mask, X) != 0; }
inline int __all_sync(u32 Mask, int X) { return !__any_sync(Mask, !X); }
inline u32 __reduce_add_sync(u32 Mask, u32 X) {
  return host::fold(Mask, X, 0u, [](u32 A, u32 B, u32) { return A + B; });
}
inline i32 __reduce_min_sync(u32 Mask, i32 X) {
  return host::fold(Mask, X, X,
                    [](i32 A, i32 B, u32) { return A < B ? A : B; });
}

// Atomics. No other thread runs meanwhile.

#define ATOMIC(Name, New)                                                      \
  template <class T> T atomic##Name(T *Address, T X) {                         \
    T Old = *Address;                                                          \
    *Address = T(New);                                                         \
    return Old;                                                                \
  }
ATOMIC(Add, u64(Old) + u64(X))
ATOMIC(Sub, u64(Old) - u64(X))
ATOMIC(Exch, X)
ATOMIC(Min, Old < X ? Old : X)
ATOMIC(Max, Old > X ? Old : X)
ATOMIC(And, (Old & X))
ATOMIC(Or, Old | X)
ATOMIC(Xor, Old ^ X)
ATOMIC(Inc, Old >= X ? 0 : Old + 1)
ATOMIC(Dec, Old == 0 || Old > X ? X : Old - 1)
inline f32 atomicAdd(f32 *Address, f32 X) {
  return atomicExch(Address, *Address + X);
}
template <class T> T atomicCAS(T *Address, T Expected, T X) {
  return atomicExch(Address, *Address == Expected ? X : *Address);
}

// Integer functions.

template <class T> T min(T X, T Y) { return X < Y ? X : Y; }
template <class T> T max(T X, T Y) { return X > Y ? X : Y; }
inline int __popcll(u64 X) { return __builtin_popcountll(X); }
inline int __popc(u32 X) { return __popcll(X); }
inline int __clzll(u64 X) { return X ? __builtin_clzll(X) : 64; }
inline int __clz(u32 X) { return __clzll(X) - 32; }
inline int __ffsll(u64 X) { return __builtin_ffsll(X); }
inline int __ffs(u32 X) { return __ffsll(X); }
inline u64 __brevll(u64 X) {
  u64 Result = 0;
  for (int I = 0; I < 64; ++I)
    Result = Result << 1 | (X >> I & 1);
  return Result;
}
inline u32 __brev(u32 X) { return __brevll(X) >> 32; }
inline u32 __umulhi(u32 X, u32 Y) { return u64(X) * Y >> 32; }
inline i32 __mulhi(i32 X, i32 Y) { return i64(X) * Y >> 32; }
inline u64 __umul64hi(u64 X, u64 Y) { return u128(X) * Y >> 64; }
inline i64 __mul64hi(i64 X, i64 Y) { return i128(X) * Y >> 64; }
inline u32 __umul24(u32 X, u32 Y) { return (X & 0xffffff) * (Y & 0xffffff); }
inline i32 __mul24(u32 X, u32 Y) {
  return u32(i32(X << 8) >> 8) * u32(i32(Y << 8) >> 8);
}
inline u32 __funnelshift_lc(u32 Low, u32 High, u32 Count) {
  return (u64(High) << 32 | Low) << min(Count, 32u) >> 32;
}
inline u32 __funnelshift_rc(u32 Low, u32 High, u32 Count) {
  return (u64(High) << 32 | Low) >> min(Count, 32u);
}
inline u32 __funnelshift_l(u32 Low, u32 High, u32 Count) {
  return __funnelshift_lc(Low, High, Count % 32);
}
inline u32 __funnelshift_r(u32 Low, u32 High, u32 Count) {
  return __funnelshift_rc(Low, High, Count % 32);
}
inline u32 __byte_perm(u32 Low, u32 High, u32 Selector) {
  u32 Result = 0;
  for (int I = 0; I < 4; ++I)
    Result |= u32(u8((u64(High) << 32 | Low) >> 8 * (Selector >> 4 * I & 7)))
              << 8 * I;
  return Result;
}

// Floating-point functions. They are declared here because <math.h> takes
// longer to compile than a kernel does, and has names that clash with CUDA's.

#define UNARY(Name)                                                            \
  static f32 Name(f32 X) { return __builtin_##Name##f(X); }                    \
  static f64 Name(f64 X) { return __builtin_##Name(X); }
namespace math {
UNARY(fabs)
UNARY(floor)
UNARY(ceil)
UNARY(trunc)
UNARY(rint)
static f32 sqrtf(f32 X) { return __builtin_sqrtf(X); }
static f32 fma(f32 X, f32 Y, f32 Z) { return __builtin_fmaf(X, Y, Z); }
static f64 fma(f64 X, f64 Y, f64 Z) { return __builtin_fma(X, Y, Z); }
template <class F> F copysign(F X, F Y) { return __builtin_copysign(X, Y); }
template <class F> F fmin(F X, F Y) { return X < Y || Y != Y ? X : Y; }
template <class F> F fmax(F X, F Y) { return X > Y || Y != Y ? X : Y; }
} // namespace math
using namespace math;

inline f32 __fmul_rn(f32 X, f32 Y) { return X * Y; }
inline f64 __dmul_rn(f64 X, f64 Y) { return X * Y; }
inline u32 __float_as_uint(f32 X) { return host::bitCast<u32>(X); }
inline f32 __uint_as_float(u32 X) { return host::bitCast<f32>(X); }
inline i64 __double_as_longlong(f64 X) { return host::bitCast<i64>(X); }
inline f64 __longlong_as_double(i64 X) { return host::bitCast<f64>(X); }
inline i32 __float2int_rn(f32 X) { return CONVERT(i32, rint(X)); }
inline u32 __float2uint_rz(f32 X) { return CONVERT(u32, X); }
inline i64 __float2ll_rd(f32 X) { return CONVERT(i64, floor(X)); }
inline u64 __float2ull_ru(f32 X) { return CONVERT(u64, ceil(X)); }
inline i32 __double2int_rz(f64 X) { return CONVERT(i32, X); }
inline u32 __double2uint_rn(f64 X) { return CONVERT(u32, rint(X)); }
inline i64 __double2ll_ru(f64 X) { return CONVERT(i64, ceil(X)); }
inline u64 __double2ull_rd(f64 X) { return CONVERT(u64, floor(X)); }
