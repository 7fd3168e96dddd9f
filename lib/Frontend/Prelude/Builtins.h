// nvcc's built-ins, which no header of the toolkit declares.

#pragma clang system_header

extern "C" {
__device__ unsigned __match32_any_sync(unsigned, unsigned);
__device__ unsigned __match64_any_sync(unsigned, unsigned long long);
__device__ unsigned __match32_all_sync(unsigned, unsigned, int *);
__device__ unsigned __match64_all_sync(unsigned, unsigned long long, int *);
}

#define __assume(...) __builtin_assume(__VA_ARGS__)

// See Dialect/RemovedApi.cpp.
template <class... _Args> cudaError_t __cuda2ir_removed(_Args &&...);

// Dialect/ExtendedLambdas.cpp fills in `kind`.
template <class> struct __cuda2ir_lambda {
  enum { kind = 0, __largest = 7 };
};
#define __nv_is_extended_device_lambda_closure_type(...)                       \
  ((__cuda2ir_lambda<__VA_ARGS__>::kind & 1) != 0)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...)         \
  ((__cuda2ir_lambda<__VA_ARGS__>::kind & 2) != 0)
#define __nv_is_extended_host_device_lambda_closure_type(...)                  \
  ((__cuda2ir_lambda<__VA_ARGS__>::kind & 4) != 0)

// Every texture and surface function of the toolkit ends in this one, which
// takes the operation's name and a pointer to the value. LowerTextures.cpp
// needs that value's shape too: its kind of number, their size and their count.
template <class _T, class = void> struct __cuda2ir_scalar {
  typedef _T __type;
};
template <class _T>
struct __cuda2ir_scalar<_T, __decltype(void(sizeof(((_T *)0)->x)))> {
  typedef __decltype(((_T *)0)->x) __type;
};
template <class> struct __cuda2ir_texel;
template <class _T> struct __cuda2ir_texel<_T *> {
  typedef typename __cuda2ir_scalar<_T>::__type _S;
  enum {
    __kind = __is_floating_point(_S) ? 'f'
             : __is_unsigned(_S)     ? 'u'
                                     : 's',
    __bytes = sizeof(_S),
    __count = sizeof(_T) / sizeof(_S)
  };
};
template <class... _Args>
__device__ void __cuda2ir_texture(const char *, int, int, int, _Args...);
#define __cuda2ir_shape(Value, Part) __cuda2ir_texel<__decltype(Value)>::Part
#define __nv_tex_surf_handler(Name, Value, ...)                                \
  __cuda2ir_texture(Name, __cuda2ir_shape(Value, __kind),                      \
                    __cuda2ir_shape(Value, __bytes),                           \
                    __cuda2ir_shape(Value, __count), Value, __VA_ARGS__)
