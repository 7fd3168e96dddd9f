// Instructions that ptxas assembles wrongly only because of what wrote their
// operands. Instruction selection decides that, so they are found in the PTX.

#include "Backend/Faults/Faults.h"

#include "Ptx/Effects.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

using ptx::Statement;
using Statements = std::span<const Statement>;
using Registers = DenseSet<StringRef>;

/// Whether S has this many results, and this many sources that are no lists.
bool hasShape(const Statement &S, size_t Results, size_t Sources) {
  return resultsOf(S).size() == Results && sourcesOf(S).size() == Sources &&
         all_of(sourcesOf(S), [](const ptx::Operand &Source) {
           return Source.Terms.size() == 1;
         });
}

StringRef result(const Statement &S, size_t I) { return resultsOf(S)[I].Name; }
StringRef source(const Statement &S, size_t I) { return sourcesOf(S)[I].Text; }

bool writes(const Statement &S, StringRef Register) {
  return std::ranges::count(resultsOf(S), std::string_view(Register),
                            &ptx::Term::Name);
}

void addResults(const Statement &S, Registers &To) {
  for (const ptx::Term &Result : resultsOf(S))
    To.insert(Result.Name);
}

/// Such as `@%p1`, or empty.
StringRef guardOf(const Statement &S) {
  return S.Guard ? std::string_view(S.Text.begin(), S.Guard->Name.end()) : "";
}

/// The registers that an instruction on floats may have written.
Registers findFloats(Statements Body) {
  Registers Floats;
  for (const Statement &S : Body)
    if (StringRef Name = S.Name; Name.contains(".f32") ||
                                 Name.contains("f16x2") ||
                                 Name.contains(".tf32"))
      addResults(S, Floats);
  return Floats;
}

/// If a float instruction wrote the count of a 64-bit shift, ptxas converts the
/// float's value to an integer. After a move, it takes the bits.
std::string copyShiftCount(const Statement &S, const Registers &Floats) {
  if (!S.Name.starts_with("sh") || !S.Name.ends_with("64") ||
      !hasShape(S, 1, 2) || !Floats.contains(source(S, 1)))
    return "";
  return formatv("{{ .reg .b32 %__count; mov.b32 %__count, {0};"
                 "{1} {2} {3}, {4}, %__count; }",
                 source(S, 1), guardOf(S), S.Name, result(S, 0), source(S, 0));
}

/// Whether the instruction called Name loads, makes or extends a byte or short.
bool givesNarrowValue(StringRef Name) {
  auto IsNarrow = [](StringRef Type) {
    return Type.ends_with("8") || Type.ends_with("16");
  };
  if (Name.starts_with("ld"))
    return IsNarrow(Name);
  return Name.starts_with("cvt.") && (IsNarrow(Name.rsplit('.').first) ||
                                      (IsNarrow(Name) && !Name.contains('f')));
}

/// The registers that may hold nothing but a byte or a short.
Registers findNarrowValues(Statements Body) {
  Registers Narrow;
  for (const Statement &S : Body)
    if (givesNarrowValue(S.Name))
      addResults(S, Narrow);
  for (size_t Known = 0; std::exchange(Known, Narrow.size()) != Narrow.size();)
    for (const Statement &S : Body) {
      bool Copies = hasShape(S, resultsOf(S).size(), 1) &&
                    !StringRef(S.Name).contains('f') &&
                    (S.Name.starts_with("mov.") || S.Name.starts_with("cvt."));
      bool Masks = hasShape(S, 1, 2) && S.Name.starts_with("and.");
      if ((Copies || Masks) && Narrow.contains(source(S, 0)))
        addResults(S, Narrow);
    }
  return Narrow;
}

/// If only the upper half of a word is unpacked, ptxas has the word's load or
/// conversion give that half alone. One of a byte or a short stays as it is,
/// and so gives the lower half. ptxas does not do this for a shift.
std::string shiftUpperHalf(const Statement &S, const Registers &Narrow) {
  if (S.Name != "mov.b32" || !hasShape(S, 2, 1) || result(S, 1) == "_" ||
      !Narrow.contains(source(S, 0)))
    return "";
  std::string Lower;
  if (result(S, 0) != "_")
    Lower = formatv("{0} mov.b32 {{{1}, _}, {2};", guardOf(S), result(S, 0),
                    source(S, 0));
  return formatv("{{ .reg .b32 %__upper; shr.u32 %__upper, {0}, 16;"
                 "{1}{2} mov.b32 {{{3}, _}, %__upper; }",
                 source(S, 0), Lower, guardOf(S), result(S, 1));
}

/// The last write of Register, if no label and at most 255 instructions stand
/// between it and Reader.
const Statement *findWrite(Statements Body, const Statement *Reader,
                           StringRef Register) {
  unsigned Reach = 256;
  for (const Statement &S : reverse(Body.first(Reader - Body.data()))) {
    if (S.Kind == Statement::Label || Reach == 0)
      break;
    if (writes(S, Register))
      return &S;
    Reach -= S.Kind == Statement::Instruction;
  }
  return nullptr;
}

/// The 16-bit register whose value Word has, shifted left by 16 if Upper. It
/// still has that value at Reader.
StringRef findHalf(Statements Body, const Statement &Reader, StringRef Word,
                   bool Upper) {
  auto Is = [](const Statement *S, StringRef Name, size_t Sources) {
    return S && S->Name == Name && !S->Guard && hasShape(*S, 1, Sources);
  };
  const Statement *Write = findWrite(Body, &Reader, Word);
  if (Upper) {
    if (!Is(Write, "shl.b32", 2) || source(*Write, 1) != "16")
      return "";
    Write = findWrite(Body, Write, source(*Write, 0));
  }
  if (!Is(Write, "cvt.u32.u16", 1) || !source(*Write, 0).starts_with("%rs"))
    return "";
  StringRef Half = source(*Write, 0);
  bool Changes = std::any_of(
      Write, &Reader, [&](const Statement &S) { return writes(S, Half); });
  return Changes ? "" : Half;
}

/// ptxas makes a byte permutation of `high << 16 | low`. It may merge that with
/// one that writes the other register of a 64-bit pair, and leave one of the
/// two unwritten. Halves that a move packs are safe from this.
std::string packHalves(const Statement &S, Statements Body) {
  if (S.Name != "or.b32" || !hasShape(S, 1, 2))
    return "";
  for (int Upper : {0, 1}) {
    StringRef High = findHalf(Body, S, source(S, Upper), true);
    StringRef Low =
        High.empty() ? "" : findHalf(Body, S, source(S, 1 - Upper), false);
    if (!Low.empty())
      return formatv("{0} mov.b32 {1}, {{{2}, {3}};", guardOf(S), result(S, 0),
                     Low, High);
  }
  return "";
}

} // namespace

void guardRegisters(const ptx::Function &F, PrintedPtx &Ptx) {
  Registers Floats = findFloats(F.Body), Narrow = findNarrowValues(F.Body);
  for (const Statement &S : F.Body)
    for (StringRef Replacement :
         {copyShiftCount(S, Floats), shiftUpperHalf(S, Narrow),
          packHalves(S, F.Body)})
      if (!Replacement.empty())
        Ptx.replace(S.Text, Replacement.ltrim().str());
}

} // namespace cuda2ir
