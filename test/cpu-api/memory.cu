// Each kind of memory, copies, sets, symbols and textures, with no finding.
// REQUIRES: nvcc, cpu-runtime
// RUN: cuda2ir-nvcc --device=cpu %s -o %t
// RUN: env CUDA2IR_CPU=-Werror %t

#include "Inputs/expect.h"

__constant__ int Table[4];
__device__ int Total = 7;

__global__ void add(int *V) { V[threadIdx.x] += Table[threadIdx.x]; }
__global__ void sample(cudaTextureObject_t T, float X, float Y, float *Out) {
  *Out = tex2D<float>(T, X, Y);
}
__global__ void load(cudaTextureObject_t T, float *Out) {
  *Out = tex1Dfetch<float>(T, 3);
}

cudaMemoryType typeOf(void *Pointer) {
  cudaPointerAttributes Attributes;
  OK(cudaPointerGetAttributes(&Attributes, Pointer));
  return Attributes.type;
}

void kinds() {
  int Values[4] = {1, 2, 3, 4}, Own[4] = {5, 5, 5, 5}, Read = 0;
  OK(cudaMemcpyToSymbol(Table, Values, sizeof(Values)));
  OK(cudaMemcpyFromSymbol(&Read, Table, 4, 8));
  EXPECT(Read == 3);
  FAILS(cudaMemcpyToSymbol(Values, Values, 4), cudaErrorInvalidSymbol);

  int *Device, *Managed, *Pinned, *Ordered;
  OK(cudaMalloc(&Device, 16));
  OK(cudaMallocManaged(&Managed, 16));
  OK(cudaMallocHost(&Pinned, 16));
  OK(cudaMallocAsync(&Ordered, 16, 0));
  EXPECT(typeOf(Own) == cudaMemoryTypeUnregistered);
  OK(cudaHostRegister(Own, 16, 0));
  for (int *Each : {Device, Managed, Pinned, Ordered, Own}) {
    OK(cudaMemcpy(Each, Values, 16, cudaMemcpyDefault));
    add<<<1, 4>>>(Each);
    EXPECT(fetch(Each + 3) == 8);
  }
  EXPECT(Managed[1] == 4 && Pinned[1] == 4 && Own[1] == 4);
  EXPECT(typeOf(Device) == cudaMemoryTypeDevice);
  EXPECT(typeOf(Managed) == cudaMemoryTypeManaged);
  EXPECT(typeOf(Pinned + 1) == cudaMemoryTypeHost);
  OK(cudaFree(Device));
  OK(cudaFree(Managed));
  OK(cudaFreeHost(Pinned));
  OK(cudaFreeAsync(Ordered, 0));
  OK(cudaHostUnregister(Own));
  FAILS(cudaMalloc(&Device, size_t(1) << 50), cudaErrorMemoryAllocation);
}

void boxes() {
  cudaPitchedPtr Box;
  OK(cudaMalloc3D(&Box, {12, 4, 2}));
  EXPECT(Box.pitch == 512);
  OK(cudaMemset3D(Box, 1, {12, 4, 2}));
  int Two[2] = {8, 9};
  cudaMemcpy3DParms Copy = {};
  Copy.srcPtr = {Two, 4, 4, 2};
  Copy.dstPtr = Box;
  Copy.dstPos = {4, 2, 1};
  Copy.extent = {4, 2, 1};
  Copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&Copy));
  int Rows[8][3];
  OK(cudaMemcpy2D(Rows, 12, Box.ptr, 512, 12, 8, cudaMemcpyDeviceToHost));
  EXPECT(Rows[6][1] == 8 && Rows[7][1] == 9 && Rows[7][2] == 0x01010101);
  FAILS(cudaMemcpy2D(Rows, 8, Box.ptr, 512, 12, 8, cudaMemcpyDeviceToHost),
        cudaErrorInvalidPitchValue);
  OK(cudaFree(Box.ptr));
}

void textures() {
  float Texels[4] = {0, 10, 20, 30}, *Out;
  OK(cudaMalloc(&Out, 16));
  cudaChannelFormatDesc Channels = cudaCreateChannelDesc<float>();
  cudaArray_t Array;
  OK(cudaMallocArray(&Array, &Channels, 2, 2));
  OK(cudaMemcpy2DToArray(Array, 0, 0, Texels, 8, 8, 2, cudaMemcpyDefault));
  cudaResourceDesc Resource = {cudaResourceTypeArray};
  Resource.res.array.array = Array;
  cudaTextureDesc Sampling = {};
  Sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t Texture;
  OK(cudaCreateTextureObject(&Texture, &Resource, &Sampling, nullptr));
  sample<<<1, 1>>>(Texture, 1, 1.5, Out);
  EXPECT(fetch(Out) == 25);
  OK(cudaDestroyTextureObject(Texture));

  OK(cudaMemcpy2DFromArray(Out, 8, Array, 0, 0, 8, 2, cudaMemcpyDefault));
  Resource = {cudaResourceTypeLinear};
  Resource.res.linear = {Out, Channels, 16};
  OK(cudaCreateTextureObject(&Texture, &Resource, &Sampling, nullptr));
  load<<<1, 1>>>(Texture, Out);
  EXPECT(fetch(Out) == 30);
  OK(cudaFreeArray(Array));
  OK(cudaFree(Out));
}

// Memory that a destructor frees is no leak.
struct Owner {
  void *Pointer;
  Owner() { OK(cudaMalloc(&Pointer, 8)); }
  ~Owner() { OK(cudaFree(Pointer)); }
} Global;

int main() {
  kinds();
  boxes();
  textures();
  int *Address;
  OK(cudaGetSymbolAddress((void **)&Address, Total));
  EXPECT(fetch(Address) == 7);
}
