__global__ void fillKernel(int *To) { To[threadIdx.x] = 10 * threadIdx.x; }

void fill(int *To, int Count) { fillKernel<<<1, Count>>>(To); }
