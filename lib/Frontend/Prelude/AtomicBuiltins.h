// nvcc's __nv_atomic_* functions. Each is one instruction with the given order
// and scope, after a fence if it is sequentially consistent.

#pragma clang system_header

#if defined(__CUDACC_DEVICE_ATOMIC_BUILTINS__) && __CUDA_ARCH__ >= 700 &&      \
    __cplusplus >= 201103L

namespace __cuda2ir {

template <class _T> struct __identity {
  typedef _T __type;
};
template <class _T>
using __value = typename __identity<__remove_cv(_T)>::__type;

template <unsigned> struct __sized;
template <> struct __sized<1> : __identity<unsigned char> {};
template <> struct __sized<2> : __identity<unsigned short> {};
template <> struct __sized<4> : __identity<unsigned> {};
template <> struct __sized<8> : __identity<unsigned long long> {};
template <> struct __sized<16> : __identity<unsigned __int128> {};
template <class _T> using __bits = typename __sized<sizeof(_T)>::__type;

/// The operand types of a sum, and of a minimum or maximum. A floating-point
/// minimum, which nvcc refuses, finds no instruction.
template <class _T> struct __summed : __identity<__bits<_T>> {};
template <> struct __summed<float> : __identity<float> {};
template <> struct __summed<double> : __identity<double> {};
template <class _T> struct __ordered : __summed<_T> {};
template <> struct __ordered<int> : __identity<int> {};
template <> struct __ordered<long> : __identity<long long> {};
template <> struct __ordered<long long> : __identity<long long> {};
template <class _T> struct __bitwise : __identity<__bits<_T>> {};

#if __CUDA_ARCH__ >= 900
#define __cuda2ir_cluster ".cluster"
#else
#define __cuda2ir_cluster ".gpu"
#endif
#define __cuda2ir_scoped_asm(Scope, Before, After, ...)                        \
  if (Scope <= __NV_THREAD_SCOPE_BLOCK)                                        \
    asm volatile(Before ".cta" After __VA_ARGS__ : "memory");                  \
  else if (Scope == __NV_THREAD_SCOPE_CLUSTER)                                 \
    asm volatile(Before __cuda2ir_cluster After __VA_ARGS__ : "memory");       \
  else if (Scope == __NV_THREAD_SCOPE_DEVICE)                                  \
    asm volatile(Before ".gpu" After __VA_ARGS__ : "memory");                  \
  else                                                                         \
    asm volatile(Before ".sys" After __VA_ARGS__ : "memory")

#define __cuda2ir_ordered_asm(Order, Scope, After, ...)                        \
  __fence_if_sequential(Order, Scope);                                         \
  if (Order == __NV_ATOMIC_RELAXED) {                                          \
    __cuda2ir_scoped_asm(Scope, "atom.relaxed", After, __VA_ARGS__);           \
  } else if (Order == __NV_ATOMIC_RELEASE) {                                   \
    __cuda2ir_scoped_asm(Scope, "atom.release", After, __VA_ARGS__);           \
  } else if (Order == __NV_ATOMIC_ACQ_REL) {                                   \
    __cuda2ir_scoped_asm(Scope, "atom.acq_rel", After, __VA_ARGS__);           \
  } else {                                                                     \
    __cuda2ir_scoped_asm(Scope, "atom.acquire", After, __VA_ARGS__);           \
  }

__cuda2ir_inline void __fence_if_sequential(int __order, int __scope) {
  if (__order == __NV_ATOMIC_SEQ_CST) {
    __cuda2ir_scoped_asm(__scope, "fence.sc", ";", : :);
  }
}

// PTX has no 8-bit registers, so a byte travels in a 16-bit one.
#define __cuda2ir_access(Bits, Register, Constraint, Suffix)                   \
  __cuda2ir_inline Bits __load(const Bits *__p, int __order, int __scope) {    \
    Register __v;                                                              \
    __fence_if_sequential(__order, __scope);                                   \
    if (__order == __NV_ATOMIC_RELAXED) {                                      \
      __cuda2ir_scoped_asm(                                                    \
          __scope, "ld.relaxed",                                               \
          Suffix " %0, [%1];", : "=" Constraint(__v) : "l"(__p));              \
    } else {                                                                   \
      __cuda2ir_scoped_asm(                                                    \
          __scope, "ld.acquire",                                               \
          Suffix " %0, [%1];", : "=" Constraint(__v) : "l"(__p));              \
    }                                                                          \
    return __v;                                                                \
  }                                                                            \
  __cuda2ir_inline void __store(Bits *__p, Register __v, int __order,          \
                                int __scope) {                                 \
    __fence_if_sequential(__order, __scope);                                   \
    if (__order == __NV_ATOMIC_RELAXED || __order == __NV_ATOMIC_SEQ_CST) {    \
      __cuda2ir_scoped_asm(__scope, "st.relaxed",                              \
                           Suffix " [%0], %1;", : : "l"(__p),                  \
                           Constraint(__v));                                   \
    } else {                                                                   \
      __cuda2ir_scoped_asm(__scope, "st.release",                              \
                           Suffix " [%0], %1;", : : "l"(__p),                  \
                           Constraint(__v));                                   \
    }                                                                          \
  }
__cuda2ir_access(unsigned char, unsigned short, "h", ".b8");
__cuda2ir_access(unsigned short, unsigned short, "h", ".b16");
__cuda2ir_access(unsigned, unsigned, "r", ".b32");
__cuda2ir_access(unsigned long long, unsigned long long, "l", ".b64");
__cuda2ir_access(unsigned __int128, unsigned __int128, "q", ".b128");

// Overloads on the pointer, so that no operand is converted to another type.
#define __cuda2ir_modify(Name, Type, Constraint, Suffix)                       \
  __cuda2ir_inline Type __atom_##Name(Type *__p, Type __v, int __order,        \
                                      int __scope) {                           \
    Type __old;                                                                \
    __cuda2ir_ordered_asm(                                                     \
        __order, __scope,                                                      \
        "." #Name Suffix " %0, [%1], %2;", : "=" Constraint(__old) : "l"(__p), \
        Constraint(__v));                                                      \
    return __old;                                                              \
  }
#define __cuda2ir_modify_unsigned(Name, Kind)                                  \
  __cuda2ir_modify(Name, unsigned, "r", Kind "32");                            \
  __cuda2ir_modify(Name, unsigned long long, "l", Kind "64")
__cuda2ir_modify_unsigned(add, ".u");
__cuda2ir_modify_unsigned(min, ".u");
__cuda2ir_modify_unsigned(max, ".u");
__cuda2ir_modify_unsigned(and, ".b");
__cuda2ir_modify_unsigned(or, ".b");
__cuda2ir_modify_unsigned(xor, ".b");
__cuda2ir_modify_unsigned(exch, ".b");
__cuda2ir_modify(add, float, "f", ".f32");
__cuda2ir_modify(add, double, "d", ".f64");
__cuda2ir_modify(min, int, "r", ".s32");
__cuda2ir_modify(max, int, "r", ".s32");
__cuda2ir_modify(min, long long, "l", ".s64");
__cuda2ir_modify(max, long long, "l", ".s64");
__cuda2ir_modify(exch, unsigned __int128, "q", ".b128");

#define __cuda2ir_swap(Type, Constraint, Suffix)                                \
  __cuda2ir_inline Type __cas(Type *__p, Type __expected, Type __v,             \
                              int __order, int __scope) {                       \
    Type __old;                                                                 \
    __cuda2ir_ordered_asm(                                                      \
        __order, __scope,                                                       \
        ".cas" Suffix " %0, [%1], %2, %3;", : "=" Constraint(__old) : "l"(__p), \
        Constraint(__expected), Constraint(__v));                               \
    return __old;                                                               \
  }
__cuda2ir_swap(unsigned short, "h", ".b16");
__cuda2ir_swap(unsigned, "r", ".b32");
__cuda2ir_swap(unsigned long long, "l", ".b64");
__cuda2ir_swap(unsigned __int128, "q", ".b128");

/// A memory order strong enough for both outcomes of a compare-and-swap.
__cuda2ir_inline int __stronger(int __success, int __failure) {
  if (__success == __NV_ATOMIC_RELEASE && __failure != __NV_ATOMIC_RELAXED)
    __success = __NV_ATOMIC_ACQ_REL;
  return __success > __failure ? __success : __failure;
}

} // namespace __cuda2ir

#define __cuda2ir_order int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM

// nvcc takes every order but one as sequentially consistent, even relaxed.
__cuda2ir_inline void __nv_atomic_thread_fence(__cuda2ir_order) {
  if (__order == __NV_ATOMIC_ACQ_REL) {
    __cuda2ir_scoped_asm(__scope, "fence.acq_rel", ";", : :);
  } else {
    __cuda2ir::__fence_if_sequential(__NV_ATOMIC_SEQ_CST, __scope);
  }
}

template <class _T>
__cuda2ir_inline __cuda2ir::__value<_T> __nv_atomic_load_n(_T *__p,
                                                           __cuda2ir_order) {
  return __builtin_bit_cast(
      __cuda2ir::__value<_T>,
      __cuda2ir::__load((const __cuda2ir::__bits<_T> *)__p, __order, __scope));
}

template <class _T>
__cuda2ir_inline void __nv_atomic_store_n(_T *__p, __cuda2ir::__value<_T> __v,
                                          __cuda2ir_order) {
  __cuda2ir::__store((__cuda2ir::__bits<_T> *)__p,
                     __builtin_bit_cast(__cuda2ir::__bits<_T>, __v), __order,
                     __scope);
}

#define __cuda2ir_update(Name, Atomic, Type, Sign)                             \
  template <class _T>                                                          \
  __cuda2ir_inline __cuda2ir::__value<_T> Name(                                \
      _T *__p, __cuda2ir::__value<_T> __v, __cuda2ir_order) {                  \
    typedef typename __cuda2ir::Type<__cuda2ir::__value<_T>>::__type _Raw;     \
    return __builtin_bit_cast(                                                 \
        __cuda2ir::__value<_T>,                                                \
        __cuda2ir::__atom_##Atomic((_Raw *)__p,                                \
                                   Sign __builtin_bit_cast(_Raw, __v),         \
                                   __order, __scope));                         \
  }
__cuda2ir_update(__nv_atomic_fetch_add, add, __summed, );
__cuda2ir_update(__nv_atomic_fetch_sub, add, __summed, 0 -);
__cuda2ir_update(__nv_atomic_fetch_and, and, __bitwise, );
__cuda2ir_update(__nv_atomic_fetch_or, or, __bitwise, );
__cuda2ir_update(__nv_atomic_fetch_xor, xor, __bitwise, );
__cuda2ir_update(__nv_atomic_fetch_min, min, __ordered, );
__cuda2ir_update(__nv_atomic_fetch_max, max, __ordered, );
__cuda2ir_update(__nv_atomic_exchange_n, exch, __bitwise, );

#define __cuda2ir_without_result(Name)                                         \
  template <class _T>                                                          \
  __cuda2ir_inline void __nv_atomic_##Name(                                    \
      _T *__p, __cuda2ir::__value<_T> __v, __cuda2ir_order) {                  \
    __nv_atomic_fetch_##Name(__p, __v, __order, __scope);                      \
  }
__cuda2ir_without_result(add);
__cuda2ir_without_result(sub);
__cuda2ir_without_result(and);
__cuda2ir_without_result(or);
__cuda2ir_without_result(xor);
__cuda2ir_without_result(min);
__cuda2ir_without_result(max);

template <class _T>
__cuda2ir_inline bool
__nv_atomic_compare_exchange_n(_T *__p, __cuda2ir::__value<_T> *__expected,
                               __cuda2ir::__value<_T> __v, bool, int __success,
                               __cuda2ir_order) {
  typedef __cuda2ir::__bits<_T> _Raw;
  _Raw __wanted = __builtin_bit_cast(_Raw, *__expected);
  _Raw __old =
      __cuda2ir::__cas((_Raw *)__p, __wanted, __builtin_bit_cast(_Raw, __v),
                       __cuda2ir::__stronger(__success, __order), __scope);
  if (__old != __wanted)
    *__expected = __builtin_bit_cast(__cuda2ir::__value<_T>, __old);
  return __old == __wanted;
}

// The forms that pass values through pointers.
template <class _T>
__cuda2ir_inline void __nv_atomic_load(_T *__p, __cuda2ir::__value<_T> *__out,
                                       __cuda2ir_order) {
  *__out = __nv_atomic_load_n(__p, __order, __scope);
}
template <class _T>
__cuda2ir_inline void
__nv_atomic_store(_T *__p, const __cuda2ir::__value<_T> *__v, __cuda2ir_order) {
  __nv_atomic_store_n(__p, *__v, __order, __scope);
}
template <class _T>
__cuda2ir_inline void
__nv_atomic_exchange(_T *__p, const __cuda2ir::__value<_T> *__v,
                     __cuda2ir::__value<_T> *__out, __cuda2ir_order) {
  *__out = __nv_atomic_exchange_n(__p, *__v, __order, __scope);
}
template <class _T>
__cuda2ir_inline bool
__nv_atomic_compare_exchange(_T *__p, __cuda2ir::__value<_T> *__expected,
                             const __cuda2ir::__value<_T> *__v, bool __weak,
                             int __success, __cuda2ir_order) {
  return __nv_atomic_compare_exchange_n(__p, __expected, *__v, __weak,
                                        __success, __order, __scope);
}

#endif
