// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// RUN: cuda2ir %s -arch=sm_90 -O2 | not grep '^choose:'
// A kernel gets no second fast path when its IR is read again.
// RUN: cuda2ir %s -arch=sm_90 --kernel filter | cuda2ir - | grep -c "eq i32 .taps, 5" | grep -x 1
// The launches are read for PTX too, and line tables change nothing.
// RUN: cuda2ir %s -arch=sm_90 -ptx -lineinfo --kernel filter | FileCheck %s --check-prefix=PTX
// PTX: setp.{{ne|eq}}.s32 {{.*}}, 5;
// Other numbers than the host's give the right result, and so does another block.
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 2 \
// DEFINE:   --arg 'out=[128]' --arg 'in=[1024]:random'
// RUN: %{run} --kernel filter --block 64 --arg taps=5
// RUN: %{run} --kernel filter --block 64 --arg taps=6
// RUN: %{run} --kernel filter --block 32 --arg taps=5
// RUN: %{run} --kernel member --block 64 --arg shape.width=24 --arg shape.height=7
// RUN: %{run} --kernel member --block 64 --arg shape.width=24 --arg shape.height=-3
// RUN: %{run} --kernel written --block 64 --arg shape.width=24 --arg shape.height=7

// CHECK-LABEL: @filter(
// CHECK: choose:
// CHECK-DAG: icmp eq i32 %taps, 5
// CHECK-DAG: icmp eq i32 %{{.*}}, 64
// CHECK: br i1
// CHECK-NOT: br i1
// CHECK: store i32
// CHECK: br i1
extern "C" __global__ void filter(unsigned *out, const unsigned *in, int taps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = 0;
  for (int k = 0; k < taps; ++k)
    sum += in[i + k] * (k + 1);
  out[i] = sum;
}

struct Shape {
  int width, height;
};

// CHECK-LABEL: @member(
// CHECK: choose:
// CHECK: udiv i{{.*}}, 24
extern "C" __global__ void member(int *out, const int *in, Shape shape) {
  int i = threadIdx.x;
  out[blockIdx.x * 64 + i] = in[i / shape.width] % shape.height;
}

// CHECK-LABEL: @written(
// CHECK-NOT: div i{{.*}}, 24
extern "C" __global__ void written(int *out, const int *in, Shape shape) {
  (&shape.width)[in[0] & 1] += 1;
  out[blockIdx.x * 64 + threadIdx.x] = in[threadIdx.x] / shape.width;
}

// The test would cost more than it saves.
// CHECK-LABEL: @cheap(
// CHECK-NOT: choose:
extern "C" __global__ void cheap(int *out, const int *in, int n) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
    out[i] = in[i];
}

// CHECK-LABEL: @disputed(
// CHECK-NOT: choose:
extern "C" __global__ void disputed(int *out, const int *in, int n) {
  for (int k = 0; k < n; ++k)
    out[k * 64 + threadIdx.x] = k;
}

// A second copy would declare the register again.
// CHECK-LABEL: @declares(
// CHECK-NOT: choose:
// CHECK: ret void
extern "C" __global__ void declares(int *out, const int *in, int n) {
  asm volatile(".reg .b32 once;");
  out[threadIdx.x] = in[threadIdx.x] / n;
}

void launch(int *out, const int *in) {
  filter<<<2, 64>>>((unsigned *)out, (const unsigned *)in, 5);
  member<<<2, 64>>>(out, in, {24, 7});
  written<<<2, 64>>>(out, in, {24, 7});
  cheap<<<2, 64>>>(out, in, 100);
  disputed<<<1, 64>>>(out, in, 3);
  disputed<<<1, 64>>>(out, in, 4);
  declares<<<1, 64>>>(out, in, 3);
}
