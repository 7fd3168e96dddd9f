// The lambda traits tell the three kinds of closure apart, in templates too.
// RUN: %translate --extended-lambda && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry _Z1k
// CHECK: st.global

template <class F> __global__ void k(F f, int *o) { *o = f(1); }
template <class T> void go(T *o) {
  auto plain = [](int x) { return x; };
  auto device = [] __device__(int x) { return x; };
  auto typed = [] __device__(int x) -> int { return x; };
  auto both = [] __host__ __device__(int x) { return x; };
  static_assert(!__nv_is_extended_device_lambda_closure_type(decltype(plain)));
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(device)));
  static_assert(!__nv_is_extended_device_lambda_closure_type(decltype(both)));
  static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(both)));
  static_assert(!__nv_is_extended_device_lambda_with_preserved_return_type(decltype(device)));
  static_assert(__nv_is_extended_device_lambda_with_preserved_return_type(decltype(typed)));
  k<<<1, 1>>>(both, o);
}
template void go<int>(int *);
