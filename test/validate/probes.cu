// Mistakes that the launches in the file and plain random values cannot show.
// Each is planted in the IR, and caught on the input that aims at it.
// RUN: rm -rf %t && mkdir %t && cd %t && cuda2ir %s -o good.ll
// DEFINE: %{validate} = cuda2ir validate %s --device=cpu --no-checks
// DEFINE: %{catches} = %exits 1 %{validate} --ir bad.ll --kernel
// RUN: %{validate} --ir good.ll | FileCheck %s --check-prefix=GOOD
// GOOD-COUNT-5: : match:

// RUN: sed 's/fcmp uno/fcmp false/; s/fcmp ord/fcmp true/' good.ll > bad.ll
// RUN: %{catches} clean | FileCheck %s --check-prefix=NAN
// NAN: mismatch: v[{{[0-9]+}}] is nan and cuda2ir -O0 gives 0
// NAN: input: {{.*}} --arg 'v=[65536]:nans(32)'
__global__ void clean(float *v) {
  float &x = v[blockIdx.x * blockDim.x + threadIdx.x];
  x = isnan(x) ? 0 : 2 * x;
}

// The IR no longer reads blockIdx.z, but the source does.
// RUN: sed 's/call .*sreg.ctaid.z()/add i32 0, 0/; s/= tail add/= add/' good.ll > bad.ll
// RUN: %{catches} layers | FileCheck %s --check-prefix=AXIS
// AXIS: mismatch:
// AXIS: input: {{.*}} --grid {{.,1,[23]}}
__global__ void layers(int *out) {
  out[(blockIdx.z * 4 + blockIdx.x) * 32 + threadIdx.x] = 1000;
}

// RUN: sed '/call/s/nctaid.y/nctaid.x/' good.ll > bad.ll
// RUN: %{catches} sides | FileCheck %s --check-prefix=SIDES
// SIDES: mismatch: {{.*}} is 44 and cuda2ir -O0 gives 43
__global__ void sides(int *out) {
  out[blockIdx.y * 8 + blockIdx.x] = gridDim.x * 10 + gridDim.y;
}

// A sum in place of a product is a shorter stride, but for a single block.
// RUN: sed -E 's/= mul[a-z ]* (i32 %%(gridDim.x, %%blockDim.x|blockDim.x, %%gridDim.x))/= add \1/' good.ll > bad.ll
// RUN: %{catches} strided | FileCheck %s --check-prefix=STRIDE
// STRIDE: mismatch:
// STRIDE: input: {{.*}} --grid 1 --block 64
__global__ void strided(int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    out[i] = i + 1000;
}

// What is expected holds for one input, so no other is tried.
// RUN: %{validate} --kernel staged --save saved | FileCheck %s --check-prefix=STAGED
// RUN: %{validate} --kernel staged --expect v=@saved/v.npy | FileCheck %s --check-prefix=STAGED
// STAGED: staged: match:
// STAGED: input: {{.*}} --shared-bytes 128 --arg by=2
__global__ void staged(float *v, float by) {
  extern __shared__ float row[];
  row[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = by * row[31 - threadIdx.x];
}

void launch(float *v, int *out) {
  layers<<<4, 32>>>(out);
  sides<<<dim3(2, 2), 1>>>(out);
  strided<<<4, 64>>>(out, 1000);
  staged<<<1, 32, 32 * sizeof(float)>>>(v, 2);
}
