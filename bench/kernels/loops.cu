// Loops that go through memory, as people write them. Run with no argument for
// separate buffers, or with one for buffers that overlap, where the same
// kernels must fall back and still agree with nvcc.

#include <cstdio>
#include <vector>

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void columnSums(const float *a, const float *x, float *y, int n) {
  int j = thread();
  for (int i = 0; i < n; ++i)
    y[j] += a[i * n + j] * x[i];
}

__global__ void rowSums(const float *a, const float *x, float *y, unsigned n) {
  unsigned i = thread();
  for (unsigned j = 0; j < n; ++j)
    y[i] += a[i * n + j] * x[j];
}

__global__ void moments(const float *a, float *sum, float *squares, int n) {
  int j = thread();
  for (int i = 0; i < n; ++i) {
    sum[j] += a[i * n + j];
    squares[j] += a[i * n + j] * a[i * n + j];
  }
}

__global__ void columnMaxima(const float *a, float *best, int n) {
  int j = thread();
  for (int i = 0; i < n; ++i)
    if (a[i * n + j] > best[j])
      best[j] = a[i * n + j];
}

__global__ void window(const float *a, const float *weights, float *y, int n, int side) {
  int i = thread();
  for (int row = 0; row < side; ++row)
    for (int column = 0; column < side; ++column)
      y[i] += a[row * n + column + i] * weights[row * side + column];
}

__global__ void gather(const int *index, const float *x, float *y, int n, int count) {
  int j = thread();
  for (int i = 0; i < count; ++i)
    y[j] += x[index[i * n + j]];
}

__global__ void sweep(float *a, const float *b, int n) {
  int j = thread();
  for (int i = 1; i < n; ++i)
    a[i * n + j] -= a[(i - 1) * n + j] * b[i * n + j];
}

__global__ void rowRecurrence(float *a, const float *b, int n) {
  size_t row = size_t(thread()) * n;
  for (int j = 1; j < n; ++j)
    a[row + j] -= a[row + j - 1] * b[row + j];
}

// What a test must not slow down: many threads with a few iterations each.
__global__ void shortSums(const float *a, float *y, int count) {
  int i = thread();
  for (int k = 0; k < count; ++k)
    y[i] += a[k * gridDim.x * blockDim.x + i];
}

__global__ void shortCopies(const float *a, float *y, int count) {
  int i = thread(), threads = gridDim.x * blockDim.x;
  for (int k = 0; k < count; ++k)
    y[k * threads + i] = 2 * a[k * threads + i];
}

template <class T, class F> static T *upload(size_t count, F value) {
  std::vector<T> host(count);
  for (size_t i = 0; i < count; ++i)
    host[i] = value(i * 2654435761u % 1021);
  T *device;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

int main(int argc, char **) {
  const int n = 2048;
  auto small = [](size_t hash) { return hash / 2048.f - 0.25f; };
  float *a = upload<float>(4 * n * n, small), *b = upload<float>(4 * n * n, small);
  float *x = upload<float>(n, small), *y = upload<float>(2 * n, small);
  int *index = upload<int>(n * n, [](size_t hash) { return int(hash); });
  // Each thread's result then lies in its own input, so there is no race.
  bool overlap = argc > 1;
  float *column = overlap ? a + 7 * n : y;
  int grid = overlap ? 1 : n / 128, block = overlap ? 1 : 128;

  columnSums<<<n / 128, 128>>>(a, x, column, n);
  rowSums<<<grid, block>>>(a, x, overlap ? x + n - 1 : y, n);
  moments<<<n / 128, 128>>>(a, y, overlap ? y : y + n, n);
  columnMaxima<<<n / 128, 128>>>(a, column, n);
  window<<<grid, block>>>(a, x, overlap ? a + 30 * n + 30 : y, n, 31);
  gather<<<grid, block>>>(index, x, overlap ? x + 5 : y, n, n);
  sweep<<<n / 128, 128>>>(a, overlap ? a + n : b, n);
  rowRecurrence<<<grid, block>>>(b + 1, overlap ? b : a, n);
  shortSums<<<n * n / 256, 256>>>(a, overlap ? a + n * n : b, 3);
  shortCopies<<<n * n / 256, 256>>>(a, overlap ? a + n * n : b, 3);
  if (cudaError_t error = cudaDeviceSynchronize()) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
}
