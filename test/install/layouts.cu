// A toolkit works in the layout of NVIDIA's installer, of conda and of NVIDIA's wheels. The kernel
// needs the runtime's headers, CCCL, libdevice and ptxas, and its name has nvcc's build number.

// RUN: rm -rf %t && %python %S/Inputs/layouts.py %t
// DEFINE: %{inspect} = cuda2ir inspect %s --no-cache -arch=sm_90
// RUN: %{inspect} --cuda-path=%t/installer | FileCheck %s -DBUILD=71
// RUN: env CUDA_PATH=%t/conda %{inspect} | FileCheck %s -DBUILD=72
// RUN: env CUDA_HOME=%t/wheels12 %{inspect} | FileCheck %s -DBUILD=73
// RUN: %{inspect} --cuda-path=%t/wheels13 | FileCheck %s -DBUILD=74
// CHECK: wave<[[BUILD]]>
// CHECK: registers

#include <cuda/std/cstdint>

__attribute__((__noinline__)) void asInTheCxxLibrary();

template <int Build> __global__ void wave(float *out, cuda::std::int32_t n) { *out = sinf(n); }
template __global__ void wave<__CUDACC_VER_BUILD__>(float *, int);

// Each way to name it leads to its root.
// RUN: mkdir %t/bin && sh -c 'ln -s "$(command -v cuda2ir)" %t/bin/'
// DEFINE: %{bare} = env PATH=%t/bin
// DEFINE: %{root} = FileCheck %s --check-prefix=ROOT -DTOP=%t
// DEFINE: %{site} = lib/python3.11/site-packages
// RUN: %{bare} CONDA_PREFIX=%t/conda cuda2ir doctor | %{root} -DAT=conda
// RUN: %{bare} VIRTUAL_ENV=%t/wheels12 cuda2ir doctor | %{root} -DAT=wheels12/%{site}/nvidia/cuda_nvcc
// RUN: %{bare} CONDA_PREFIX=%t/wheels13 cuda2ir doctor | %{root} -DAT=wheels13/%{site}/nvidia/cu13
// RUN: cuda2ir doctor --cuda-path=%t/conda/targets/x86_64-linux | %{root} -DAT=conda
// RUN: cuda2ir doctor --cuda-path=%t/wheels13/%{site} | %{root} -DAT=wheels13/%{site}/nvidia/cu13
// RUN: cuda2ir doctor --cuda-path=%t/wheels12/%{site}/nvidia/cuda_runtime \
// RUN:   | %{root} -DAT=wheels12/%{site}/nvidia/cuda_nvcc
// ROOT: CUDA Toolkit [[TOP]]/[[AT]] (CUDA
// ROOT: CCCL [[TOP]]/
// ROOT: ptxas [[TOP]]/[[AT]]/bin/ptxas

// PATH comes before an environment, and one without a whole toolkit is passed over.
// RUN: env PATH=%t/bin:%t/installer/bin:%t/conda/bin VIRTUAL_ENV=%t/wheels13 cuda2ir doctor \
// RUN:   | %{root} -DAT=installer
// RUN: %{bare} VIRTUAL_ENV=%t/runtime-only CONDA_PREFIX=%t/conda cuda2ir doctor | %{root} -DAT=conda
// RUN: %exits 3 cuda2ir %s --cuda-path=%t/runtime-only 2>&1 | FileCheck %s --check-prefix=PART
// PART: runtime-only' is no CUDA Toolkit
