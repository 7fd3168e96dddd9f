// The checks watch IR that the user gives, even where its results are right.
// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --grid 1 --block 64 --arg 'v=[64]:iota'
// RUN: cuda2ir -arch=sm_90 %s -o %t.ll
// RUN: %{run} --ir %t.ll | FileCheck %s --check-prefix=RIGHT --implicit-check-not=error:
// RIGHT: 4 match

// RUN: sed '/call void @llvm.nvvm.barrier/d' %t.ll > %t.bad.ll
// RUN: %exits 1 %{run} --ir %t.bad.ll --kernel differences --kernel broadcast | FileCheck %s
// CHECK: own-ir.cu:[[@LINE+1]]:{{.*}} error: in the IR but not in the source, {{.*}} of 's'{{.*}} [data-race]
__global__ void differences(int *v) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = v[t];
  __syncthreads();
  v[t] = t ? s[t] - s[t - 1] : 0;
}
// CHECK: own-ir.cu:[[@LINE+1]]:{{.*}} error: in the IR but not in the source, {{.*}} of 'first'{{.*}} [data-race]
__global__ void broadcast(int *v) {
  __shared__ int first;
  if (threadIdx.x == 0) first = v[0] + 3;
  __syncthreads();
  v[threadIdx.x] = first;
}

// With source lines, the finding has the access's line.
// RUN: cuda2ir -arch=sm_90 -lineinfo %s --kernel counts \
// RUN:   | sed -E 's/(%%[^ ]+) = atomicrmw add (ptr[^,]*), i32 1 [^!]*(!dbg ![0-9]+)/\1 = load i32, \2, \3\n%%more = add i32 \1, 1\nstore i32 %%more, \2, \3/' > %t.plain.ll
// RUN: %exits 1 %{run} --ir %t.plain.ll --kernel counts | FileCheck %s --check-prefix=ATOMIC
// ATOMIC: own-ir.cu:[[@LINE+2]]:{{.*}} error: in the IR but not in the source, {{.*}} [data-race]
__global__ void counts(int *v) {
  atomicAdd(v, 1);
}

// The optimiser reads `own` in every thread, and then chooses.
__global__ void speculates(int *v) {
  __shared__ int own;
  int x = v[threadIdx.x];
  if (x == 5) own = 9;
  v[threadIdx.x] = x * x == 25 ? own : 1;
}
