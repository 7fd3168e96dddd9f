// Only device code from cuda2ir has this variable.
#ifdef __CUDA2IR__
static __device__ int made_by_cuda2ir;
#endif
