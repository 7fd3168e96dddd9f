// One kernel, loaded into this process by ORC, with an EmulatedGpu of its own.

#pragma once

#include "Emulator/HostCode.h"

namespace cuda2ir::emulator {

class CompiledKernel {
public:
  /// A failure's message is a phrase, like Execution::Detail.
  static Result<std::unique_ptr<CompiledKernel>>
  compile(const llvm::Module &Whole, const std::string &Symbol,
          const CompileSettings &Settings);
  ~CompiledKernel();

  Execution launch(const KernelRun &Run, const LaunchSettings &Settings);
  const std::vector<Location> &locations() const;

private:
  struct Impl;
  CompiledKernel() = default;

  std::unique_ptr<Impl> Own;
};

} // namespace cuda2ir::emulator
