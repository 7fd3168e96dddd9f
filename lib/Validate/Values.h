// The small languages of the options: numbers, sides and buffers. Each parser
// takes all of its text or fails as a usage error, with a message that the
// caller puts the option's name before.

#pragma once

#include "Bundle/Bundle.h"
#include "Target/Sides.h"

namespace cuda2ir {

std::string_view trimSpaces(std::string_view Text);

/// The bits of a value that fits Type. Integers are decimal or `0x`.
Result<uint64_t> parseScalar(std::string_view Text, ScalarType Type);

/// `X[,Y[,Z]]`
Result<Dim3> parseDim3(std::string_view Text);
std::string formatOption(const Sides &Shape);

Result<double> parseTolerance(std::string_view Text);

/// `[N]`, then `:zeros`, `:iota`, `:random` or `:random(LOW,HIGH)` or nothing.
/// The result has only its Count and Fill.
Result<BufferSpec> parseBuffer(std::string_view Text);

/// An element of another parameter's buffer.
struct ElementAddress {
  std::string Buffer;
  uint64_t Index = 0;
};

/// `&NAME` or `&NAME[INDEX]`. A last bracket is always the index, so the buffer
/// `s.rows[1]` starts at `&s.rows[1][0]`.
Result<ElementAddress> parseAddress(std::string_view Text);

} // namespace cuda2ir
