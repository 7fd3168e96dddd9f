// This file has nothing that the host registers.
struct Shape {
  __device__ virtual int area() const = 0;
};
extern __device__ int Base;

namespace {
struct Square : Shape {
  int Side;
  __device__ Square(int Side) : Side(Side) {}
  __device__ int area() const override { return Side * Side; }
};
} // namespace

__device__ int add(const int *From, int Index) {
  static int Count = 0;
  return From[Index] + Base + Count++;
}
__device__ Shape *makeSquare(int Side) { return new Square(Side); }
