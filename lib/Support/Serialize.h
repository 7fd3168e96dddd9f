// Passes values between two processes of one build as raw bytes. One function
// serves both directions, so a struct's fields are listed only once: declare
// `auto fieldsOf(S &)` in this namespace, returning a std::tie of them.

#pragma once

#include <tuple>
#include <type_traits>

namespace cuda2ir {

/// Calls Copy(address, size) for each piece of Value, to write it or to fill
/// it. T is trivially copyable, has fieldsOf, or is a string or a vector.
template <class T> void serialize(const auto &Copy, T &Value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    Copy(reinterpret_cast<char *>(&Value), sizeof Value);
  } else if constexpr (requires { fieldsOf(Value); }) {
    std::apply([&](auto &...Field) { (serialize(Copy, Field), ...); },
               fieldsOf(Value));
  } else {
    auto Size = Value.size();
    serialize(Copy, Size);
    Value.resize(Size);
    if constexpr (std::is_same_v<typename T::value_type, char>)
      Copy(Value.data(), Size);
    else
      for (auto &Element : Value)
        serialize(Copy, Element);
  }
}

} // namespace cuda2ir
