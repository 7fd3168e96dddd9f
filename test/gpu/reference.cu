// RUN: cuda2ir validate %s --device=gpu --grid 1 --block 64 --arg 'in=[64]' --arg 'out=[64]' \
// RUN:   --kernel shifted --reference-kernel doubled | grep ': match: 64 values'
// RUN: %exits 1 cuda2ir validate %s --device=gpu --grid 1 --block 64 --arg 'in=[64]' \
// RUN:   --arg 'out=[64]' --kernel counted --reference-kernel doubled | grep mismatch

// A counter that only one side has changed is left out.
// RUN: cuda2ir %s -arch=native -DSTEP=2 -o %t.ll
// RUN: cuda2ir validate %s --device=gpu --grid 1 --block 64 --arg 'in=[64]' --arg 'out=[64]' \
// RUN:   --kernel counted --ir %t.ll --ignore calls --save %t.saved | grep ': match: 64 values'
// RUN: tail -c 4 %t.saved/calls.npy | od -An -td4 | grep -w 128

#ifndef STEP
#define STEP 1
#endif

__device__ int calls;

__global__ void doubled(const unsigned *in, unsigned *out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];
}

__global__ void shifted(const unsigned *in, unsigned *out) {
  out[threadIdx.x] = in[threadIdx.x] << 1;
}

__global__ void counted(const unsigned *in, unsigned *out) {
  atomicAdd(&calls, STEP);
  out[threadIdx.x] = 2 * in[threadIdx.x] + 1;
}
