#include "Command.h"

#include <filesystem>
#include <iostream>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/// Clang and LLVM follow pointers all over their heap, which is faster in huge
/// pages. Most systems give those only on request, and only to a range that
/// exists, so grow the heap at once. Memory is used only when it is touched.
static void useHugePages() {
  constexpr int Mebibyte = 1 << 20, Reserved = 512 * Mebibyte;
  // The first pages stay small, so that a short run need not clear a huge one.
  char *Begin = static_cast<char *>(::sbrk(0)) + Mebibyte;
  ::mallopt(M_TRIM_THRESHOLD, 2 * Reserved);
  ::mallopt(M_MMAP_THRESHOLD, 32 * Mebibyte);
  ::mallopt(M_TOP_PAD, Reserved);
  void *volatile Growth = std::malloc(Mebibyte);
  std::free(Growth);
  ::mallopt(M_TOP_PAD, Mebibyte);
  if (char *End = static_cast<char *>(::sbrk(0)); End > Begin)
    ::madvise(Begin, End - Begin, MADV_HUGEPAGE);
}

int main(int Argc, char **Argv) {
  cuda2ir::reportCrashes(Argc, Argv);
  std::vector<std::string> Words(Argv + 1, Argv + Argc);
  std::filesystem::path Name = std::filesystem::path(Argv[0]).filename();
  if (Name == "cuda2ir-nvcc")
    return cuda2ir::runAsNvcc(Words, std::cout, std::cerr);
  useHugePages();
  if (Name == "cicc")
    return cuda2ir::runAsCicc(Words, std::cerr);
  if (auto Status = cuda2ir::runAsLinker(Words, std::cerr))
    return *Status;
  return int(cuda2ir::runTool(Words, std::cout, std::cerr));
}
