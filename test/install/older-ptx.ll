; CUDA 12.9's nvcc gives `__block_size__` no `.blocksareclusters`, which its ptxas does not know.
; RUN: rm -rf %t && mkdir -p %t/kit/include/crt %t/kit/nvvm/libdevice && cd %t
; RUN: touch kit/include/crt/host_defines.h kit/nvvm/libdevice/libdevice.10.bc
; DEFINE: %{ptx} = cuda2ir %s --cuda-path=kit --no-libdevice -arch=sm_90 -ptx
; RUN: echo '#define CUDART_VERSION 12090' > kit/include/cuda_runtime_api.h
; RUN: %{ptx} | FileCheck %s --implicit-check-not=blocksareclusters
; RUN: echo '#define CUDART_VERSION 13000' > kit/include/cuda_runtime_api.h
; RUN: %{ptx} | FileCheck %s --check-prefixes=CHECK,NEW

; CHECK-DAG: .reqntid 64, 2, 1
; CHECK-DAG: .reqnctapercluster 2, 1, 1
; NEW-DAG: .blocksareclusters

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() "nvvm.blocksareclusters" "nvvm.reqntid"="64,2,1" "nvvm.cluster_dim"="2,1,1" {
  ret void
}
