// Shared memory has no atomics on floats or on 64 bits, so ptxas makes a loop
// that retries. If that is the first thing in another loop, it merges the two,
// and yet keeps the outer counter in a register that a warp's threads share. A
// thread that retries then loses rounds, or never ends.
//
// `pmevent.mask 0` does nothing, but ptxas keeps it in front of the inner loop.
// Many atomics are inline PTX, so it is added to the lines that NVPTX printed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// ptxas may find that a generic address is a shared one.
bool mayRetry(const ptx::Statement &S) {
  if (!is_contained({"atom", "red"}, S.mnemonic()) || S.has("global") ||
      S.has("exch") || S.has("async"))
    return false;
  if (S.has("cas"))
    return S.has("b16");
  return !S.has("b32") && !S.has("s32") && !S.has("u32");
}

/// Whether ptxas leaves S in its loop. LLVM has already moved out the loads
/// that can be moved.
bool staysInLoop(const ptx::Statement &S) {
  return is_contained({"ld", "st", "atom", "red"}, S.mnemonic()) &&
         !S.has("param") && !S.has("volatile");
}

/// What LLVM prints in front of an instruction for the sake of a debugger.
bool isDebugInfo(const ptx::Statement &S) {
  return S.Name == ".loc" || S.Name.starts_with("$L__tmp");
}

} // namespace

void separateRetryLoops(const ptx::Function &F, PrintedPtx &Ptx) {
  PtxOrigin Current;
  // Where the current machine instruction starts, after its debug information.
  size_t Start = 0;
  // Whether the block is in a loop, and no earlier line of it stays there.
  bool AtLoopStart = false, Stays = false;
  for (const ptx::Statement &S : F.Body) {
    const PtxOrigin &Next = Ptx.originOf(S);
    if (Next.Block != Current.Block)
      AtLoopStart = Next.IsInLoop;
    if (Next.Offset != Current.Offset)
      Start = Next.Offset;
    Current = Next;
    if (isDebugInfo(S) && Ptx.offsetOf(Ptx.linesOf(S.Text)) == Start)
      Start += Ptx.linesOf(S.Text).size() + 1;
    if (AtLoopStart && mayRetry(S)) {
      Ptx.insertBefore(Ptx.Text.substr(Start), "\tpmevent.mask \t0;\n");
      AtLoopStart = false;
    }
    Stays |= staysInLoop(S);
    if (S.EndsLine && std::exchange(Stays, false))
      AtLoopStart = false;
  }
}

} // namespace cuda2ir
