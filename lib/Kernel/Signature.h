// What a caller needs to know about a kernel, as plain values. Pointers in IR
// have no element type, so the front end records the source types here and
// they travel with the module as metadata (see Metadata.h).

#pragma once

#include "Support/Diagnostic.h"
#include "Support/Selector.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cuda2ir {

struct Field;

/// A source type with its device layout.
struct ValueType {
  enum KindType {
    Bool,
    Signed, ///< Enumerations take the kind of their underlying type.
    Unsigned,
    Float, ///< IEEE, of 2 (`__half`), 4 or 8 bytes.
    BFloat,
    Pointer, ///< References too. Fields[0] is the pointee.
    Array,   ///< Fields[0] is the element.
    Struct,  ///< Vectors such as `float4` too. Bases come first.
    Handle,  ///< A texture or surface object, or a function pointer.
    Opaque,  ///< Plain bytes: a union, bit-fields, a recursive or incomplete
             ///< type, or `void`. The last two have size 0.
  };
  KindType Kind = Opaque;
  std::string Spelling;
  uint64_t Size = 0;
  uint64_t Alignment = 1;
  bool IsConst = false;
  std::vector<Field> Fields;

  bool operator==(const ValueType &) const;
};

/// A member of a struct, or a parameter of a kernel.
struct Field {
  std::string Name;    ///< Empty for a pointee or an element.
  uint64_t Offset = 0; ///< In the struct, or in the kernel's parameter block.
  ValueType Type;

  bool operator==(const Field &) const = default;
};

inline bool ValueType::operator==(const ValueType &) const = default;

struct KernelSignature {
  std::string Name; ///< Qualified, with template arguments: `ns::k<float, 4>`.
  std::string Symbol; ///< The name of the PTX entry.
  SourcePosition Position;
  /// An unnamed parameter is called `argN`, counting from 0.
  std::vector<Field> Parameters;

  bool operator==(const KernelSignature &) const = default;
};

inline bool selects(std::string_view Selector, const KernelSignature &Kernel) {
  return selects(Selector, Kernel.Name, Kernel.Symbol);
}

} // namespace cuda2ir
