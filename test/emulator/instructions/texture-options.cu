// DEFINE: %{run} = cuda2ir validate --device=cpu -arch=sm_90 %s --grid 1 --block 8 --arg 'out=[8]:zeros'
// RUN: %{run} --arg 't=texture(float,8,buffer):iota' | FileCheck %s --check-prefix=RUNS
// RUNS: fetch: match: 7 values written to 'out'

// RUN: %exits 3 %{run} | FileCheck %s --check-prefix=MISSING
// MISSING: inconclusive: 't' has type 'cudaTextureObject_t', which cannot be made up; a texture is given as in
// RUN: %exits 3 %{run} --arg 't=texture(float,8)' | FileCheck %s --check-prefix=ARRAY
// ARRAY: inconclusive: our kernel uses tex1Dfetch on a texture that is not a 'buffer'

// RUN: rm -rf %t && cuda2ir validate -arch=sm_90 %s --arg 't=texture(float,8,buffer)' --reference=O0 --bundle %t
// RUN: FileCheck %s --check-prefix=BUNDLE < %t/bundle.json
// BUNDLE-DAG: "version": 4
// BUNDLE-DAG: "texture": "float,8,buffer"

// RUN: %exits 2 %{run} --arg 't=[8]' 2> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(float3,8)' 2>> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(float,8x0)' 2>> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(float,2x2x2x2)' 2>> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(float,8,cubic)' 2>> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(int,8,linear)' 2>> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(float,8,as-float)' 2>> %t.err
// RUN: %exits 2 %{run} --arg 't=texture(float,8x8,buffer)' 2>> %t.err
// RUN: FileCheck %s < %t.err
// CHECK: expected a texture
// CHECK: begins with its type
// CHECK-COUNT-2: followed by its size
// CHECK: 'cubic' is not one of
// CHECK: 'linear' needs floats
// CHECK: 'as-float' needs integers
// CHECK: a 'buffer' has one dimension

__global__ void fetch(cudaTextureObject_t t, float *out) {
  out[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x);
}
