// Shared memory has no atomics on floats or on 64 bits, so ptxas makes a loop
// that retries. If that is the first thing in another loop, it merges the two,
// and yet keeps the outer counter in a register that a warp's threads share. A
// thread that retries then loses rounds, or never ends.
//
// `pmevent.mask 0` does nothing, but ptxas keeps it in front of the inner loop.
// Many atomics are inline PTX, so it is added to the lines that NVPTX printed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// ptxas may find that a generic address is a shared one.
bool mayRetry(StringRef Instruction) {
  if (!Instruction.starts_with("atom.") && !Instruction.starts_with("red."))
    return false;
  if (Instruction.contains(".global") || Instruction.contains(".exch") ||
      Instruction.contains(".async"))
    return false;
  if (Instruction.contains(".cas"))
    return Instruction.ends_with(".b16");
  return !is_contained({"b32", "s32", "u32"}, Instruction.rsplit('.').second);
}

/// Whether ptxas leaves Instruction in its loop. LLVM has already moved out the
/// loads that can be moved.
bool staysInLoop(StringRef Instruction) {
  return is_contained({"ld", "st", "atom", "red"},
                      Instruction.split('.').first) &&
         !Instruction.contains(".param") && !Instruction.contains(".volatile");
}

} // namespace

std::string separateRetryLoops(StringRef Ptx) {
  if (!Ptx.contains("Loop Header: "))
    return Ptx.str();
  std::string Guarded;
  // Whether the block is in a loop, and has nothing yet that stays there.
  bool AtStart = false, InInlinePtx = false;
  size_t Statement = 0;
  for (StringRef Text : split(Ptx.rtrim('\n'), '\n')) {
    auto [Code, Comment] = Text.split("//");
    if (!InInlinePtx) {
      Statement = Guarded.size();
      if (Text.starts_with("$L__BB") || Comment.starts_with(" %bb."))
        AtStart = false;
      AtStart |=
          Comment.contains("Loop Header: ") || Comment.contains("in Loop: ");
    }
    if (Comment.ends_with(" inline asm"))
      InInlinePtx = Comment.ends_with("begin inline asm");
    SmallVector<StringRef> Words;
    if (AtStart)
      SplitString(Code, Words, " \t;{}");
    if (any_of(Words, mayRetry))
      Guarded.insert(Statement, "\tpmevent.mask \t0;\n");
    AtStart &= none_of(Words, staysInLoop);
    Guarded += Text;
    Guarded += '\n';
  }
  return Guarded;
}

} // namespace cuda2ir
