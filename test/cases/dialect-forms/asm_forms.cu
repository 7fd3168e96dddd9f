// A register's name pasted after its percent sign, %% without operands, and "C" from a template.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: mov.u32 {{%r[0-9]+}}, %smid;
// CHECK: mov.u32 t, %laneid;
// CHECK: add.rz.f32

#define READ(x, r) asm volatile("mov.u32 %0, %" #r ";" : "=r"(x))
template <int> struct Mode { static constexpr const char name[] = ".rz"; };
__global__ void k(unsigned *o, float *f) {
  READ(*o, smid);
  asm volatile("{ .reg .u32 t; mov.u32 t, %laneid; }");
  asm("add%1.f32 %0, %0, %0;" : "+f"(*f) : "C"(Mode<1>::name));
}
