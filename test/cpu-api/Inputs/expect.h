// For programs that check themselves. A failure prints its line and aborts.

#pragma once

#include <cstdio>
#include <cstdlib>

#define EXPECT(Condition)                                                      \
  do {                                                                         \
    if (!(Condition)) {                                                        \
      fprintf(stderr, "line %d: expected %s\n", __LINE__, #Condition);         \
      abort();                                                                 \
    }                                                                          \
  } while (0)
#define OK(Call) EXPECT((Call) == cudaSuccess)
/// The call fails, and cudaGetLastError gives its error once.
#define FAILS(Call, Error)                                                     \
  EXPECT((Call) == Error && cudaGetLastError() == Error && !cudaGetLastError())

template <class T> T fetch(const T *OnDevice) {
  T Value;
  OK(cudaMemcpy(&Value, OnDevice, sizeof(T), cudaMemcpyDeviceToHost));
  return Value;
}
