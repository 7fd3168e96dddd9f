// The macros are the host compiler's, and from them the C library would choose
// types, attributes and built-ins that only GCC has. It makes those choices
// once, in these headers, so they are shown a GCC as old as Clang claims to be.
// Its inline and fortified functions stay off too: they are host code.

#pragma clang system_header

#pragma push_macro("__OPTIMIZE__")
#pragma push_macro("_FORTIFY_SOURCE")
#undef __OPTIMIZE__
#undef _FORTIFY_SOURCE
#pragma push_macro("__GNUC__")
#pragma push_macro("__GNUC_MINOR__")
#pragma push_macro("__clang__")
#undef __GNUC__
#undef __GNUC_MINOR__
#undef __clang__
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __clang__ 1
#pragma push_macro("__clang_major__")
#pragma push_macro("__clang_minor__")
#undef __clang_major__
#undef __clang_minor__
#define __clang_major__ 22
#define __clang_minor__ 0

#include <features.h>

// The C++ library has a math.h too, which then passes on to the C library's.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS

#pragma pop_macro("__clang_minor__")
#pragma pop_macro("__clang_major__")
#pragma pop_macro("__clang__")
#pragma pop_macro("__GNUC_MINOR__")
#pragma pop_macro("__GNUC__")
#pragma pop_macro("_FORTIFY_SOURCE")
#pragma pop_macro("__OPTIMIZE__")

// GCC 13 has this type built in. The C library has declared the narrower ones.
#if __GNUC__ >= 13 && defined(__SIZEOF_FLOAT128__) && !__HAVE_FLOAT128
typedef __float128 _Float128;
#endif
