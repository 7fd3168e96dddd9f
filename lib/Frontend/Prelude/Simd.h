// The intrinsics on two 16-bit or four 8-bit lanes. GPUs have few of PTX's
// video instructions, and ptxas emulates the others lane by lane. So most are
// written as arithmetic on the whole word, which keeps carries from crossing
// lanes.

#pragma clang system_header

#define __cuda2ir_binary(Name, Result)                                         \
  __cuda2ir_inline unsigned Name(unsigned __a, unsigned __b) { return Result; }
#define __cuda2ir_unary(Name, Result)                                          \
  __cuda2ir_inline unsigned Name(unsigned __a) { return Result; }
#define __cuda2ir_native(Name, Instruction)                                    \
  __cuda2ir_inline unsigned Name(unsigned __a, unsigned __b) {                 \
    unsigned __r;                                                              \
    asm(Instruction : "=r"(__r) : "r"(__a), "r"(__b), "r"(0));                 \
    return __r;                                                                \
  }

__cuda2ir_inline unsigned __cuda2ir_choose(unsigned __mask, unsigned __a,
                                           unsigned __b) {
  return (__a & __mask) | (__b & ~__mask);
}

// A test leaves its answer in each lane's top bit. `set` moves that to the
// bottom, and `cmp` spreads it over the lane.
#define __cuda2ir_compare(Name, N, Top, Test)                                  \
  __cuda2ir_binary(__vset##Name##N, ((Test) & Top) >> (32 / N - 1));           \
  __cuda2ir_binary(__vcmp##Name##N, __cuda2ir_spread##N(Test))
#define __cuda2ir_orders(Sign, N, Top)                                         \
  __cuda2ir_compare(ge##Sign, N, Top, __cuda2ir_ge##Sign##N(__a, __b));        \
  __cuda2ir_compare(le##Sign, N, Top, __cuda2ir_ge##Sign##N(__b, __a));        \
  __cuda2ir_compare(lt##Sign, N, Top, ~__cuda2ir_ge##Sign##N(__a, __b));       \
  __cuda2ir_compare(gt##Sign, N, Top, ~__cuda2ir_ge##Sign##N(__b, __a))

// Top has each lane's top bit set. Signs makes `prmt` copy it over the lane.
#define __cuda2ir_tests(N, Top, Signs)                                         \
  __cuda2ir_unary(__cuda2ir_spread##N, __nvvm_prmt(__a, 0, Signs));            \
  __cuda2ir_binary(__cuda2ir_low_ge##N, (__a | Top) - (__b & ~Top));           \
  __cuda2ir_binary(                                                            \
      __cuda2ir_geu##N,                                                        \
      __cuda2ir_choose(__a ^ __b, __a, __cuda2ir_low_ge##N(__a, __b)));        \
  __cuda2ir_binary(                                                            \
      __cuda2ir_ges##N,                                                        \
      __cuda2ir_choose(__a ^ __b, __b, __cuda2ir_low_ge##N(__a, __b)));        \
  __cuda2ir_unary(__cuda2ir_nonzero##N, ((__a & ~Top) + ~Top) | __a);          \
  __cuda2ir_compare(ne, N, Top, __cuda2ir_nonzero##N(__a ^ __b));              \
  __cuda2ir_compare(eq, N, Top, ~__cuda2ir_nonzero##N(__a ^ __b));             \
  __cuda2ir_orders(s, N, Top);                                                 \
  __cuda2ir_orders(u, N, Top)

#define __cuda2ir_emulated(N, Top)                                             \
  __cuda2ir_binary(__vadd##N,                                                  \
                   ((__a & ~Top) + (__b & ~Top)) ^ ((__a ^ __b) & Top));       \
  __cuda2ir_binary(__vsub##N,                                                  \
                   __cuda2ir_low_ge##N(__a, __b) ^ (~(__a ^ __b) & Top));      \
  __cuda2ir_binary(__vmaxs##N,                                                 \
                   __cuda2ir_choose(__vcmpges##N(__a, __b), __a, __b));        \
  __cuda2ir_binary(__vmaxu##N,                                                 \
                   __cuda2ir_choose(__vcmpgeu##N(__a, __b), __a, __b));        \
  __cuda2ir_binary(__vmins##N,                                                 \
                   __cuda2ir_choose(__vcmpges##N(__a, __b), __b, __a));        \
  __cuda2ir_binary(__vminu##N,                                                 \
                   __cuda2ir_choose(__vcmpgeu##N(__a, __b), __b, __a))

// Flipping the top bits turns the signed order into the unsigned one.
#define __cuda2ir_arithmetic(N, Top, Bottom)                                   \
  __cuda2ir_inline unsigned __cuda2ir_saturate##N(unsigned __a, unsigned __r,  \
                                                  unsigned __may_overflow) {   \
    return __cuda2ir_choose(__cuda2ir_spread##N(__may_overflow & (__a ^ __r)), \
                            __cuda2ir_spread##N(__a) ^ ~Top, __r);             \
  }                                                                            \
  __cuda2ir_binary(__vaddss##N, __cuda2ir_saturate##N(                         \
                                    __a, __vadd##N(__a, __b), ~(__a ^ __b)));  \
  __cuda2ir_binary(__vsubss##N, __cuda2ir_saturate##N(                         \
                                    __a, __vsub##N(__a, __b), __a ^ __b));     \
  __cuda2ir_binary(__vaddus##N, __a + __vminu##N(~__a, __b));                  \
  __cuda2ir_binary(__vsubus##N, __vmaxu##N(__a, __b) - __b);                   \
  __cuda2ir_unary(__vneg##N, __vsub##N(0, __a));                               \
  __cuda2ir_unary(__vnegss##N, __vsubss##N(0, __a));                           \
  __cuda2ir_binary(__vabsdiffs##N, __vabsdiffu##N(__a ^ Top, __b ^ Top));      \
  __cuda2ir_binary(__vsads##N, __vsadu##N(__a ^ Top, __b ^ Top));              \
  __cuda2ir_unary(__vabs##N, (__a ^ __cuda2ir_spread##N(__a)) +                \
                                 (__cuda2ir_spread##N(__a) & Bottom));         \
  __cuda2ir_unary(__vabsss##N,                                                 \
                  __vabs##N(__a) - ((__vabs##N(__a) & Top) >> (32 / N - 1)));  \
  __cuda2ir_binary(__vhaddu##N, (__a & __b) + (((__a ^ __b) & ~Bottom) >> 1)); \
  __cuda2ir_binary(__vavgu##N, (__a | __b) - (((__a ^ __b) & ~Bottom) >> 1));  \
  __cuda2ir_inline unsigned __vavgs##N(unsigned __a, unsigned __b) {           \
    /* Halves are rounded away from zero. */                                   \
    unsigned __down = __vhaddu##N(__a ^ Top, __b ^ Top) ^ Top;                 \
    return __down + ((__a ^ __b) & Bottom & ~__cuda2ir_spread##N(__down));     \
  }

extern "C" {
__cuda2ir_tests(4, 0x80808080u, 0xba98);
__cuda2ir_emulated(4, 0x80808080u);
__cuda2ir_native(__vabsdiffu4, "vabsdiff4.u32.u32.u32 %0, %1, %2, %3;");
__cuda2ir_native(__vsadu4, "vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;");
__cuda2ir_arithmetic(4, 0x80808080u, 0x01010101u);

__cuda2ir_tests(2, 0x80008000u, 0xbb99);
#if __CUDA_ARCH__ >= 900
__cuda2ir_native(__vadd2, "add.s16x2 %0, %1, %2;");
// ptxas makes this one instruction, if the add is the signed one.
__cuda2ir_inline unsigned __vsub2(unsigned __a, unsigned __b) {
  typedef unsigned short __halves __attribute__((__vector_size__(4)));
  return __vadd2(
      __a, __builtin_bit_cast(unsigned, -__builtin_bit_cast(__halves, __b)));
}
__cuda2ir_native(__vmaxs2, "max.s16x2 %0, %1, %2;");
__cuda2ir_native(__vmaxu2, "max.u16x2 %0, %1, %2;");
__cuda2ir_native(__vmins2, "min.s16x2 %0, %1, %2;");
__cuda2ir_native(__vminu2, "min.u16x2 %0, %1, %2;");
#else
__cuda2ir_emulated(2, 0x80008000u);
#endif
__cuda2ir_binary(__vabsdiffu2, __vmaxu2(__a, __b) - __vminu2(__a, __b));
__cuda2ir_binary(__vsadu2, (__vabsdiffu2(__a, __b) & 0xffff) +
                               (__vabsdiffu2(__a, __b) >> 16));
__cuda2ir_arithmetic(2, 0x80008000u, 0x00010001u);
}
