template <int N> __device__ int inner(int x) {
  return __shfl_xor_sync(~0u, x, N); // </script><!-- {{data}} <script>window.broken = 1</script>
}
template <int N> __global__ void outer(int *v) {
  v[threadIdx.x] = inner<N>(v[0]);
}
void run(int *v) { outer<1><<<1, 2048>>>(v); }
