// Compares what two launches left in a buffer, scalar by scalar. Agreement
// alone proves little: two kernels that do nothing agree. So the comparison
// also looks at the input, and counts the values that are evidence.

#pragma once

#include "Bundle/Bundle.h"
#include "Bundle/Verdict.h"

namespace cuda2ir {

struct BufferComparison {
  std::optional<BufferMismatch> Mismatch;
  uint64_t ChangedByUs = 0, ChangedByReference = 0;
  /// Finite values that both sides changed, and on which they agree.
  uint64_t Evidence = 0;
};

/// Integers must be equal. Floats may differ by the absolute tolerance plus the
/// relative one times the reference. NaN agrees only with NaN, and an infinity
/// only with itself.
bool scalarsAgree(ScalarType Type, uint64_t Ours, uint64_t Reference,
                  const Tolerances &Tolerance);

/// All three hold Buffer.bytes() bytes. Unless Tolerance sets a bound, a float
/// may also differ by the rounding of a long sum; see Compare.cpp. TermScale is
/// the size that such a sum of the kernel's input would have, if that is known.
BufferComparison compareBuffer(const BufferSpec &Buffer,
                               const Tolerances &Tolerance,
                               std::string_view Input, std::string_view Ours,
                               std::string_view Reference,
                               double TermScale = 0);

/// Compares one of Run's buffers, with the run's input and tolerances.
BufferComparison compareInRun(const KernelRun &Run, const BufferSpec &Buffer,
                              std::string_view Ours,
                              std::string_view Reference);

} // namespace cuda2ir
