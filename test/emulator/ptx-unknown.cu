// One lane selector leaves the whole statement unsupported.
// RUN: %exits 3 cuda2ir validate %s -arch=sm_80 --device=cpu --grid=1 --block=1 | FileCheck %s

// CHECK: inconclusive: our kernel uses inline PTX `vadd4
extern "C" __global__ void selectors(unsigned *out) {
  asm("vadd4.u32.u32.u32 %0.b0, %0, %0, %0; not.b32 %0, %0;" : "+r"(*out));
}
