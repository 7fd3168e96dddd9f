// What code uses, and does without, when it takes the compiler for GCC.
// RUN: cuda2ir %s | FileCheck %s
// RUN: cuda2ir %s --no-cache | FileCheck %s

#include <stddef.h>
#if defined(__has_warning) || defined(__has_feature) != (__GNUC__ >= 14)
#error these are Clang's
#endif
#define __need_size_t
#include <stddef.h>
#ifdef __x86_64__
#include <x86gprintrin.h>
#endif
#if defined(__has_extension) != (__GNUC__ >= 14)
#error a header of Clang's has left this behind
#endif

constexpr int operator""_f32(long double) { return 7; }
static_assert(sizeof(1.5f32) == 4 && sizeof(1e3F64) == 8 && 0x1p1f32x == 2);
static_assert(0x1ef32 == 126770 && 1.0_f32 == 7);

// CHECK: store float 1.5
__global__ void k(float *out) { *out = 1.5f32; }
