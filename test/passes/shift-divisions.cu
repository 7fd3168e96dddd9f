// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 \
// DEFINE:   --arg 'out=[256]' --arg 'in=[64]:random(-1000,1000)' --kernel apart --kernel nested
// RUN: %{run} --arg a=8 --arg b=4
// RUN: %{run} --arg a=1 --arg b=1
// RUN: %{run} --arg a=8 --arg b=6
// RUN: %{run} --arg a=-8 --arg b=2
// RUN: %{run} --arg a=-2147483648 --arg b=2
// RUN: %{run} --arg a=1073741824 --arg b=1073741824

// CHECK-LABEL: @apart(
// CHECK: choose:
// CHECK: ctpop
// CHECK: sdiv
// CHECK: .shifted:
// CHECK-NOT: {{div|rem}} i32
// CHECK: ret void
extern "C" __global__ void apart(int4 *out, const int *in, int a, int b) {
  int x = in[threadIdx.x];
  out[threadIdx.x] = {x / a, x % a, int(unsigned(x) / b), int(unsigned(x) % b)};
}

// The divisor is a quotient itself.
// CHECK-LABEL: @nested(
// CHECK: choose:
// CHECK-NOT: div i32
// CHECK: br i1
extern "C" __global__ void nested(int4 *out, const int *in, int a, int b) {
  out[threadIdx.x].x = in[threadIdx.x] / (a / b);
}

// CHECK-LABEL: @loaded(
// CHECK-NOT: choose:
// CHECK: ret void
extern "C" __global__ void loaded(int *out, const int *in) {
  out[threadIdx.x] /= in[threadIdx.x];
}
