// The device library of count-loads. The pass puts a call of this function
// before each load.

extern "C" __device__ void count_load(const void *address, unsigned long long *counter) {
  if (__isGlobal(address))
    atomicAdd(counter, 1);
}
