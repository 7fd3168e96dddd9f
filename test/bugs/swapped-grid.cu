// The grid's axes are swapped.
// RUN: %{validate} 2>&1 | grep 'warning: .*\[unwritten-output\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void brighten(float *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    image[y * width + x] = x + y;
}

void run() {
  int width = 200, height = 50;
  float *image;
  cudaMalloc(&image, width * height * sizeof(float));
  unsigned across = (width + 15) / 16, down = (height + 15) / 16;
  brighten<<<PICK(dim3(down, across), dim3(across, down)), dim3(16, 16)>>>(image, width, height);
}
