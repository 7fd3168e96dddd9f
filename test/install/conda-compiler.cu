// With no gcc on PATH, nvcc is given the one of its conda environment, though that is not active.
// RUN: rm -rf %t && %python %S/Inputs/layouts.py %t
// RUN: mkdir %t/bin && sh -c 'ln -s "$(command -v cuda2ir)" %t/bin/'
// RUN: printf '#!/bin/sh\necho "$@"\nexit 1\n' > %t/conda/bin/nvcc && chmod +x %t/conda/bin/nvcc
// RUN: cp %t/conda/bin/nvcc %t/conda/bin/x86_64-conda-linux-gnu-g++
// DEFINE: %{validate} = cuda2ir validate %s --cuda-path=%t/conda --no-cache --bundle %t/job
// RUN: %exits 3 env PATH=%t/bin %{validate} 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: -ccbin={{.*}}/conda/bin/x86_64-conda-linux-gnu-g++
// RUN: cp %t/conda/bin/nvcc %t/bin/gcc
// RUN: %exits 3 env PATH=%t/bin %{validate} 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: -ptx
// OWN-NOT: -ccbin

__global__ void one(int *out) { *out = 1; }
