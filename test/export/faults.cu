// What older back ends get wrong does not reach them.

// DEFINE: %{n} =
// DEFINE: %{try} = cuda2ir %s -arch=sm_80 -rdc=true --for=llvm-%{n} -o %t.ll && \
// DEFINE:   llc-%{n} -mcpu=sm_80 -mattr=+ptx75 %t.ll -o %t.ptx && ptxas -c -arch=sm_80 %t.ptx -o %t.o && \
// DEFINE:   FileCheck %s --implicit-check-not=bfe.u64 '--implicit-check-not=.align 16' \
// DEFINE:     '--implicit-check-not=%%amt2, 64, %%r' '--implicit-check-not=.param.b64 {{.*}}+1]' < %t.ptx
// REDEFINE: %{n} = 14
// RUN: %if llc-14 %{ %{try} %}
// REDEFINE: %{n} = 15
// RUN: %if llc-15 %{ %{try} %}
// REDEFINE: %{n} = 16
// RUN: %if llc-16 %{ %{try} %}

// The IR keeps its meaning.
// DEFINE: %{same} = cuda2ir validate %s -arch=sm_80 --device=cpu --kernel all --grid 1 --block 128 \
// DEFINE:   --arg 'v=[128]' --ir %t.ll | grep ': match'
// RUN: cuda2ir %s -arch=sm_80 --for=llvm-15 -o %t.ll && %{same}
// RUN: cuda2ir %s -arch=sm_80 --for=libnvvm -o %t.ll && %{same}
// RUN: not grep 'define internal.*byval' %t.ll

typedef unsigned long long Word;
struct __attribute__((packed)) Packed {
  char tag;
  Word value;
};
struct Pair {
  int first, second;
};

__device__ __noinline__ Packed next(Packed p) { return {char(p.tag + 1), p.value * 3}; }
static __device__ Pair twice(int x) { return {x, 2 * x}; }

// CHECK: .entry all(
extern "C" __global__ void all(Word *v) {
  Word x = v[threadIdx.x] * 0x9e3779b97f4a7c15, sum = 0;
  unsigned n = threadIdx.x;
  sum += x << (n & 63) | x >> (-n & 63);
  sum += ~(1ull << (n & 63));
  sum += (long long)x >> 60 & 255;
  sum += (long long)x < 0 ? 1023 : 0;
  sum += x & 0x8000 ? 4095 : 0;
  sum += (unsigned)(short)(x >> 48);
  sum += __match_any_sync(~0u, x & 3);
  Packed p = next({char(n), x});
  auto *volatile f = twice;
  v[threadIdx.x] = sum + p.tag + p.value + f(n).second;
}

// CHECK: .entry {{.*}}hidden
// CHECK: .param .align 4 .b8
static __global__ void hidden(char c, Pair p, int *out) { *out = c + p.second; }
void launch() { hidden<<<1, 1>>>(0, {}, nullptr); }
