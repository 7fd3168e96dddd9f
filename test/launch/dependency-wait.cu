// Loads before cudaGridDependencySynchronize are reported unless their data may be constant.
// RUN: cuda2ir check -arch=sm_90 %s | FileCheck %s --implicit-check-not=warning:
// RUN: cuda2ir check -arch=sm_90 %s -Werror --disable read-before-dependency-wait

__global__ void only_input(const float *in, float *out) {
  // CHECK: :[[@LINE+3]]:13: warning: 'only_input' reads 'in' before it waits {{.*}} [read-before-dependency-wait]
  // CHECK: note: the kernel reads no other buffer after it has waited
  // CHECK: :[[@LINE+2]]:3: note: to fix this, move the read after this wait
  float v = in[threadIdx.x];
  cudaGridDependencySynchronize();
  out[threadIdx.x] = v * in[0];
}

__global__ void weights_first(const float *weights, const float *in, float *out) {
  float w = weights[threadIdx.x];
  cudaGridDependencySynchronize();
  out[threadIdx.x] = w * in[threadIdx.x] + weights[0];
}

__global__ void in_place(const float *gain, float *v, const float *in) {
  float g = *gain;
  // CHECK: :[[@LINE+2]]:15: warning: 'in_place' reads 'v'
  // CHECK: :[[@LINE+3]]:{{.*}} note: it is not constant, as the kernel writes it here
  float old = v[threadIdx.x];
  asm volatile("griddepcontrol.wait;" ::: "memory");
  v[threadIdx.x] = old + g * in[threadIdx.x];
}

struct Arguments { float *gamma, *residual, *in, *out; };
__device__ __noinline__ void wait() { cudaGridDependencySynchronize(); }
__global__ void members(Arguments a) {
  float g = a.gamma[threadIdx.x];
  // CHECK: :[[@LINE+2]]:{{.*}} warning: 'members' reads 'a.residual'
  // CHECK: note: it is not const, and this read of it does wait
  float r = __ldg(a.residual + threadIdx.x);
  wait();
  a.out[threadIdx.x] = g * (r + a.residual[threadIdx.x + 32] + a.in[threadIdx.x]);
}

__global__ void one_thread_waits(float *v) {
  if (threadIdx.x == 0)
    cudaGridDependencySynchronize();
  __syncthreads();
  v[threadIdx.x] *= 2;
}

__global__ void never_waits(float *v) { v[threadIdx.x] *= 2; }

__global__ void suppressed(float *v) {
  float old = v[threadIdx.x]; // cuda2ir: ignore read-before-dependency-wait
  cudaGridDependencySynchronize();
  v[threadIdx.x] = old + 1;
}

__global__ void route(int *ids, const float *table) { ids[threadIdx.x] = table[threadIdx.x] > 0; }
__global__ void gather(const int *ids, const float *table, const float *in, float *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: 'gather' reads 'ids'
  int id = ids[threadIdx.x];
  float t = table[threadIdx.x];
  cudaGridDependencySynchronize();
  out[threadIdx.x] = in[id] * t;
}
void run(int *ids, float *table, float *in, float *out, cudaLaunchConfig_t *early) {
  // CHECK: :[[@LINE+1]]:3: note: this launch writes it
  route<<<1, 32>>>(ids, table);
  cudaLaunchKernelEx(early, gather, ids, table, in, out);
}

__global__ void forgets(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }
template <class... Arguments> void launch(void (*kernel)(Arguments...), bool allowed, Arguments... arguments) {
  cudaLaunchAttribute early[1];
  early[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early[0].val.programmaticStreamSerializationAllowed = allowed;
  cudaLaunchConfig_t config = {1, 32};
  config.attrs = early;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, kernel, arguments...);
}
void run_early(const float *weights, float *in, float *out, bool allowed) {
  launch(never_waits, false, out);
  launch(one_thread_waits, allowed, out);
  // CHECK: warning: this launch lets 'forgets' start {{.*}} [read-before-dependency-wait]
  // CHECK: note: to fix this, call cudaGridDependencySynchronize() before this read of 'in'
  launch(forgets, allowed, weights, in);
  launch(weights_first, true, weights, (const float *)in, out);
}
