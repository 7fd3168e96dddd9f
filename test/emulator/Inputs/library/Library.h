// Stands for a library's header.

__device__ inline void put(int *p, int value) { *p = value; }

#define TEN(Code) Code Code Code Code Code Code Code Code Code Code
// Too large to be inlined for speed.
__device__ inline void putSlowly(int *p, unsigned value) {
  TEN(TEN(TEN(value = (value * 3 + 1) ^ (value >> 7);)))
  *p = value;
}
