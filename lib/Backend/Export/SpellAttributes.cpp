// An attribute that is not listed here only tells the optimiser more, so it can
// be left out.

#include "Backend/Export/Speller.h"

using namespace llvm;

namespace cuda2ir::exporting {

unsigned firstReleaseOf(Attribute::AttrKind Kind) {
  using enum Attribute::AttrKind;
  if (is_contained({ZExt,
                    SExt,
                    Alignment,
                    NoAlias,
                    NonNull,
                    Returned,
                    ReadNone,
                    ReadOnly,
                    WriteOnly,
                    Dereferenceable,
                    DereferenceableOrNull,
                    Convergent,
                    NoDuplicate,
                    AlwaysInline,
                    NoInline,
                    InlineHint,
                    NoUnwind,
                    NoReturn,
                    NoRecurse,
                    OptimizeNone,
                    Cold},
                   Kind))
    return 7;
  if (is_contained({NoUndef, NoFree, NoSync, WillReturn, MustProgress, NoMerge,
                    NoBuiltin, Speculatable, ImmArg},
                   Kind))
    return 14;
  if (is_contained({StructRet, ElementType, NoCallback}, Kind))
    return 15;
  if (Kind == NoFPClass)
    return 17;
  return is_contained({Range, StackAlignment}, Kind) ? 19 : UINT_MAX;
}

static std::string memoryAttributes(MemoryEffects Effects,
                                    const IrDialect &To) {
  // Later releases have more locations, which older ones count among these.
  ModRefInfo OfArguments = Effects.getModRef(IRMemLocation::ArgMem),
             OfOthers =
                 Effects.getWithoutLoc(IRMemLocation::ArgMem).getModRef();
  if (To.Release >= 16) {
    static constexpr const char *Words[] = {"none", "read", "write",
                                            "readwrite"};
    return std::string(" memory(") + Words[int(OfOthers)] +
           ", argmem: " + Words[int(OfArguments)] + ")";
  }
  if (Effects.doesNotAccessMemory())
    return " readnone";
  return std::string(Effects.onlyReadsMemory() ? " readonly" : "") +
         (isNoModRef(OfOthers) ? " argmemonly" : "");
}

std::string Speller::attribute(Attribute A) {
  if (A.isStringAttribute())
    return To.isNvvm() ? "" : " " + A.getAsString();
  switch (A.getKindAsEnum()) {
  case Attribute::Memory:
    return memoryAttributes(A.getMemoryEffects(), To);
  case Attribute::Captures:
    return !capturesNothing(A.getCaptureInfo()) ? ""
           : To.Release < 21                    ? " nocapture"
                                                : " captures(none)";
  case Attribute::ByVal:
    return To.HasTypedByVal ? " byval(" + type(A.getValueAsType()) + ")"
                            : " byval";
  default:
    if (firstReleaseOf(A.getKindAsEnum()) > To.Release)
      return "";
    if (!A.isTypeAttribute())
      return " " + A.getAsString();
    return " " + Attribute::getNameFromAttrKind(A.getKindAsEnum()).str() + "(" +
           type(A.getValueAsType()) + ")";
  }
}

std::string Speller::attributes(AttributeSet All) {
  std::string Text;
  for (Attribute A : All)
    Text += attribute(A);
  return Text;
}

} // namespace cuda2ir::exporting
