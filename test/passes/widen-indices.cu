// RUN: cuda2ir %s -arch=sm_90 -O0 --passes='function(sroa,early-cse,cuda2ir-widen-indices)' | FileCheck %s
// RUN: cuda2ir validate %s --device=cpu --kernel many --grid 1 --block 1 --arg i=-2 --arg 'in=[260]:iota' \
// RUN:   --arg 'out=[1]:zeros' --save %t
// The sum of 1 to 256.
// RUN: tail -c 4 %t/out.npy | od -An -i | grep -w 32896

#define FOUR(F, K) F(K) F(K + 1) F(K + 2) F(K + 3)
#define SIXTEEN(F, K) FOUR(F, K) FOUR(F, K + 4) FOUR(F, K + 8) FOUR(F, K + 12)
#define SIXTY_FOUR(F, K) SIXTEEN(F, K) SIXTEEN(F, K + 16) SIXTEEN(F, K + 32) SIXTEEN(F, K + 48)
#define ADD(K) sum += in[at + (K)];

// CHECK-LABEL: @many(
// CHECK: [[WIDE:%.*]] = sext i32
// CHECK-NOT: sext
// CHECK: add nsw i64 [[WIDE]], 258
extern "C" __global__ void many(int *out, const int *in, int i) {
  int at = i + threadIdx.x, sum = 0;
  SIXTY_FOUR(ADD, 3) SIXTY_FOUR(ADD, 67) SIXTY_FOUR(ADD, 131) SIXTY_FOUR(ADD, 195)
  *out = sum;
}

// CHECK-LABEL: @few(
// CHECK-NOT: add nsw i64
extern "C" __global__ void few(int *out, const int *in, int i) {
  int at = i + threadIdx.x, sum = 0;
  SIXTY_FOUR(ADD, 3)
  *out = sum;
}
