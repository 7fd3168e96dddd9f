// Instructions that ptxas assembles wrongly only because of what wrote their
// operands. Instruction selection decides that, so they are found in the PTX.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

struct Statement {
  /// All of it but the semicolon.
  StringRef Text;
  /// Such as `@%p1`, or empty.
  StringRef Predicate;
  StringRef Name;
  SmallVector<StringRef, 2> Results;
  SmallVector<StringRef, 3> Sources;
  bool FollowsLabel = false;

  bool has(size_t ResultCount, size_t SourceCount) const {
    return Results.size() == ResultCount && Sources.size() == SourceCount;
  }
};

using Statements = ArrayRef<Statement>;
using Registers = DenseSet<StringRef>;

Statement parseStatement(StringRef Text) {
  Statement S;
  S.Text = Text;
  if (Text.starts_with('@'))
    std::tie(S.Predicate, Text) = getToken(Text);
  std::tie(S.Name, Text) = getToken(Text, " \t\n{");
  Text = Text.ltrim();
  if (!Text.starts_with('[')) {
    StringRef First;
    std::tie(First, Text) = Text.split(Text.starts_with('{') ? '}' : ',');
    SplitString(First, S.Results, " \t\n,{|");
  }
  SplitString(Text, S.Sources, " \t\n,{}");
  return S;
}

/// The instructions in Ptx, with those of inline PTX.
std::vector<Statement> parseStatements(StringRef Ptx) {
  std::vector<Statement> All;
  bool FollowsLabel = false;
  while (!(Ptx = Ptx.ltrim(" \t\r\n{}();")).empty()) {
    StringRef AfterWord = Ptx.drop_while([](char C) {
                               return isAlnum(C) || C == '_' || C == '$';
                             })
                              .ltrim();
    if (Ptx.starts_with("//")) {
      Ptx = Ptx.split('\n').second;
    } else if (Ptx.starts_with("/*")) {
      Ptx = Ptx.split("*/").second;
    } else if (Ptx.starts_with('.')) {
      Ptx = Ptx.drop_until([](char C) { return C == ';' || C == '\n'; });
    } else if (AfterWord.consume_front(":")) {
      FollowsLabel = true;
      Ptx = AfterWord;
    } else {
      auto [Text, Rest] = Ptx.split(';');
      All.push_back(parseStatement(Text));
      All.back().FollowsLabel = std::exchange(FollowsLabel, false);
      Ptx = Rest;
    }
  }
  return All;
}

/// The registers that an instruction on floats may have written.
Registers findFloats(Statements Body) {
  Registers Floats;
  for (const Statement &S : Body)
    if (S.Name.contains(".f32") || S.Name.contains("f16x2") ||
        S.Name.contains(".tf32"))
      Floats.insert_range(S.Results);
  return Floats;
}

/// If a float instruction wrote the count of a 64-bit shift, ptxas converts the
/// float's value to an integer. After a move, it takes the bits.
std::string copyShiftCount(const Statement &S, const Registers &Floats) {
  if (!S.Name.starts_with("sh") || !S.Name.ends_with("64") || !S.has(1, 2) ||
      !Floats.contains(S.Sources[1]))
    return "";
  return formatv("{{ .reg .b32 %__count; mov.b32 %__count, {0};"
                 "{1} {2} {3}, {4}, %__count; }",
                 S.Sources[1], S.Predicate, S.Name, S.Results[0], S.Sources[0]);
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
      Narrow.insert_range(S.Results);
  for (size_t Known = 0; std::exchange(Known, Narrow.size()) != Narrow.size();)
    for (const Statement &S : Body) {
      bool Copies = S.Sources.size() == 1 && !S.Name.contains('f') &&
                    (S.Name.starts_with("mov.") || S.Name.starts_with("cvt."));
      bool Masks = S.has(1, 2) && S.Name.starts_with("and.");
      if ((Copies || Masks) && Narrow.contains(S.Sources[0]))
        Narrow.insert_range(S.Results);
    }
  return Narrow;
}

/// If only the upper half of a word is unpacked, ptxas has the word's load or
/// conversion give that half alone. One of a byte or a short stays as it is,
/// and so gives the lower half. ptxas does not do this for a shift.
std::string shiftUpperHalf(const Statement &S, const Registers &Narrow) {
  if (S.Name != "mov.b32" || !S.has(2, 1) || S.Results[1] == "_" ||
      !Narrow.contains(S.Sources[0]))
    return "";
  std::string Lower;
  if (S.Results[0] != "_")
    Lower = formatv("{0} mov.b32 {{{1}, _}, {2};", S.Predicate, S.Results[0],
                    S.Sources[0]);
  return formatv("{{ .reg .b32 %__upper; shr.u32 %__upper, {0}, 16;"
                 "{1}{2} mov.b32 {{{3}, _}, %__upper; }",
                 S.Sources[0], Lower, S.Predicate, S.Results[1]);
}

/// The last write of Register, if it is in the block of Reader and not far off.
const Statement *findWrite(Statements Body, const Statement *Reader,
                           StringRef Register) {
  constexpr ptrdiff_t Reach = 256;
  for (const Statement *S = Reader;
       S != Body.begin() && !S->FollowsLabel && Reader - S < Reach;)
    if (is_contained((--S)->Results, Register))
      return S;
  return nullptr;
}

/// The 16-bit register whose value Word has, shifted left by 16 if Upper. It
/// still has that value at Reader.
StringRef findHalf(Statements Body, const Statement &Reader, StringRef Word,
                   bool Upper) {
  auto Is = [](const Statement *S, StringRef Name, size_t Sources) {
    return S && S->Name == Name && S->Predicate.empty() && S->has(1, Sources);
  };
  const Statement *Write = findWrite(Body, &Reader, Word);
  if (Upper) {
    if (!Is(Write, "shl.b32", 2) || Write->Sources[1] != "16")
      return "";
    Write = findWrite(Body, Write, Write->Sources[0]);
  }
  if (!Is(Write, "cvt.u32.u16", 1) || !Write->Sources[0].starts_with("%rs"))
    return "";
  StringRef Half = Write->Sources[0];
  bool Changes = std::any_of(Write, &Reader, [&](const Statement &S) {
    return is_contained(S.Results, Half);
  });
  return Changes ? "" : Half;
}

/// ptxas makes a byte permutation of `high << 16 | low`. It may merge that with
/// one that writes the other register of a 64-bit pair, and leave one of the
/// two unwritten. Halves that a move packs are safe from this.
std::string packHalves(const Statement &S, Statements Body) {
  if (S.Name != "or.b32" || !S.has(1, 2))
    return "";
  for (int Upper : {0, 1}) {
    StringRef High = findHalf(Body, S, S.Sources[Upper], true);
    StringRef Low =
        High.empty() ? "" : findHalf(Body, S, S.Sources[1 - Upper], false);
    if (!Low.empty())
      return formatv("{0} mov.b32 {1}, {{{2}, {3}};", S.Predicate, S.Results[0],
                     Low, High);
  }
  return "";
}

void guardFunction(StringRef Ptx, std::string &Guarded) {
  std::vector<Statement> Body = parseStatements(Ptx);
  Registers Floats = findFloats(Body), Narrow = findNarrowValues(Body);
  const char *Copied = Ptx.begin();
  for (const Statement &S : Body) {
    std::string Replacement = copyShiftCount(S, Floats);
    if (Replacement.empty())
      Replacement = shiftUpperHalf(S, Narrow);
    if (Replacement.empty())
      Replacement = packHalves(S, Body);
    if (Replacement.empty() || S.Text.end() == Ptx.end())
      continue;
    Guarded.append(Copied, S.Text.begin());
    Guarded += StringRef(Replacement).ltrim();
    Copied = S.Text.end() + 1;
  }
  Guarded.append(Copied, Ptx.end());
}

} // namespace

std::string guardRegisters(StringRef Ptx) {
  std::string Guarded;
  Guarded.reserve(Ptx.size());
  while (!Ptx.empty()) {
    // Each function numbers its registers anew.
    StringRef Function = Ptx.take_front(Ptx.find("// -- End function", 1));
    guardFunction(Function, Guarded);
    Ptx = Ptx.drop_front(Function.size());
  }
  return Guarded;
}

} // namespace cuda2ir
