// The device code of one source file, compiled for the host. cuda2ir-nvcc
// stores it in the file's object, and the CUDA runtime for the CPU reads it
// from there.

#pragma once

#include "Emulator/Execution/Launch.h"

namespace cuda2ir::emulator {

/// A pointer in a variable's initial value, to another variable.
struct ImagePointer {
  uint64_t Offset = 0, Variable = 0;
  int64_t Addend = 0;
};

struct ImageVariable {
  std::string Symbol, Name;
  uint64_t Size = 0;
  bool IsConstant = false;
  std::string Bytes; ///< Its initial value, which zeros follow.
  std::vector<ImagePointer> Pointers;
};

struct ImageKernel {
  std::string Symbol, Name;
  SourcePosition Position;
  std::vector<std::string> ParameterNames;
  std::optional<uint64_t> MaxThreads;
  std::optional<Dim3> RequiredBlock, Cluster;
  bool NeedsCluster = false;
  /// Why it cannot run, if so. A phrase, like Execution::Detail.
  std::string Problem;
  KernelCode Plain, Observed;
};

struct ProgramImage {
  unsigned Architecture = 0;
  std::vector<ImageVariable> Variables; ///< As in CodeLinks::Variables.
  std::vector<ImageKernel> Kernels;
  std::string Library; ///< A shared library with the entries of the kernels.

  static std::string entrySymbol(size_t Kernel, bool IsObserved) {
    return (IsObserved ? "observed" : "plain") + std::to_string(Kernel);
  }
  std::string write();
  /// Nothing if the bytes are for another build of the emulator.
  static std::optional<ProgramImage> read(std::string_view Bytes);
};

} // namespace cuda2ir::emulator
