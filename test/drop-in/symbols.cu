// Each kernel and variable has nvcc's symbol, and that symbol has the right body.
// Each kernel stores a number of its own, so the two lists pair symbols and bodies.
//
// DEFINE: %{pairs} = %python %S/Inputs/pairs.py
// DEFINE: %{flags} = -std=c++17 -arch=sm_80 --extended-lambda -ptx -w %s
// RUN: nvcc %{flags} -o - | %{pairs} > %t.nvcc
// RUN: cuda2ir-nvcc %{flags} -o %t.ptx && %is_ours %t.ptx && %{pairs} < %t.ptx | diff - %t.nvcc
// RUN: FileCheck %s < %t.nvcc
// RUN: nvcc -rdc=true %{flags} -o - | %{pairs} > %t.nvcc
// RUN: cuda2ir-nvcc -rdc=true %{flags} -o - | %{pairs} | diff - %t.nvcc
// RUN: FileCheck %s --check-prefixes=CHECK,RDC < %t.nvcc
//
// The host compiler agrees with the size of every argument.
// RUN: cuda2ir-nvcc -std=c++17 -arch=sm_80 --extended-lambda -w -c %s -o %t.o
// RUN: cuda2ir-nvcc -std=c++17 -arch=sm_80 --extended-lambda -w -dc %s -o %t.o
//
// CHECK-DAG: _GLOBAL__N__{{.*}}4anonEPi 1001
// CHECK-DAG: _INTERNAL_{{.*}}6helperEvEEEvPi 1003
// CHECK-DAG: 2ns5tableE variable
// RDC-DAG: __nv_static_{{.*}}5local{{.*}} 1002

#include <type_traits>

// nvcc's identifier of a file is steady only if it starts with such a function.
void first() {}

struct Small { int x; };
struct alignas(64) Aligned { char bytes[64]; };
struct Empty {};

namespace {
__device__ int hidden;
__global__ void anon(int *p) { *p = 1001; }
struct Functor {
  __device__ int operator()(int) const { return 1004; }
};
} // namespace
namespace ns { static __constant__ int table[4]; }
static __device__ int counter;
__managed__ int both;

static __global__ void local(char, Small, int *p) { *p = 1002; }
static __device__ int helper() { return 1003; }
template <int (*F)()> __global__ void call(int *p) { *p = F(); }
template <class F> __global__ void apply(F f, int *p) { *p = f(0); }
template <char C> __global__ void letter(int *p) { *p = 1000 + C; }
template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0>
__global__ void chosen(T *, int *p) { *p = 1005; }
template <class T, std::enable_if_t<!std::is_integral<T>::value, int> = 0>
__global__ void chosen(T *, int *p) { *p = 1006; }
__global__ void layout(char, const __grid_constant__ Aligned, Empty, bool, double2, int *p) { *p = 1007; }
__global__ void reader(int *p) { *p = hidden + ns::table[*p] + counter++ + both + hidden++; }

template <class F> void run(F f) { apply<<<1, 1>>>(f, nullptr); }
template <int N> void branches() {
  if constexpr (N == 0)
    run([] __device__(int) { return 1010; });
  else
    run([] __device__(int) { return 1011; });
  run([] __host__ __device__(int) { return 1012; });
}
static void nested() {
  [] { run([] __device__(int) { return 1013; }); }();
  [] { run([] __device__(float) { return 1014; }); }();
}

void launch(int *p) {
  anon<<<1, 1>>>(p);
  local<<<1, 1>>>(0, {}, p);
  call<helper><<<1, 1>>>(p);
  run(Functor());
  letter<')'><<<1, 1>>>(p);
  chosen<<<1, 1>>>(p, p);
  chosen<<<1, 1>>>((float *)p, p);
  branches<0>();
  branches<1>();
  nested();
}
