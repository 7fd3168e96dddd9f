// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s --implicit-check-not=cuda2ir.deferred \
// RUN:   --implicit-check-not=inlined-math --implicit-check-not=llvm.compiler.used \
// RUN:   --implicit-check-not=postponed
// Without optimisation nothing is merged, and the bits must be the same.
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 256 --rtol 0 --atol 0 \
// RUN:   --kernel both --kernel bothDouble --arg 'out=[512]' --arg 'in=[256]:random'

extern "C" {

// These are the bits that nvcc writes.
// CHECK-LABEL: @folded(
// CHECK-NEXT: entry:
// CHECK-NEXT: store double 0x3E80000000000000
// CHECK: store double 0x3FF31A4E7240C777
// CHECK: store float 0x400B1C0C60000000
// CHECK-NEXT: ret void
__global__ void folded(double *out, float *single) {
  out[0] = pow(0.5, 23.0);
  out[2] = log(3.3);
  *single = powf(1.7f, 2.3f);
}

// CHECK-LABEL: @hoisted(
// CHECK: call {{.*}}@__internal_accurate_pow
// CHECK: {{^}}for.body
// CHECK-NOT: @__internal_accurate_pow
// CHECK: {{^}}}
__global__ void hoisted(double *out, double base, double exponent, int n) {
  for (int i = 0; i < n; ++i)
    out[3 * i] *= pow(base, exponent);
}

// The angle is reduced once, which starts with its product with 2 / pi.
// CHECK-LABEL: @both(
// CHECK: 0x3FE45F3060000000
// CHECK-NOT: 0x3FE45F3060000000
// CHECK: {{^}}}
__global__ void both(float *out, const float *in) {
  float angle = in[threadIdx.x] * (1 << threadIdx.x % 31) - 3;
  out[threadIdx.x] = cosf(angle);
  out[threadIdx.x + 256] = sinf(angle);
}

// CHECK-LABEL: @bothDouble(
// CHECK: @__internal_trig_reduction_slowpathd
// CHECK-NOT: @__internal_trig_reduction_slowpathd
// CHECK: {{^}}}
__global__ void bothDouble(double *out, const double *in) {
  double angle = in[threadIdx.x] * (1ull << threadIdx.x % 63) - 3;
  out[threadIdx.x] = sin(angle);
  out[threadIdx.x + 256] = cos(angle);
}

// Twenty copies of pow would be too much code.
// CHECK-LABEL: @rolled(
// CHECK: {{^}}for.body
__global__ void rolled(double *out, double x) {
  for (int i = 0; i < 20; ++i)
    x = pow(x, 1.5) + 1;
  *out = x;
}
}
