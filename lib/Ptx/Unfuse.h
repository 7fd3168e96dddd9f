// PTX without fused multiply-adds. Two compilers may fuse different pairs of
// operations, and so round differently; with none fused they must agree again.
// Editing the PTX, where --fmad=false would compile anew, keeps the very code
// that is in doubt and needs no compiler beside the GPU.
//
//   fma.rn.f32 d, a, b, c;  =>  mul.rn.f32 t, a, b;  add.rn.f32 d, t, c;
//   mul.f32 d, a, b;        =>  mul.rn.f32 d, a, b;  (which ptxas leaves alone)

#pragma once

#include <string>
#include <string_view>

namespace cuda2ir {

/// Only float and double are changed.
std::string unfusePtx(std::string_view Ptx);

} // namespace cuda2ir
