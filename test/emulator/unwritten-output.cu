// A grid that is too small for its output gets a warning.
// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --block 32 --arg n=100
// RUN: %{run} --grid 3 --arg 'v=[100]' | FileCheck %s --implicit-check-not=warning:

__global__ void guarded(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // CHECK: [[@LINE+1]]:{{.*}} warning: the grid of 3 x 1 x 1 leaves v[96] unwritten, and one more block along x would write it here [unwritten-output]
  if (i < n) v[i] = -1;
}
__global__ void unguarded(int *v, int n) {
  // CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} leaves v[96] unwritten{{.*}} [unwritten-output]
  v[blockIdx.x * blockDim.x + threadIdx.x] = -1;
}
__global__ void strides(int *v, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v[i] = -1;
}
__global__ void onePerBlock(int *v, int n) {
  if (threadIdx.x == 0) v[blockIdx.x] = -1;
}

// Not a buffer that is merely large, a grid that was invented, or a sample.
// RUN: %{run} --grid 4 --arg 'v=[1000]' | FileCheck %s --check-prefix=QUIET --implicit-check-not=unwritten-output]
// RUN: %{run} --kernel guarded | FileCheck %s --check-prefix=QUIET --implicit-check-not=unwritten-output]
// RUN: %{run} --grid 3 --blocks 2 --arg 'v=[100]' | FileCheck %s --check-prefix=QUIET --implicit-check-not=unwritten-output]
// Whole blocks may be left out on purpose, so there the size must be given.
// RUN: %{run} --kernel guarded --grid 2 --arg 'v=[100]' | FileCheck %s --check-prefix=BLOCKS
// RUN: %{run} --kernel guarded --grid 2 | FileCheck %s --check-prefix=QUIET --implicit-check-not=unwritten-output]
// BLOCKS: leaves v[64] unwritten
// QUIET: match
