struct Shape {
  __device__ virtual int area() const = 0;
};
extern __device__ int Base;
inline __device__ int Calls = 0;

__device__ int add(const int *From, int Index);
__device__ Shape *makeSquare(int Side);
void countCall();
