// DEFINE: %{run} = cuda2ir validate %s --device=cpu --grid=1 --block=1
// RUN: %{run} -DFUSES=1 -DFLUSHES=0
// RUN: %{run} -DFUSES=0 -DFLUSHES=1 --fmad=false --ftz=true

#include "Inputs/Known.h"

extern "C" __global__ void modes(int *done) {
  float x = 1 + 0x1p-12f;
  assert(opaque(x) * opaque(x) - opaque(1 + 0x1p-11f) == (FUSES ? 0x1p-24f : 0));
  assert(__fmul_rn(opaque(x), x) - opaque(1 + 0x1p-11f) == 0);

  assert(bits(real(0x80000003) * opaque(2.f)) == (FLUSHES ? 0x80000000 : 0x80000006));
  assert((real(1) > 0) == !FLUSHES);
  // Inline PTX says for itself whether it flushes.
  assert(PTX("add.f32 %0, %1, %2;", 1, 2) == 3);
  assert(PTX("add.ftz.f32 %0, %1, %2;", 1, 2) == 0);
  done[threadIdx.x] = -1;
}
