#include "shared.h"

__device__ int Base = 100;
static __device__ int Own = 2;

static __global__ void count() { Calls += Own; }
void countCall() { count<<<1, 1>>>(); }
