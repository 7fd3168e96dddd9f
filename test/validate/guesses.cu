// A kernel that reads threadIdx.y, as cooperative groups do, still gets whole
// warps in a row if its launch has only one row.
// RUN: cuda2ir validate %s --device=cpu | FileCheck %s --implicit-check-not=data-race
// CHECK: input: {{.*}} --block 256 --arg
__global__ void rank(int *out) {
  out[threadIdx.y * blockDim.x + threadIdx.x] = 1000;
}

void launch(int *out, int threads) { rank<<<1, threads>>>(out); }

// Rows that are a pitch of bytes apart do not overlap.
// CHECK: pitched: match: 3600 values
__global__ void pitched(float *image, size_t pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    ((float *)((char *)image + y * pitch))[x] += 1;
}

// Host code that we cannot follow may well keep its grid to one block.
// CHECK: unfollowed: match
// CHECK-NEXT: the invented input does not seem to suit the kernel
__global__ void unfollowed(int *out) { out[threadIdx.x] = 1000 + blockIdx.x; }

int blocks();
void launch(int *out) { unfollowed<<<blocks(), 32>>>(out); }
