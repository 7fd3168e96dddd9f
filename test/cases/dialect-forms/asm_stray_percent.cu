// A percent sign that begins neither an operand nor a register.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: rem.u32 [[R:%r[0-9]+]], [[R]], 3; // 100% sure

__global__ void k(unsigned *o) { asm("rem.u32 %0, %0, 3; // 100% sure" : "+r"(*o)); }
