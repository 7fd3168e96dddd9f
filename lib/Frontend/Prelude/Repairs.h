// The helpers that the repairs in Dialect/ insert into the user's code.
//
// To change one operator without knowing where its operands begin and end, a
// repair doubles it around a tag:
//
//   a << b   ->   a << __wrapping() << b
//
// The first use only holds the left operand, and the second does the work. In
// a template, operands that needed no repair get their ordinary result.

#pragma clang system_header

#define __cuda2ir_helper                                                       \
  __host__ __device__ __inline__ __attribute__((__always_inline__, __nodebug__))

namespace __cuda2ir {

template <class _T> __cuda2ir_helper _T __address(_T __x) { return __x; }
template <class _T> __cuda2ir_helper __UINTPTR_TYPE__ __address(_T *__p) {
  return (__UINTPTR_TYPE__)__p;
}

#if __cplusplus >= 201103L
__cuda2ir_helper __UINTPTR_TYPE__ __address(decltype(nullptr)) { return 0; }

template <class _T> _T *__unqualified(const volatile _T &);
template <class _T> _T &__any();
template <class _T> struct __pointee;
template <class _T> struct __pointee<_T *> {
  typedef _T __type;
};
template <class _T>
using __bare =
    typename __pointee<decltype(__cuda2ir::__unqualified(__any<_T>()))>::__type;

template <class _T, __bare<_T> _V> struct __constant {
  static constexpr __bare<_T> __value = _V;
};

template <class _Tag, class _T> struct __operand {
  static_assert(__is_scalar(_T),
                "this operator cannot be repaired for a class");
  _T __value;
};
#define __cuda2ir_hold(Tag, Op)                                                \
  template <class _T>                                                          \
  __cuda2ir_helper constexpr __operand<Tag, _T> operator Op(_T __a, Tag) {     \
    return {__a};                                                              \
  }
#define __cuda2ir_operator(Tag, Op)                                            \
  __cuda2ir_hold(Tag, Op) template <class _A, class _B>                        \
  __cuda2ir_helper constexpr auto operator Op(__operand<Tag, _A> __a, _B __b)

// Integers wrap around, and a shift by the width or more leaves no bit.
struct __wrapping {};
template <class _T, bool = __is_integral(_T)> struct __modular {
  typedef unsigned __int128 __type;
};
template <class _T> struct __modular<_T, false> {
  typedef _T __type;
};
#define __cuda2ir_arithmetic(Op)                                               \
  __cuda2ir_operator(__wrapping, Op)->decltype(__a.__value Op __b) {           \
    typedef decltype(__a.__value Op __b) _R;                                   \
    typedef typename __modular<_R>::__type _M;                                 \
    return _R(static_cast<_M>(__a.__value) Op static_cast<_M>(__b));           \
  }
__cuda2ir_arithmetic(+) __cuda2ir_arithmetic(-) __cuda2ir_arithmetic(*)
    __cuda2ir_operator(__wrapping, <<)
        ->decltype(__a.__value << __b) {
  typedef decltype(__a.__value << __b) _R;
  return (unsigned long long)__b < 8 * sizeof(_R)
             ? _R((unsigned __int128)__a.__value << __b)
             : 0;
}
__cuda2ir_operator(__wrapping, >>)->decltype(__a.__value >> __b) {
  typedef decltype(__a.__value >> __b) _R;
  return (unsigned long long)__b < 8 * sizeof(_R)
             ? __a.__value >> __b
             : __a.__value >> (8 * sizeof(_R) - 1) >> 1;
}

// A `void *` counts bytes, and any pointer can be ordered against null.
struct __pointer {};
template <class _T> struct __counted {
  typedef _T __type;
};
template <> struct __counted<void *> {
  typedef char *__type;
};
template <> struct __counted<const void *> {
  typedef const char *__type;
};
template <> struct __counted<volatile void *> {
  typedef volatile char *__type;
};
template <class _A, class _R> struct __moved {
  typedef _R __type;
};
template <class _A, class _R> struct __moved<_A *, _R *> {
  typedef _A *__type;
};
// An assignment groups to the right, so there the tag holds the right operand.
#define __cuda2ir_step(Op)                                                     \
  __cuda2ir_operator(__pointer, Op)                                            \
      ->typename __moved<_A, decltype(typename __counted<_A>::__type()         \
                                          Op __b)>::__type {                   \
    return (typename __counted<_A>::__type)__a.__value Op __b;                 \
  }                                                                            \
  template <class _B>                                                          \
  __cuda2ir_helper __operand<__pointer, _B> operator Op## =                    \
      (__pointer, _B __b) {                                                    \
    return {__b};                                                              \
  }                                                                            \
  template <class _A, class _B>                                                \
  __cuda2ir_helper _A &operator Op## =                                         \
      (_A & __a, __operand<__pointer, _B> __b) {                               \
    return __a = __a Op __pointer() Op __b.__value;                            \
  }
__cuda2ir_step(+) __cuda2ir_step(-)
#define __cuda2ir_order(Op)                                                    \
  __cuda2ir_operator(__pointer, Op)->bool {                                    \
    return __address(__a.__value) Op __address(__b);                           \
  }
    __cuda2ir_order(<) __cuda2ir_order(<=) __cuda2ir_order(>)
        __cuda2ir_order(>=)

#undef __cuda2ir_hold
#undef __cuda2ir_operator
#undef __cuda2ir_arithmetic
#undef __cuda2ir_step
#undef __cuda2ir_order
#endif

} // namespace __cuda2ir

#undef __cuda2ir_helper
