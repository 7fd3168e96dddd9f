// A comment.
#pragma once
#include <vector>
#if __has_include("a.h")
#  include "a.h"
#else
#define A \
  1
#endif
using namespace std;
namespace cg = cooperative_groups;
#include <map> /* Another. */
__global__ void k() {}
