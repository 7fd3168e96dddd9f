// RUN: cuda2ir -arch=sm_90 %s | FileCheck %s
// RUN: cuda2ir -arch=sm_90 %s -ptx | FileCheck %s --check-prefix=PTX

// CHECK-DAG: @taps = {{.*}}addrspace(4) externally_initialized {{.*}}[2 x i32] [i32 3, i32 5]
// PTX-DAG: .const .align 4 .b8 taps[8] = {3, 0, 0, 0, 5
__constant__ int taps[2] = {3, 5};
// CHECK-DAG: @total = {{.*}}addrspace(1) externally_initialized global i32 7
// PTX-DAG: .global .align 4 .u32 total = 7;
__device__ int total = 7;
// CHECK-DAG: @dynamic = external {{.*}}addrspace(3) global [0 x i32]
// PTX-DAG: .extern .shared .align {{[0-9]+}} .b8 dynamic[];
extern __shared__ int dynamic[];

__global__ void kernel(int i) {
  // CHECK-DAG: @_ZZ6kerneliE4tile = internal {{.*}}addrspace(3) externally_initialized global [64 x i32] undef
  // PTX-DAG: .shared .align 4 .b8 _ZZ6kerneliE4tile[256];
  __shared__ int tile[64];
  // PTX: ld.const.
  // PTX: st.shared.
  tile[threadIdx.x] = taps[i];
  __syncthreads();
  // PTX-COUNT-2: ld.shared.
  // PTX: st.global.{{.*}} [total]
  total = tile[i] + dynamic[i];
}
