// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 --arg 'out=[64]'
// RUN: %{run} --arg 'in=[64]:random(0,5)'
// RUN: %{run} --arg 'in=[64]:random(-2000000000,2000000000)'

// CHECK-LABEL: @counts(
// CHECK: ctpop
// CHECK-NOT: llvm.loop
extern "C" __global__ void counts(int *out, const int *in) {
  int n = 0;
  for (unsigned x = in[threadIdx.x]; x; x &= x - 1)
    ++n;
  out[threadIdx.x] = n;
}

// With no bit set it still runs once.
// CHECK-LABEL: @once(
// CHECK: ctpop
// CHECK-NOT: llvm.loop
extern "C" __global__ void once(int *out, const int *in) {
  unsigned long long x = in[threadIdx.x];
  int n = 0;
  do {
    n += 3;
    x &= x - 1;
  } while (x);
  out[threadIdx.x] = n;
}

// CHECK-LABEL: @visits(
// CHECK-NOT: ctpop
// CHECK: ret void
extern "C" __global__ void visits(int *out, const int *in) {
  int sum = 0;
  for (unsigned x = in[threadIdx.x]; x; x &= x - 1)
    sum += __ffs(x);
  out[threadIdx.x] = sum;
}
