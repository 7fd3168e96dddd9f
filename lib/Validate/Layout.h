// Source types nest; bundles and options do not. This flattens a type into its
// leaves, each with the path by which a user would name it.

#pragma once

#include "Bundle/Bundle.h"
#include "Kernel/Signature.h"

namespace cuda2ir {

/// Anything but a struct or an array, or Count of them in a row.
struct TypeLeaf {
  std::string Path; ///< `.pos.x` or `.rows[2].n`; empty for the type itself.
  uint64_t Offset = 0;
  const ValueType *Type = nullptr;
  uint64_t Count = 1;
  bool IsArray = false;
};

/// In order of offset. Fails, with a phrase to follow the type's name, if there
/// are too many to write down.
Result<std::vector<TypeLeaf>> leavesOf(const ValueType &Type);

/// Nothing unless Type is a number that a bundle can hold.
std::optional<ScalarType> scalarTypeOf(const ValueType &Type);

/// The layout of a buffer of Type. What has no known structure, `void` too, is
/// bytes. Fails, with a phrase as above, if we cannot synthesise its values.
Result<ElementLayout> elementLayoutOf(const ValueType &Type);

} // namespace cuda2ir
