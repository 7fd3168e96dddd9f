// CUDA's keywords. The toolkit spells them as attributes that only nvcc knows.

#pragma clang system_header

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__

// `__device__` is `__location__(device)`, and so on. The attributes that begin
// with cuda2ir are those of Dialect/Specifiers.cpp.
#undef __location__
#define __location__(Name) __cuda2ir_location_##Name
#define __cuda2ir_location_host __attribute__((cuda2ir_host))
#define __cuda2ir_location_device __attribute__((cuda2ir_device))
#define __cuda2ir_location_shared __attribute__((cuda2ir_shared))
#define __cuda2ir_location_managed __attribute__((cuda2ir_managed))
#define __cuda2ir_location_global __attribute__((global))
#define __cuda2ir_location_constant __attribute__((constant))
#define __cuda2ir_location_grid_constant __attribute__((grid_constant))
#define __cuda2ir_location_device_builtin __cuda2ir_location_device
#define __cuda2ir_location_device_builtin_texture_type
#define __cuda2ir_location_device_builtin_surface_type
#define __cuda2ir_location_cudart_builtin
#define __cuda2ir_location_nv_pure __attribute__((__pure__))
#undef __inline_hint__
#define __inline_hint__
// Clang knows it as a keyword. CUDA 12's macro would break the C++ library's
// `__attribute__((__noinline__))`.
#undef __noinline__

// Dialect/Symbols.cpp turns each of these into the IR attribute that it names.
#define __cuda2ir_attribute(Name, ...)                                         \
  __attribute__((annotate("cuda2ir:" Name, ##__VA_ARGS__)))
#undef __maxnreg__
#define __maxnreg__(...) __cuda2ir_attribute("nvvm.maxnreg", __VA_ARGS__)
#undef __local_maxnreg__
#define __local_maxnreg__(...)                                                 \
  __cuda2ir_attribute("cuda2ir.local_maxnreg", __VA_ARGS__)
#undef __cluster_dims__
#define __cluster_dims__(...)                                                  \
  __cuda2ir_attribute("nvvm.cluster_dim", ##__VA_ARGS__)

// __block_size__((x, y, z)) or __block_size__((x, y, z), (cx, cy, cz))
#undef __block_size__
#define __block_size__(Block, ...)                                             \
  __cuda2ir_attribute("nvvm.blocksareclusters") __cuda2ir_block_shape Block    \
  __VA_OPT__(__cluster_dims__ __VA_ARGS__)
#define __cuda2ir_block_shape(...)                                             \
  __cuda2ir_attribute("nvvm.reqntid", __VA_ARGS__)

#define __cuda2ir_inline                                                       \
  __device__ __inline__ __attribute__((__always_inline__, __nodebug__))
