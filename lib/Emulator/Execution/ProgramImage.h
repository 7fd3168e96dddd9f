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
  bool IsDefined = true; ///< If not, another file has it under this symbol.
  std::string Bytes;     ///< Its initial value, which zeros follow.
  std::vector<ImagePointer> Pointers;
};

struct ImageKernel {
  std::string Symbol, Name;
  SourcePosition Position;
  std::vector<std::string> ParameterNames;
  std::optional<uint64_t> MaxThreads;
  std::optional<Dim3> RequiredBlock, Cluster;
  bool NeedsCluster = false;
  /// It may reach the code or the variables of another file. So it is compiled
  /// again at its first launch, from the Bitcode of all files.
  bool NeedsLinking = false;
  /// Why it cannot run, if so. A phrase, like Execution::Detail.
  std::string Problem;
  KernelCode Plain, Observed;
};

/// `cuda2ir LinkFlag KERNEL OUTPUT IMAGE...` writes an image with one kernel,
/// which is compiled from the Bitcode of all the images.
inline constexpr char LinkFlag[] = "--link-for-cpu";

struct ProgramImage {
  unsigned Architecture = 0;
  std::vector<ImageVariable> Variables; ///< As in CodeLinks::Variables.
  std::vector<ImageKernel> Kernels;
  std::string Library; ///< A shared library with the entries of the kernels.
  /// With `-rdc`: the file's IR, and what it takes to compile that.
  std::string Bitcode, Toolkit;
  std::vector<std::string> LibraryFolders;

  static std::string entrySymbol(size_t Kernel, bool IsObserved) {
    return (IsObserved ? "observed" : "plain") + std::to_string(Kernel);
  }
  std::string write();
  /// Nothing if the bytes are for another build of the emulator.
  static std::optional<ProgramImage> read(std::string_view Bytes);
};

} // namespace cuda2ir::emulator
