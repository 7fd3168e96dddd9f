// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s
// CHECK-DAG: .extern .shared .align 16 .b8 rows[];
// CHECK-DAG: .extern .shared .align 128 .b8 wider[];

extern __shared__ char rows[][144];
extern __shared__ __align__(128) char wider[];

// CHECK-LABEL: .entry stage(
// CHECK: st.shared.{{v4.b32|v2.b64}}
// CHECK-NOT: st.shared
extern "C" __global__ void stage(char *out, const int4 *in) {
  *((int4 *)&rows[threadIdx.y][0] + threadIdx.x) = in[threadIdx.x];
  __syncthreads();
  *out = rows[1][threadIdx.x] + wider[threadIdx.x];
}

// CHECK-LABEL: .entry fixed(
// CHECK: .shared .align 16 .b8 {{.*}}tile[4096];
// CHECK: st.shared.{{v4.b32|v2.b64}}
// CHECK-NOT: st.shared
extern "C" __global__ void fixed(char *out, const int4 *in) {
  __shared__ char tile[4096];
  *(int4 *)&tile[threadIdx.x * 16] = in[threadIdx.x];
  __syncthreads();
  *out = tile[threadIdx.x];
}

// CHECK-LABEL: .entry anywhere(
// CHECK-COUNT-16: st.shared.b8
extern "C" __global__ void anywhere(char *out, const int4 *in) {
  memcpy(&rows[threadIdx.y][threadIdx.x], in, 16);
  __syncthreads();
  *out = rows[1][threadIdx.x];
}
