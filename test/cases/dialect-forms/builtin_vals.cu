// Built-in variables converted, bound, captured and passed by reference.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: .local
//
// RUN: %run_on_cpu --block 3,2 --arg 'o=[3]:zeros'
// RUN: %print_buffers | FileCheck %s --check-prefix=CPU
// Twice threadIdx.x, and 2 + 1 + 12 from blockDim.y, gridDim.z and the size.
// CPU: o = [15, 17, 19]

__device__ uint3 id() { return threadIdx; }
__device__ unsigned r(const uint3 &u) { return u.y; }
__global__ void k(unsigned *o) {
  dim3 d = threadIdx;
  uint3 b = blockDim;
  auto [x, y, z] = blockIdx;
  const auto &g = gridDim;
  auto l = [=] { return threadIdx.x; };
  o[d.x] = d.x + b.y + x + y + z + g.z + id().z + r(blockIdx) + l() + sizeof(threadIdx);
}
