; Inline PTX may need all that the toolkit knows, though LLVM stops at 9.0.
; RUN: rm -rf %t && mkdir -p %t/kit/include/crt %t/kit/nvvm/libdevice && cd %t
; RUN: touch kit/include/crt/host_defines.h kit/nvvm/libdevice/libdevice.10.bc
; RUN: echo '#define CUDART_VERSION 13020' > kit/include/cuda_runtime_api.h
; DEFINE: %{ptx} = cuda2ir %s --cuda-path=kit --no-libdevice -arch=sm_90 -ptx
; RUN: %{ptx} | grep -x '.version 9.2'
; RUN: %{ptx} --kernel plain | grep -x '.version 9.0'
; RUN: %{ptx} --ptx-version 9.0 | grep -x '.version 9.0'

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @plain() {
  ret void
}

define ptx_kernel void @inline() {
  call void asm sideeffect "membar.gl;", ""()
  ret void
}
