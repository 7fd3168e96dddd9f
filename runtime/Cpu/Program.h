// What the files behind Device.h share.

#pragma once

#include "Cpu/Device.h"
#include "Emulator/Execution/ProgramImage.h"

#include <map>

namespace cuda2ir::cpu {

struct LoadedImage;

/// The files that were linked with `-rdc`, or else one file.
struct LinkedFiles {
  std::vector<LoadedImage *> Images;
  std::map<std::string, uint64_t> Variables; ///< Their addresses, by symbol.

  /// Sets Image.Addresses. A variable that no file defines is at 0.
  void locateVariables(LoadedImage &Image) const;
};

/// One source file's device code. It lasts as long as the process does.
struct LoadedImage : emulator::ProgramImage {
  const LinkedFiles *Files = nullptr;
  std::vector<uint64_t> Addresses; ///< Of its variables.
  void *Code = nullptr;            ///< Library, once a launch has needed it.
};

/// Every Kernel is one of these.
struct LoadedKernel : Kernel {
  LoadedImage *Image = nullptr;
  size_t Index = 0; ///< In Image->Kernels.
};

/// An image whose only kernel is this one, compiled with all of its files.
Result<LoadedImage> linkKernel(const LoadedKernel &Which);

/// Returns the address. The variable is filled with zeros.
uint64_t allocateVariable(const emulator::ImageVariable &Variable,
                          bool IsManaged);
/// For Memory::FindInProgram.
std::optional<emulator::Object> findObject(uint64_t Address);
/// A texture object is an index here, plus 1.
std::vector<emulator::Texture> allTextures();
void emptyHeap();

} // namespace cuda2ir::cpu
