// The work of samples/matrix_add.cu as a plain loop. Prints the seconds that
// each of several passes took, on memory that is already mapped.

#include <chrono>
#include <cstdio>
#include <vector>

// Apart from its caller, so that it knows no more than the kernel does.
[[gnu::noinline]] void matrixAdd(const float *A, const float *B, float *Sum,
                                 int N) {
  for (int Row = 0; Row < N; ++Row)
    for (int Column = 0; Column < N; ++Column)
      Sum[Row * N + Column] = A[Row * N + Column] + B[Row * N + Column];
}

int main() {
  volatile int Side = 1024;
  size_t Count = size_t(Side) * Side;
  std::vector<float> A(Count, 1), B(Count, 2), Sum(Count);
  for (int Pass = 0; Pass < 9; ++Pass) {
    auto Start = std::chrono::steady_clock::now();
    matrixAdd(A.data(), B.data(), Sum.data(), Side);
    std::chrono::duration<double> Taken =
        std::chrono::steady_clock::now() - Start;
    std::printf("%.9f\n", Taken.count());
  }
  return Sum.back() != 3;
}
