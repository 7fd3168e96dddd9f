// A static kernel's struct parameter keeps its alignment under -rdc.
// RUN: cuda2ir -arch=sm_80 -rdc=true %s -o %t.ptx && ptxas -arch=sm_80 -c %t.ptx -o %t.o
// RUN: FileCheck %s --implicit-check-not=.visible < %t.ptx
// CHECK: {{^}}.entry
// CHECK: .param .align 4 .b8 {{.*}}_param_1[4]
// RUN: cuda2ir -arch=sm_80 -rdc=true %s | llc -mcpu=sm_80 | FileCheck %s --check-prefix=FAULT
// FAULT: .param .align 16 .b8 {{.*}}_param_1[4]

struct Small { int x; };
static __global__ void k(char c, Small s, int *p) { *p = c + s.x; }
