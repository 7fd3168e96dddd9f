// Buffers as NumPy's .npy files. The kernel's signature decides the type, and a
// file must agree with it: nothing is converted. A vector or a struct of one
// scalar type is that many scalars, any other struct is bytes, and bfloat16,
// which NumPy lacks, is uint16.

#ifndef CUDA2IR_BUNDLE_NPY_H
#define CUDA2IR_BUNDLE_NPY_H

#include "Bundle/Bundle.h"

namespace cuda2ir {

/// The bytes of one or more whole elements, from an array of any shape.
Result<std::string> parseNpy(std::string_view File,
                             const ElementLayout &Element);
Result<std::string> readNpy(const std::filesystem::path &Path,
                            const ElementLayout &Element);

/// An array with a row for each element.
std::string formatNpy(const ElementLayout &Element, std::string_view Bytes);

} // namespace cuda2ir

#endif
