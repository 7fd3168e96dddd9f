// What every CUDA file sees before its first line. Like nvcc, we include the
// toolkit's own cuda_runtime.h, so the declarations and overloads are exactly
// nvcc's. What those headers leave to the compiler is defined in the headers
// beside this one, or lowered by name in lib/Passes.

#pragma clang system_header

// This stays in force to the end of the file; see Dialect/ExecutionSpaces.cpp.
#pragma clang force_cuda_host_device begin

// This must come first, because the toolkit's headers include the C library's.
#include "CLibrary.h"

#include "Attributes.h"

// Clang, unlike nvcc, assumes that their pointers are aligned for their types.
// Renaming them keeps them calls, which lib/Passes then lowers.
#pragma redefine_extname memcpy __cuda2ir_memcpy
#pragma redefine_extname memset __cuda2ir_memset

#include <cmath>
#include <cstdlib>
#include <math.h>
#include <new>
#include <stdlib.h>

// The toolkit redeclares the overloads of <cmath> in ways that only nvcc takes,
// to mark them as device code. Those declarations go to a namespace of their
// own, and the real ones are known to be device code by their header.
#pragma push_macro("__NV_NO_HOST_COMPILER_CHECK")
#undef __NV_NO_HOST_COMPILER_CHECK
#define __NV_NO_HOST_COMPILER_CHECK 1
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_config.h>
#include <cuda_runtime_api.h>
namespace __cuda2ir_toolkit_std {
using namespace std;
}
#define std __cuda2ir_toolkit_std
#define __MATH_FUNCTIONS_HPP__
#include <crt/math_functions.h>
#undef __MATH_FUNCTIONS_HPP__
#undef std
// The definitions come after `#undef std`: CUDA 13.5's add to the real std.
#include <crt/math_functions.hpp>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#pragma pop_macro("__NV_NO_HOST_COMPILER_CHECK")

#include "Builtins.h"

#include <cuda_runtime.h>

#include "AtomicBuiltins.h"
#include "Repairs.h"
#include "Simd.h"
