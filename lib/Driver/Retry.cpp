#include "Driver/Retry.h"

#include "Driver/Translate.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cuda2ir {

/// Puts a file with the text that we kept in the place of standard input.
static bool rewindStandardInput() {
  // It is empty if another reader took it, as for `--options-file /dev/stdin`.
  const Result<std::string> &Text = readStandardInput();
  if (!Text || Text->empty())
    return false;
  int Copy = ::memfd_create("stdin", MFD_CLOEXEC);
  bool Done = Copy >= 0 && writeAll(Copy, *Text, "") &&
              ::dup2(Copy, STDIN_FILENO) == STDIN_FILENO;
  ::close(Copy);
  return Done;
}

bool rewindInputs() {
  for (const std::string &Path : notedInputs())
    if (struct stat Info; ::stat(Path.c_str(), &Info) == 0 &&
                          !S_ISREG(Info.st_mode) && !S_ISDIR(Info.st_mode) &&
                          !(Path == "/dev/stdin" && rewindStandardInput()))
      return false;
  return true;
}

} // namespace cuda2ir
