// Surface objects and cubemaps.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: %t
// RUN: env CUDA2IR_CPU=--no-checks %t

#include "Inputs/expect.h"

#include <string>

__global__ void write(cudaSurfaceObject_t To, int Rows) {
  short X = threadIdx.x, Y = threadIdx.y;
  // RACE: surfaces.cu:[[#@LINE+1]]:{{.*}} [data-race]
  surf2Dwrite(make_short2(X, -Y), To, 4 * X, Y % Rows);
}
__global__ void read(cudaSurfaceObject_t From, short2 *Out) {
  Out[0] = surf2Dread<short2>(From, 8, 1);
  Out[1] = surf2Dread<short2>(From, 400, 7, cudaBoundaryModeClamp);
  Out[2] = surf2Dread<short2>(From, -4, 1, cudaBoundaryModeZero);
  surf2Dwrite(make_short2(9, 9), From, 16, 0, cudaBoundaryModeZero);
}
__global__ void layer(cudaSurfaceObject_t To) {
  for (int Face = 0; Face < 6; ++Face)
    surfCubemapwrite(10.f * Face + 2 * threadIdx.y + threadIdx.x, To,
                     4 * threadIdx.x, threadIdx.y, Face);
}
__global__ void look(cudaTextureObject_t Cube, float *Out) {
  Out[0] = texCubemap<float>(Cube, 2, 1, -1);
  Out[1] = texCubemap<float>(Cube, -2, -1, -1);
  Out[2] = texCubemap<float>(Cube, 1, 2, 1);
  Out[3] = texCubemap<float>(Cube, -1, -2, 1);
  Out[4] = texCubemap<float>(Cube, 1, 1, 2);
  Out[5] = texCubemap<float>(Cube, 1, -1, -2);
}

static cudaResourceDesc makeArray(cudaChannelFormatDesc Channels,
                                  cudaExtent Extent, unsigned Flags) {
  cudaResourceDesc Resource = {cudaResourceTypeArray};
  OK(cudaMalloc3DArray(&Resource.res.array.array, &Channels, Extent,
                       cudaArraySurfaceLoadStore | Flags));
  return Resource;
}

int main(int Count, char **Arguments) {
  std::string Case = Count > 1 ? Arguments[1] : "";
  cudaResourceDesc Image = makeArray(cudaCreateChannelDesc<short2>(), {4, 3}, 0);
  cudaSurfaceObject_t Surface;
  OK(cudaCreateSurfaceObject(&Surface, &Image));
  // RUN: not %t race 2>&1 | FileCheck %s --check-prefix=RACE
  // RUN: not --crash %t outside 2>&1 | FileCheck %s --check-prefix=OUTSIDE
  // OUTSIDE: goes outside a surface
  write<<<1, dim3(Case == "outside" ? 5 : 4, 3)>>>(Surface, Case == "race" ? 2 : 3);
  OK(cudaDeviceSynchronize());
  if (Case == "race")
    return 0;

  short2 *Pairs, Whole[3][4];
  OK(cudaMallocManaged(&Pairs, 3 * sizeof(short2)));
  read<<<1, 1>>>(Surface, Pairs);
  OK(cudaMemcpy2DFromArray(Whole, 16, Image.res.array.array, 0, 0, 16, 3,
                           cudaMemcpyDeviceToHost));
  EXPECT(Pairs[0].x == 2 && Pairs[0].y == -1);
  EXPECT(Pairs[1].x == 3 && Pairs[1].y == -2);
  EXPECT(Pairs[2].x == 0 && Pairs[2].y == 0);
  EXPECT(Whole[1][0].x == 0 && Whole[1][0].y == -1 && Whole[0][3].x == 3);
  OK(cudaDestroySurfaceObject(Surface));

  Image = makeArray(cudaCreateChannelDesc<float>(), {2, 2, 6}, cudaArrayCubemap);
  OK(cudaCreateSurfaceObject(&Surface, &Image));
  layer<<<1, dim3(2, 2)>>>(Surface);
  cudaTextureObject_t Cube;
  cudaTextureDesc Sampling = {};
  OK(cudaCreateTextureObject(&Cube, &Image, &Sampling, nullptr));
  float *Seen;
  OK(cudaMallocManaged(&Seen, 6 * sizeof(float)));
  look<<<1, 1>>>(Cube, Seen);
  OK(cudaDeviceSynchronize());
  const float Expected[] = {1, 12, 23, 30, 41, 52};
  for (int Face = 0; Face < 6; ++Face)
    EXPECT(Seen[Face] == Expected[Face]);
  return cudaDeviceReset();
}
