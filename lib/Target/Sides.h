// The x, y and z sizes of a grid, a block or a cluster.

#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace cuda2ir {

using Sides = std::array<uint64_t, 3>;

/// `16 x 16 x 1`
inline std::string formatSides(const Sides &Shape) {
  return std::to_string(Shape[0]) + " x " + std::to_string(Shape[1]) + " x " +
         std::to_string(Shape[2]);
}

/// Saturates where the product does not fit.
inline uint64_t productOf(const Sides &Shape) {
  uint64_t Product = 1;
  for (uint64_t Side : Shape)
    if (__builtin_mul_overflow(Product, Side, &Product))
      Product = UINT64_MAX;
  return Product;
}

} // namespace cuda2ir
