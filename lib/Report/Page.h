// The files in Page/, which the build embeds in the program.

#pragma once

#include <span>

namespace cuda2ir {

struct PageFile {
  const char *Name, *Text;
};
std::span<const PageFile> pageFiles();

} // namespace cuda2ir
