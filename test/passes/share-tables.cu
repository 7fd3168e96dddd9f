// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 --arg 'out=[64]'

extern "C" {

// CHECK: @table{{.*}} = private unnamed_addr addrspace(1) constant [48 x i8] c"\1F\00\00\00\1C\00
// CHECK-LABEL: @assigned(
// CHECK-NOT: alloca
// CHECK: ret void
__global__ void assigned(int *out) {
  int days[12];
  days[0] = days[2] = days[4] = days[6] = days[7] = days[9] = days[11] = 31;
  days[3] = days[5] = days[8] = days[10] = 30;
  days[1] = 28;
  out[threadIdx.x] = days[threadIdx.x % 12];
}

// CHECK-LABEL: @filled(
// CHECK-NOT: alloca
// CHECK: ret void
__global__ void filled(float *out) {
  float squares[20];
  for (int i = 0; i < 20; ++i)
    squares[i] = i * i * 0.5f;
  out[threadIdx.x] = squares[threadIdx.x % 20];
}

// One element has two values.
// CHECK-LABEL: @changed(
// CHECK: alloca
__global__ void changed(int *out) {
  int values[12];
  for (int i = 0; i < 12; ++i)
    values[i] = 3 * i;
  if (threadIdx.x > 20)
    values[4] = 100;
  out[threadIdx.x] = values[threadIdx.x % 12];
}

// CHECK-LABEL: @indexed(
// CHECK: alloca
__global__ void indexed(int *out) {
  int values[12];
  for (int i = 0; i < 12; ++i)
    values[i] = 3 * i;
  values[threadIdx.x % 5] = 0;
  out[threadIdx.x] = values[threadIdx.x % 12];
}
}
