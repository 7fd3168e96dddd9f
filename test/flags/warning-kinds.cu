// RUN: cuda2ir %s --extended-lambda -o %t.ll 2>&1 | grep warning: | count 2
// DEFINE: %{fails} = %exits 1 cuda2ir %s --extended-lambda -o %t.ll
// RUN: %{fails} -Werror cross-execution-space-call 2>&1 | grep 'error: .*calls the host function'
// RUN: %{fails} --Werror=deprecated-declarations 2>&1 | grep 'error: .*deprecated'
// RUN: %{fails} -Werror reorder,default-stream-launch -Wmissing-launch-bounds --Wext-lambda-captures-this \
// RUN:   --Wno-deprecated-declarations -Wno-cross-execution-space-call 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

void onHost() {}
template <class T> __host__ __device__ void onBoth(T) { onHost(); }
[[deprecated]] __device__ int old() { return 2; }

struct Pair {
  int A, B;
  // CHECK: :[[@LINE+1]]:{{.*}}error: {{.*}}[-Wreorder-ctor]
  __device__ Pair() : B(1), A(2) {}
  void run();
};

// CHECK: :[[@LINE+1]]:{{.*}}warning: {{.*}}[-Wmissing-launch-bounds]
__global__ void k(int *out) { *out = old() + Pair().A; onBoth(1); }
template <class F> __global__ void __launch_bounds__(32) call(F f) { f(); }

void Pair::run() {
  // CHECK: :[[@LINE+1]]:{{.*}}warning: {{.*}}[-Wext-lambda-captures-this]
  call<<<1, 1, 0, 0>>>([=] __device__ { return A; });
  call<<<1, 1, 0, 0>>>([this] __device__ { return A; });
  // CHECK: :[[@LINE+1]]:{{.*}}error: {{.*}}[-Wdefault-stream-launch]
  k<<<1, 1>>>(nullptr);
}
