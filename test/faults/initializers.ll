; Initialisers that NVPTX misprints. LLC shows each fault in plain llc.
;
; RUN: llc -mcpu=sm_90 -mattr=+ptx80 %s -o - | FileCheck %s --check-prefixes=LLC
; RUN: cuda2ir --passes=no-op-module -arch=sm_90 %s -o %t.ptx
; RUN: FileCheck %s --check-prefixes=OURS < %t.ptx
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.o
target triple = "nvptx64-nvidia-cuda"

; LLC: padded[16] = {1, 0, 2, 0, 3, 0, 9};
; OURS: .align 8 .b8 padded[16] = {1, 0, 2, 0, 3, 0, 0, 0, 9};
@padded = addrspace(1) global { <3 x i16>, i8 } { <3 x i16> <i16 1, i16 2, i16 3>, i8 9 }

; LLC: odd[8] = {1, 0, 0, 2};
; OURS: odd[8] = {1, 0, 0, 0, 2};
@odd = addrspace(1) global [2 x i24] [i24 1, i24 2]

; LLC: lone = 0d3FF0000000000000;
; OURS: .align 2 .b8 lone[2] = {0, 60};
@lone = addrspace(1) global half 1.0

; LLC: pointing[{{.*}}] =
; OURS: .u64 pointing[2] = {12885032961, lone};
@pointing = addrspace(1) global { <3 x i16>, ptr addrspace(1) }
  { <3 x i16> <i16 1, i16 2, i16 3>, ptr addrspace(1) @lone }
