// A kernel that uses other files cannot be compiled with its own, and a build
// system may link the files without us. So the running program asks cuda2ir.

#include "Cpu/Program.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include <dlfcn.h>

namespace cuda2ir::cpu {
namespace fs = std::filesystem;

/// The cuda2ir that is installed with this library.
static fs::path findTool() {
  Dl_info Own = {};
  dladdr(reinterpret_cast<void *>(findTool), &Own);
  return fs::path(Own.dli_fname).parent_path() / "../bin/cuda2ir";
}

Result<LoadedImage> linkKernel(const LoadedKernel &Which) {
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  fs::path Output = Folder.path() / "linked";
  std::vector<std::string> Command = {findTool(), emulator::LinkFlag,
                                      Which.Symbol, Output};
  for (LoadedImage *Image : Which.Image->Files->Images) {
    Command.push_back(Folder.path() / std::to_string(Command.size()));
    CUDA2IR_TRY(writeFileAtomically(Command.back(), Image->write()));
  }
  CUDA2IR_TRY_VALUE(Ended, runProcess(Command));
  if (Ended.ExitCode)
    return unavailable(Ended.Text);
  CUDA2IR_TRY_VALUE(Bytes, readFile(Output));
  auto Read = emulator::ProgramImage::read(Bytes);
  if (!Read)
    return unavailable("'" + Command[0] + "' is of another version");
  LoadedImage Linked{std::move(*Read)};
  Which.Image->Files->locateVariables(Linked);
  return Linked;
}

} // namespace cuda2ir::cpu
