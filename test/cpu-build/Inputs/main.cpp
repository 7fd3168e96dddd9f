// Only the host's compiler sees this file.
#include <cstdio>
#include <cuda_runtime_api.h>

void fill(int *To, int Count);

int main(int Count, char **) {
  int *OnDevice = nullptr, Last = 0;
  cudaMalloc(reinterpret_cast<void **>(&OnDevice), 4 * sizeof(int));
  fill(OnDevice, 3 + Count);
  cudaMemcpy(&Last, OnDevice + 3, sizeof Last, cudaMemcpyDeviceToHost);
  std::printf("last %d\n", Last);
  return cudaFree(OnDevice);
}
