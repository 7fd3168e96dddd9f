// An extended lambda has the layout that nvcc's host code passes to the kernel.
// RUN: cuda2ir %s -arch=sm_90 --extended-lambda --emit=ptx | FileCheck %s
//
// The assertions hold for nvcc too.
// RUN: %if nvcc %{ nvcc %s -arch=sm_90 --extended-lambda -w -ptx -o %t.ptx %}

#include <type_traits>

template <int Size, class F> __global__ void hasSize(F) {
  static_assert(sizeof(F) == Size);
  static_assert(Size == 1 || !std::is_empty_v<F>);
}
#define SIZE(bytes, ...) hasSize<bytes><<<1, 1>>>(__VA_ARGS__)
#define BOTH __host__ __device__

template <int N> BOTH int constant() { return N; }

void hostCallable(char c, long l) {
  SIZE(1, [] BOTH() { return 1; });
  SIZE(8, [=] BOTH() { return 1; });
  SIZE(16, [=] BOTH() { return c; });
  SIZE(24, [l, c] BOTH() { return l + c; });
  SIZE(16, [l, c] __device__() { return l + c; });
}

void constants(char c) {
  constexpr int N = 4;
  const double d = 2;
  static constexpr int Static = 3;
  SIZE(4, [=] __device__() { return N; });
  SIZE(8, [=] __device__() { return N + c + N; });
  SIZE(16, [=] __device__() { return d + c; });
  SIZE(8, [=] __device__() { return [=] { return N; }() + c; });

  SIZE(1, [c] __device__() { return N + c; });
  SIZE(1, [=] __device__() { return Static + c; });
  SIZE(1, [=] __device__() { return constant<N>() + sizeof(N) + c; });
  SIZE(1, [=] __device__() { return [] { return N; }() + c; });
  SIZE(1, [=] __device__() {
    constexpr int M = N + 1;
    char array[N] = {c};
    return array[0] + M;
  });
}

template <class T> void inTemplate(T x) {
  constexpr int N = sizeof(T);
  SIZE(16, [=] BOTH() { return N + x; });
}
template void inTemplate(short);

// A lambda that a kernel defines never meets the host.
__global__ void inKernel(long l) {
  auto f = [=] BOTH() { return l; };
  static_assert(sizeof f == 8);
}

template <class F> struct Job {
  F f;
  int n;
};
template <class J> __global__ void run(J job, int *out) {
  *out = job.f() * job.n;
}

// The members are c, N, s and a pointer.
// CHECK-LABEL: .entry _Z3run
// CHECK: .param .align 8 .b8 {{.*}}param_0[32]
// CHECK-DAG: ld.param.s8 {{.*}}param_0];
// CHECK-DAG: ld.param.s16 {{.*}}param_0+8];
// CHECK-DAG: ld.param.b32 {{.*}}param_0+24];
void offsets(int *out, char c, short s) {
  const int N = 4;
  auto f = [=] BOTH() { return c * N + s; };
  run<<<1, 1>>>(Job<decltype(f)>{f, 7}, out);
}
