// The bytes that a buffer holds before a launch. Each scalar is a function of
// the seed, the buffer's name and its own position, in arithmetic that every
// platform does alike. Bundles store only the recipe, so this function is part
// of their format and must never change for an existing recipe.

#pragma once

#include "Bundle/Bundle.h"

namespace cuda2ir {

/// Padding is zero. Buffer must belong to a run that passes checkRun.
std::string makeInput(const BufferSpec &Buffer, uint64_t Seed);

/// What memory holds before a kernel sets it. Zero would hide a lost store. A
/// perturbed run shows whether a result depends on it.
constexpr char unsetByte(bool IsPerturbed) { return IsPerturbed ? 0x43 : 0x4d; }

/// The bytes of one or more whole elements, from an array of any shape. With
/// MayRound, it may hold wider floats, which are rounded to the element's type.
Result<std::string> parseNpy(std::string_view File,
                             const ElementLayout &Element,
                             bool MayRound = false);
Result<std::string> readNpy(const std::filesystem::path &Path,
                            const ElementLayout &Element,
                            bool MayRound = false);

/// An array with a row for each element.
std::string formatNpy(const ElementLayout &Element, std::string_view Bytes);

} // namespace cuda2ir
