#include "Driver/DeviceLibrary.h"

#include "Backend/Backend.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

Status linkDeviceLibrary(Module &M, Job Work, const std::string &Path,
                         Diagnostics &Messages) {
  Work.Input = Path;
  Work.Notices.clear();
  Work.Options.KeepDeviceFunctions = true;
  Work.Options.Kernels.clear();
  Work.Options.Instantiations.clear();
  Work.Options.Passes.clear();
  Work.Options.PassPlugins = Work.Options.PreIncludes = {};
  CUDA2IR_TRY_VALUE(Library, Translation::create(Work, Messages));
  // Bitcode carries it over into M's context.
  CUDA2IR_TRY_VALUE(Bitcode, Library.emit(OutputKind::Bitcode, Messages));
  CUDA2IR_TRY_VALUE(Part, readModule(Path, Bitcode, M.getContext(), Messages));
  return linkLibrary(M, std::move(Part), Messages);
}

} // namespace cuda2ir
