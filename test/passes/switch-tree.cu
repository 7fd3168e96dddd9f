// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s --implicit-check-not=brx
// CHECK: .entry tail(

extern "C" __global__ void tail(volatile int *out, int n) {
  switch (n) {
  case 6: out[6] = 1; [[fallthrough]];
  case 5: out[5] = 2; [[fallthrough]];
  case 4: out[4] = 3; [[fallthrough]];
  case 3: out[3] = 4; [[fallthrough]];
  case 2: out[2] = 5; [[fallthrough]];
  case 1: out[1] = 6;
  }
}
