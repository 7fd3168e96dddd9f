// Integer operations on a float's sign bit keep a NaN's payload and a denormal,
// and real negation stays an instruction that ptxas can fold into its user.
//
// RUN: cuda2ir -arch=sm_90 %s --emit=ptx | FileCheck %s
// RUN: cuda2ir -arch=sm_90 %s --emit=ptx --ftz=true | FileCheck %s
// RUN: cuda2ir -arch=sm_100 %s --emit=ptx | FileCheck %s
// RUN: cuda2ir -arch=sm_90 %s | FileCheck %s --check-prefix=IR
// IR-NOT: noimplicitfloat
//
// RUN: cuda2ir -arch=sm_90 -O0 %s | opt -O3 | llc | FileCheck %s --check-prefix=LLC
// LLC-LABEL: .entry words(
// LLC: neg.f32

template <class To, class From> __device__ To as(From x) {
  To y;
  memcpy(&y, &x, sizeof y);
  return y;
}

template <class Bits, class Real> __device__ void change(Real *o, const Real *in) {
  constexpr Bits sign = Bits(1) << (sizeof(Bits) * 8 - 1), rest = sign - 1;
  Real x[8];
  for (int i = 0; i < 8; ++i)
    x[i] = in[i] + in[i + 8];
  auto copySign = [](Real size, Real from) {
    return as<Real, Bits>((as<Bits>(size) & rest) | (as<Bits>(from) & sign));
  };
  for (int i = 0; i < 2; ++i) {
    o[i] = as<Real, Bits>(as<Bits>(x[i]) ^ sign);
    o[i + 2] = as<Real, Bits>(as<Bits>(x[i + 2]) & rest);
    o[i + 4] = as<Real, Bits>(as<Bits>(x[i + 4]) | sign);
  }
  o[6] = copySign(x[6], x[0]);
  o[7] = copySign(x[7], as<Real, Bits>(sign));
  o[8] = copySign(x[1], as<Real, Bits>(0));
  o[9] = as<Real, Bits>(as<Bits>(x[2]) + sign);
}

extern "C" {
// CHECK-LABEL: .entry words(
// CHECK-NOT: {{(neg|abs)\.}}
__global__ void words(float *o, const float *in) { change<unsigned>(o, in); }
__global__ void doubles(double *o, const double *in) { change<unsigned long>(o, in); }
__global__ void halves(_Float16 *o, const _Float16 *in) { change<unsigned short>(o, in); }
__global__ void brains(__bf16 *o, const __bf16 *in) { change<unsigned short>(o, in); }
__global__ void library(float *o, float s) {
  *o = __uint_as_float(__float_as_uint(o[1] * s) ^ 0x80000000u);
}

// CHECK-LABEL: .entry real(
// CHECK-DAG: neg{{(.ftz)?}}.f32
// CHECK-DAG: abs{{(.ftz)?}}.f32
__global__ void real(float *o, float x, float y) {
  o[0] = -x;
  o[2] = fabsf(y);
}
}
