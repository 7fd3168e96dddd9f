// Operands of inline PTX with no comma between them.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: st.release.sys.global.u8 [{{%rd[0-9]+}}], {{%r[0-9]+}};

__global__ void k(unsigned char *flag, unsigned v) {
  asm volatile("st.release.sys.global.u8 [%1], %0;" ::"r"(v) "l"(flag) : "memory");
}
