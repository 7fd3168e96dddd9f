// Stands in for PyTorch's headers where they are not installed. What kernels
// use is defined: the 16-bit floats and the packed accessors. What only host
// code uses is declared, so that its launches can be read.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32

namespace c10 {

// Arithmetic goes through float, and is rounded again if both sides are short.
#define __CUDA2IR_SHORT_OPERATOR(Name, Op)                                     \
  inline C10_HOST_DEVICE Name operator Op(const Name &A, const Name &B) {      \
    return float(A) Op float(B);                                               \
  }                                                                            \
  inline C10_HOST_DEVICE Name &operator Op## = (Name & A, const Name &B) {     \
    return A = A Op B;                                                         \
  }                                                                            \
  __CUDA2IR_MIXED_OPERATOR(Name, Op, float, float)                             \
  __CUDA2IR_MIXED_OPERATOR(Name, Op, double, double)                           \
  __CUDA2IR_MIXED_OPERATOR(Name, Op, int, Name)                                \
  __CUDA2IR_MIXED_OPERATOR(Name, Op, int64_t, Name)
#define __CUDA2IR_MIXED_OPERATOR(Name, Op, Other, Result)                      \
  inline C10_HOST_DEVICE Result operator Op(Name A, Other B) {                 \
    return Result(A) Op Result(B);                                             \
  }                                                                            \
  inline C10_HOST_DEVICE Result operator Op(Other A, Name B) {                 \
    return Result(A) Op Result(B);                                             \
  }
#define __CUDA2IR_SHORT_FLOAT(Name, Native)                                    \
  struct alignas(2) Name {                                                     \
    unsigned short x;                                                          \
    Name() = default;                                                          \
    C10_HOST_DEVICE Name(float V) : Name(Native(V)) {}                         \
    C10_HOST_DEVICE Name(const Native &V) : x(Native##_raw(V).x) {}            \
    C10_HOST_DEVICE operator Native() const { return Native##_raw{x}; }        \
    C10_HOST_DEVICE operator float() const { return Native(Native##_raw{x}); } \
  };                                                                           \
  inline C10_HOST_DEVICE Name operator-(const Name &A) { return -float(A); }   \
  __CUDA2IR_SHORT_OPERATOR(Name, +)                                            \
  __CUDA2IR_SHORT_OPERATOR(Name, -)                                            \
  __CUDA2IR_SHORT_OPERATOR(Name, *)                                            \
  __CUDA2IR_SHORT_OPERATOR(Name, /)
__CUDA2IR_SHORT_FLOAT(Half, __half)
__CUDA2IR_SHORT_FLOAT(BFloat16, __nv_bfloat16)

enum class ScalarType : int8_t {
  Byte,
  Char,
  Short,
  Int,
  Long,
  Half,
  Float,
  Double,
  Bool = 11,
  BFloat16 = 15
};
template <ScalarType> struct __Element;
#define __CUDA2IR_ELEMENT(Name, Type)                                          \
  constexpr ScalarType k##Name = ScalarType::Name;                             \
  template <> struct __Element<k##Name> {                                      \
    using type = Type;                                                         \
  };
__CUDA2IR_ELEMENT(Byte, uint8_t)
__CUDA2IR_ELEMENT(Char, int8_t)
__CUDA2IR_ELEMENT(Short, int16_t)
__CUDA2IR_ELEMENT(Int, int)
__CUDA2IR_ELEMENT(Long, int64_t)
__CUDA2IR_ELEMENT(Half, Half)
__CUDA2IR_ELEMENT(Float, float)
__CUDA2IR_ELEMENT(Double, double)
__CUDA2IR_ELEMENT(Bool, bool)
__CUDA2IR_ELEMENT(BFloat16, BFloat16)
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort,
                     kInt32 = kInt, kInt64 = kLong, kFloat16 = kHalf,
                     kFloat32 = kFloat, kFloat64 = kDouble;

using std::nullopt;
using std::optional;

/// An argument that we need not tell apart from others.
struct __Any {
  template <class T> __Any(const T &);
};

enum class DeviceType : int8_t { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
struct Device {
  Device(DeviceType, int = -1);
  Device(const std::string &);
  bool is_cuda() const;
  int index() const;
  DeviceType type() const;
  bool operator==(const Device &) const;
};

struct IntArrayRef {
  IntArrayRef(std::initializer_list<int64_t> = {});
  IntArrayRef(int64_t);
  IntArrayRef(const std::vector<int64_t> &);
  int64_t operator[](size_t) const;
  size_t size() const;
  int64_t back() const;
  const int64_t *begin() const, *end() const, *data() const;
  std::vector<int64_t> vec() const;
  bool operator==(const IntArrayRef &) const;
  bool operator!=(const IntArrayRef &) const;
};

struct TensorOptions {
  TensorOptions();
  TensorOptions(ScalarType);
  TensorOptions(Device);
  TensorOptions(DeviceType);
  TensorOptions dtype(__Any) const;
  TensorOptions requires_grad(bool) const;
  template <class... A> TensorOptions device(const A &...) const;
};
TensorOptions dtype(__Any);
TensorOptions device(__Any);

[[noreturn]] void __fail();
template <class... A> void __ignore(const A &...);

namespace cuda {
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(int = -1), getDefaultCUDAStream(int = -1);
struct CUDAGuard {
  explicit CUDAGuard(__Any);
};
using OptionalCUDAGuard = CUDAGuard;
} // namespace cuda
} // namespace c10

namespace at {
using namespace c10;

namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties();
} // namespace cuda

template <class T, bool OnGpu>
using acc_type = typename std::conditional<
    std::is_integral<T>::value, int64_t,
    typename std::conditional<sizeof(T) == 8 || (!OnGpu && sizeof(T) == 4),
                              double, float>::type>::type;

template <class T> struct DefaultPtrTraits {
  using PtrType = T *;
};
template <class T> struct RestrictPtrTraits {
  using PtrType = T *__restrict__;
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct TensorAccessor {
  T *data_;
  const Index *sizes_, *strides_;

  C10_HOST_DEVICE Index size(Index Axis) const { return sizes_[Axis]; }
  C10_HOST_DEVICE Index stride(Index Axis) const { return strides_[Axis]; }
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE decltype(auto) operator[](Index I) const {
    if constexpr (N == 1)
      return data_[strides_[0] * I];
    else
      return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * I,
                                                     sizes_ + 1, strides_ + 1};
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct GenericPackedTensorAccessor {
  T *data_;
  Index sizes_[N], strides_[N];

  C10_HOST_DEVICE Index size(Index Axis) const { return sizes_[Axis]; }
  C10_HOST_DEVICE Index stride(Index Axis) const { return strides_[Axis]; }
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE decltype(auto) operator[](Index I) const {
    return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[I];
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 =
    GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 =
    GenericPackedTensorAccessor<T, N, Traits, int64_t>;

// The operations that are both methods and functions, and give a tensor.
// clang-format off
#define __CUDA2IR_OPERATIONS(X)                                                \
  X(abs) X(add) X(add_) X(clone) X(contiguous) X(copy_) X(cpu) X(detach)       \
  X(div) X(div_) X(expand) X(expand_as) X(fill_) X(flatten) X(matmul) X(mean)  \
  X(mm) X(mul) X(mul_) X(narrow) X(new_empty) X(new_zeros) X(permute)          \
  X(repeat) X(reshape) X(resize_) X(select) X(slice) X(squeeze) X(sub) X(sum)  \
  X(t) X(to) X(transpose) X(type_as) X(unsqueeze) X(view) X(view_as) X(zero_)
// clang-format on

class Tensor {
public:
  struct Type {
    bool is_cuda() const;
    ScalarType scalarType() const;
    operator ScalarType() const;
  };
  Tensor();
  Tensor(const Tensor &);
  int64_t size(int64_t) const, stride(int64_t) const;
  int64_t numel() const, dim() const, ndimension() const;
  int64_t element_size() const, get_device() const;
  size_t nbytes() const;
  IntArrayRef sizes() const, strides() const;
  bool is_cuda() const, is_contiguous() const, is_floating_point() const;
  bool defined() const, requires_grad() const;
  ScalarType scalar_type() const, dtype() const;
  Type type() const;
  Device device() const;
  TensorOptions options() const;
  void *data_ptr() const, *mutable_data_ptr() const;
  const void *const_data_ptr() const;
  template <class T> T *data_ptr() const;
  template <class T> T *mutable_data_ptr() const;
  template <class T> const T *const_data_ptr() const;
  template <class T> T *data() const;
  template <class T> T item() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  Tensor cuda() const, operator[](int64_t) const, operator-() const;
  Tensor operator+(__Any) const, operator-(__Any) const;
  Tensor operator*(__Any) const, operator/(__Any) const;
#define __CUDA2IR_METHOD(Name)                                                 \
  template <class... A> Tensor Name(const A &...) const;                       \
  template <class... A>                                                        \
  Tensor Name(std::initializer_list<int64_t>, const A &...) const;
  __CUDA2IR_OPERATIONS(__CUDA2IR_METHOD)
};

#define __CUDA2IR_FUNCTION(Name)                                               \
  template <class... A> Tensor Name(const Tensor &, const A &...);
__CUDA2IR_OPERATIONS(__CUDA2IR_FUNCTION)
#define __CUDA2IR_FACTORY(Name)                                                \
  template <class... A> Tensor Name(IntArrayRef, const A &...);                \
  __CUDA2IR_FUNCTION(Name##_like)
__CUDA2IR_FACTORY(empty)
__CUDA2IR_FACTORY(zeros)
__CUDA2IR_FACTORY(ones)
__CUDA2IR_FACTORY(full)
__CUDA2IR_FACTORY(rand)
__CUDA2IR_FACTORY(randn)
optional<Device> device_of(const Tensor &);
} // namespace at

namespace pybind11 {
struct arg {
  arg(const char *);
  arg &operator=(c10::__Any);
};
struct module_ {
  template <class... A> module_ &def(const A &...);
  template <class... A> module_ &impl(const A &...);
  std::string &doc();
};
using module = module_;
} // namespace pybind11
namespace py = pybind11;

namespace torch {
using namespace at;
using Dtype = ScalarType;
using Library = pybind11::module_;
} // namespace torch

#define __CUDA2IR_JOIN(A, B) A##B
#define __CUDA2IR_MODULE(Line, Variable)                                       \
  static void __CUDA2IR_JOIN(__cuda2ir_module, Line)(py::module_ & Variable)
#define PYBIND11_MODULE(Name, Variable) __CUDA2IR_MODULE(__LINE__, Variable)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(Name, Key, Variable) PYBIND11_MODULE(Name, Variable)
#define TORCH_FN(Function) (Function)

#define TORCH_CHECK(Condition, ...)                                            \
  if (!(Condition)) {                                                          \
    ::c10::__fail();                                                           \
  }
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define TORCH_CHECK_EQ(A, B) TORCH_CHECK((A) == (B))
#define AT_ERROR(...) ::c10::__fail()
#define C10_CUDA_CHECK(Call) ::c10::__ignore(Call)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define CUDA_KERNEL_ASSERT(Condition)                                          \
  if (!(Condition)) {                                                          \
    __trap();                                                                  \
  }

#define AT_DISPATCH_SWITCH(Type, Name, ...)                                    \
  [&] {                                                                        \
    switch (::c10::ScalarType(Type)) {                                         \
      __VA_ARGS__                                                              \
    default:                                                                   \
      ::c10::__fail();                                                         \
    }                                                                          \
  }()
#define AT_DISPATCH_CASE(Which, ...)                                           \
  case Which: {                                                                \
    using scalar_t = typename ::c10::__Element<Which>::type;                   \
    return __VA_ARGS__();                                                      \
  }
#define AT_DISPATCH_CASE_FLOATING_TYPES(...)                                   \
  AT_DISPATCH_CASE(::c10::kDouble, __VA_ARGS__)                                \
  AT_DISPATCH_CASE(::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...)                           \
  AT_DISPATCH_CASE(::c10::kHalf, __VA_ARGS__)                                  \
  AT_DISPATCH_CASE(::c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                   \
  AT_DISPATCH_CASE(::c10::kByte, __VA_ARGS__)                                  \
  AT_DISPATCH_CASE(::c10::kChar, __VA_ARGS__)                                  \
  AT_DISPATCH_CASE(::c10::kInt, __VA_ARGS__)                                   \
  AT_DISPATCH_CASE(::c10::kLong, __VA_ARGS__)                                  \
  AT_DISPATCH_CASE(::c10::kShort, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...)                                        \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__)                                 \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)

// A set of types, with none to three more.
#define __CUDA2IR_DISPATCH0(Set, Type, Name, ...)                              \
  AT_DISPATCH_SWITCH(Type, Name, AT_DISPATCH_CASE_##Set(__VA_ARGS__))
#define __CUDA2IR_DISPATCH1(Set, A, Type, Name, ...)                           \
  AT_DISPATCH_SWITCH(Type, Name,                                               \
                     AT_DISPATCH_CASE_##Set(__VA_ARGS__)                       \
                         AT_DISPATCH_CASE(A, __VA_ARGS__))
#define __CUDA2IR_DISPATCH2(Set, A, B, Type, Name, ...)                        \
  AT_DISPATCH_SWITCH(Type, Name,                                               \
                     AT_DISPATCH_CASE_##Set(__VA_ARGS__)                       \
                         AT_DISPATCH_CASE(A, __VA_ARGS__)                      \
                             AT_DISPATCH_CASE(B, __VA_ARGS__))
#define __CUDA2IR_DISPATCH3(Set, A, B, C, Type, Name, ...)                     \
  AT_DISPATCH_SWITCH(                                                          \
      Type, Name,                                                              \
      AT_DISPATCH_CASE_##Set(__VA_ARGS__) AT_DISPATCH_CASE(A, __VA_ARGS__)     \
          AT_DISPATCH_CASE(B, __VA_ARGS__) AT_DISPATCH_CASE(C, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES(...)                                        \
  __CUDA2IR_DISPATCH0(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...)                                    \
  __CUDA2IR_DISPATCH1(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...)                                   \
  __CUDA2IR_DISPATCH2(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...)                                   \
  __CUDA2IR_DISPATCH3(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __CUDA2IR_DISPATCH0(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...)                                         \
  __CUDA2IR_DISPATCH1(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...)                                        \
  __CUDA2IR_DISPATCH2(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...)                                        \
  __CUDA2IR_DISPATCH3(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...)                                        \
  __CUDA2IR_DISPATCH0(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...)                                    \
  __CUDA2IR_DISPATCH1(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...)                                \
  __CUDA2IR_DISPATCH0(REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...)                               \
  AT_DISPATCH_FLOATING_TYPES_AND(::c10::kHalf, __VA_ARGS__)
