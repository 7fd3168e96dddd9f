// A value that turns out to be undefined only during optimisation is reported at
// its line, and the rest of the kernel stays.
// RUN: cuda2ir %s -arch=sm_90 -o %t.ll 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not='!dbg' < %t.ll
// RUN: %exits 1 cuda2ir %s -arch=sm_90 -Werror -o %t.ll
// RUN: cuda2ir %s -arch=sm_90 -Werror -Wno-undefined-value -o %t.ll

#define KERNEL extern "C" __global__ void

__device__ const int table[4] = {1, 2, 3, 4};

// IR-LABEL: @sumsTooMany(
// IR: store i32 {{[0-9]+}}, ptr %out
KERNEL sumsTooMany(int *out) {
  int sum = 0;
  for (int i = 0; i <= 4; ++i)
    sum += table[i];
  // CHECK-DAG: undefined-warnings.cu:[[@LINE+1]]:8: warning: in 'sumsTooMany', a stored value depends on an undefined value{{.*}} [-Wundefined-value]
  *out = sum;
}

__device__ int entry(const int *entries, int i) { return entries[i]; }

// IR-LABEL: @branchesOutside(
// IR: store i32 5, ptr %out
KERNEL branchesOutside(int *out) {
  int local[4] = {out[1], out[2]};
  // CHECK-DAG: undefined-warnings.cu:[[@LINE+1]]:7: warning: in 'branchesOutside', a branch depends on
  if (entry(local, 7))
    out[9] = 1;
  *out = 5;
}

__device__ int lookUp(int i) { return table[i]; }

// IR-LABEL: @looksUpOutside(
// IR: store i32 5, ptr %out
KERNEL looksUpOutside(int *out) {
  // CHECK-DAG: undefined-warnings.cu:[[@LINE+1]]:7: warning: in 'looksUpOutside', a branch depends on
  if (lookUp(7))
    out[9] = 1;
  *out = 5;
}

struct Unset {
  int member;
  __device__ Unset() {}
  __device__ Unset(const Unset &other) : member(other.member) {}
};
__device__ Unset makeUnset() { return {}; }

// IR-LABEL: @unsetResult(
// IR: store i32 5, ptr %out
KERNEL unsetResult(int *out) {
  // CHECK-DAG: undefined-warnings.cu:[[@LINE+1]]:7: warning: in 'unsetResult', a branch depends on
  if (makeUnset().member)
    out[1] = 1;
  *out = 5;
}

KERNEL writesConstant(int x) {
  // CHECK-DAG: undefined-warnings.cu:[[@LINE+1]]:31: warning: in 'writesConstant', a store to a constant variable is removed
  const_cast<int &>(table[0]) = x;
}

// CHECK-DAG: undefined-warnings.cu:[[@LINE+1]]:8: warning: nothing is left of the kernel 'neverRuns'
KERNEL neverRuns(int *out) {
  *out = 1;
  __builtin_unreachable();
}

// Only a part of the word is ever unset.
KERNEL writtenInParts(unsigned long long *out, int i) {
  union {
    unsigned long long whole;
    unsigned words[2];
    unsigned char bytes[8];
  } parts;
  parts.whole = out[1];
  parts.words[1] = i;
  out[2] = parts.bytes[i];
  *out = parts.whole;
}

// The read outside the table is never made, or its value is never used.
KERNEL quiet(int *out) {
  int next = table[0];
  for (int i = 0; i < 4; ++i) {
    out[i] = next;
    next = table[i + 1];
    if (i < 3)
      out[i + 4] = table[i + 1];
  }
}
