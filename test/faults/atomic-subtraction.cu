// The toolkit's headers negate the operand as a signed number, which overflows for the top bit.
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 1 \
// RUN:   --arg 'out=[4]:zeros' --arg odd=3

#include <cassert>
#include <cuda/atomic>

extern "C" __global__ void topBit(unsigned *out, unsigned odd) {
  unsigned top = odd << 31;
  atomicSub(out, top);
  atomicSub(reinterpret_cast<int *>(out + 1), int(top));
  atomicSub_block(out + 2, top);
  cuda::atomic_ref<int>(reinterpret_cast<int &>(out[3])).fetch_sub(int(top));
  for (int i = 0; i < 4; ++i)
    assert(out[i] == 0x80000000u);
}
