// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s
// The emulator's checks report an access that lacks the alignment it claims.
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 32 \
// DEFINE:   --kernel rows --arg 'out=[256]:random'
// RUN: %{run} --arg 'in=&out[32]'
// RUN: %{run} --arg 'in=&out[33]'
// RUN: %{run} --arg 'in=&out[34]'

// CHECK-LABEL: .entry rows(
// CHECK: and.b{{.*}}, 15;
// CHECK-DAG: ld.global.v4.b32
// CHECK-DAG: ld.global.b32 {{.*}}+12]
extern "C" __global__ void rows(unsigned *out, const unsigned *in) {
  const unsigned *row = in + 4 * threadIdx.x;
  out[threadIdx.x] = row[0] * row[1] + row[2] * row[3];
}

// Every second row starts at an odd element.
// CHECK-LABEL: .entry odd(
// CHECK-NOT: {{\.v[24]\.}}
// CHECK-NOT: bra
// CHECK: ret;
extern "C" __global__ void odd(unsigned *out, const unsigned *in) {
  const unsigned *row = in + 3 * threadIdx.x;
  out[threadIdx.x] = row[0] * row[1] + row[2];
}

// The stores may overwrite what the next load reads.
// CHECK-LABEL: .entry between(
// CHECK-NOT: {{\.v[24]\.}}
// CHECK-NOT: bra
// CHECK: ret;
extern "C" __global__ void between(unsigned *out, const unsigned *in) {
  for (int k = 0; k < 4; ++k)
    out[4 * threadIdx.x + k] = in[4 * threadIdx.x + k] + 1;
}
