static __global__ void scale(int *values) { values[threadIdx.x] *= 2; }

void twice(int *values) { scale<<<1, 64>>>(values); }
