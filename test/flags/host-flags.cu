// The host compiler's flags change macros, and neither types nor arithmetic.
// RUN: cuda2ir %s -ptx -forward-unknown-to-host-compiler -ffast-math -ffp-contract=off -fshort-wchar \
// RUN:   -Xcompiler -funsigned-char,-fshort-enums,-fpack-struct | FileCheck %s

#include <climits>

enum Small { One };
struct Padded { char C; int I; };
static_assert(sizeof(Small) == 4 && sizeof(Padded) == 8 && sizeof(wchar_t) == 4);
static_assert(char(-1) < 0 && CHAR_MAX == 255);

// CHECK: div.rn.f32
// CHECK: fma.rn.f32
__global__ void k(float *f) { f[0] = f[1] / f[2] * f[3] + f[4]; }
