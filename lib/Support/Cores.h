// How much of the machine this process should take.

#pragma once

namespace cuda2ir {

/// A container may see every core of its host and be allowed the time of two.
unsigned usableCores();

/// The threads for one file: what setThreads gave, or else as many as there are
/// idle cores now, so that a parallel build gets no more threads than cores.
unsigned threadsToUse();
void setThreads(unsigned Count);

} // namespace cuda2ir
