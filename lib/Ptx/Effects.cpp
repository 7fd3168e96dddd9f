#include "Ptx/Effects.h"

#include <algorithm>

namespace cuda2ir::ptx {

using Names = std::initializer_list<std::string_view>;

static bool is(const Statement &S, Names Mnemonics) {
  return std::ranges::count(Mnemonics, S.mnemonic());
}

static bool hasAny(const Statement &S, Names Modifiers) {
  return std::ranges::any_of(Modifiers, [&](auto M) { return S.has(M); });
}

static bool hasBracket(std::string_view Text) {
  return Text.find('[') != Text.npos;
}

/// An instruction with an address writes there unless it is known not to.
static Effects memoryEffectsOf(const Statement &S) {
  if (!std::ranges::any_of(S.Operands, hasBracket, &Operand::Text))
    return 0;
  if (S.Name.starts_with("ld.global.nc.") || is(S, {"tex"}))
    return ReadsInvariantMemory;
  if (S.Name.starts_with("wmma.load.") ||
      is(S, {"ld", "ldu", "ldmatrix", "tld4", "txq", "suld", "suq", "prefetch",
             "prefetchu", "applypriority", "createpolicy", "mov", "cvta"}))
    return ReadsMemory;
  return is(S, {"st", "stmatrix", "sust"}) ? WritesMemory
                                           : ReadsMemory | WritesMemory;
}

static bool acquiresFromDevice(const Statement &S) {
  if (is(S, {"membar"}))
    return hasAny(S, {"gl", "sys"});
  if (is(S, {"griddepcontrol"}))
    return S.has("wait");
  return hasAny(S, {"gpu", "sys"}) && (hasAny(S, {"acquire", "acq_rel"}) ||
                                       (is(S, {"fence"}) && !S.has("proxy")));
}

static bool makesAddress(const Statement &S) {
  return is(S, {"mapa", "alloca", "stacksave"}) ||
         (is(S, {"cvta"}) && !hasAny(S, {"to", "global"}));
}

static Effects effectsOfReading(std::string_view Register) {
  if (Register.starts_with("%clock") || Register.starts_with("%globaltimer"))
    return ReadsClock;
  if (Register.starts_with("%pm") && Register.find_first_of("01234567") == 3)
    return ReadsPerformanceCounter;
  return 0;
}

Effects effectsOf(const Statement &S) {
  if (S.Kind == Statement::Unknown)
    return ~Effects();
  // Code that declares an array of its own is no function of its operands.
  if (S.Kind != Statement::Instruction)
    return hasBracket(S.Text) ? ReadsMemory : Effects();
  Effects Found = memoryEffectsOf(S);
  if (is(S, {"sust", "sured"}))
    Found |= WritesSurface;
  if (is(S, {"atom", "red", "sured"}) || S.Name.starts_with("multimem.red."))
    Found |= Atomic;
  if (acquiresFromDevice(S))
    Found |= AcquiresFromDevice;
  if (S.has("sync") || is(S, {"bar", "barrier", "mbarrier", "shfl", "vote",
                              "activemask", "mma", "wmma", "wgmma"}))
    Found |= InvolvesOtherThreads;
  if (makesAddress(S))
    Found |= MakesAddress;
  if (is(S, {"call"}))
    Found |= Calls;
  for (const Operand &Source : sourcesOf(S))
    for (const Term &Read : Source.Terms)
      Found |= effectsOfReading(Read.Name);
  return Found;
}

Effects effectsOf(std::span<const Statement> Statements) {
  Effects Found = 0;
  for (const Statement &S : Statements)
    Found |= effectsOf(S);
  return Found;
}

/// Results, if there are any, are the first operand.
static bool hasResults(const Statement &S) {
  if (S.Kind != Statement::Instruction || S.Operands.empty() ||
      S.Operands[0].Text.starts_with('['))
    return false;
  if (is(S, {"bar", "barrier"}))
    return S.has("red");
  if (is(S, {"call"}))
    return S.Operands[0].Text.starts_with('(');
  return !is(S, {"bra", "brx", "cp", "nanosleep", "pmevent", "setmaxnreg",
                 "stackrestore"});
}

std::span<const Term> resultsOf(const Statement &S) {
  return hasResults(S) ? S.Operands[0].Terms : std::span<const Term>();
}

std::span<const Operand> sourcesOf(const Statement &S) {
  return std::span(S.Operands).subspan(hasResults(S));
}

} // namespace cuda2ir::ptx
