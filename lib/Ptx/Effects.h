// What PTX does besides computing its results: what it reads, writes and
// orders. Ask here, and do not search the text. A statement that the parser
// could not read has every effect.

#pragma once

#include "Ptx/Parser.h"

namespace cuda2ir::ptx {

/// Each is one bit of Effects.
enum Effect : unsigned {
  ReadsMemory = 1 << 0,
  /// A texture fetch or `ld.global.nc`, whose data no running kernel changes.
  ReadsInvariantMemory = 1 << 1,
  WritesMemory = 1 << 2,
  WritesSurface = 1 << 3,
  Atomic = 1 << 4,
  /// Later loads see what other blocks or earlier kernels have written.
  AcquiresFromDevice = 1 << 5,
  /// A barrier, a warp operation or a matrix operation.
  InvolvesOtherThreads = 1 << 6,
  ReadsClock = 1 << 7,
  ReadsPerformanceCounter = 1 << 8,
  /// Makes a generic address of memory that is not global.
  MakesAddress = 1 << 9,
  /// The effects of the function that is called are not included.
  Calls = 1 << 10,
};
using Effects = unsigned;

Effects effectsOf(const Statement &S);
Effects effectsOf(std::span<const Statement> Statements);

/// The registers that an instruction writes, with `_` for a discarded result.
std::span<const Term> resultsOf(const Statement &S);
/// The operands that an instruction reads: all but its results.
std::span<const Operand> sourcesOf(const Statement &S);

} // namespace cuda2ir::ptx
