#include "Inject/Evidence.h"

#include "Bundle/Compare.h"

#include <algorithm>
#include <cmath>

namespace cuda2ir {
namespace {

struct Tally {
  uint64_t Values = 0, Bytes = 0; ///< Evidence with a type, and without.
  bool Changed = false, Identical = true, MayBeRounding = true;
  std::string Unstable; ///< A buffer that differs, but is not deterministic.
  LaunchOutcome Outcome;
};

} // namespace

/// The largest difference over the largest value that the original wrote.
/// Nothing if an integer differs, or a value that is not finite.
static std::optional<double> spreadOf(const BufferSpec &Buffer,
                                      const ChangedRegion &Part) {
  double Difference = 0, Largest = 0;
  for (uint64_t Base = 0; Base < Buffer.bytes(); Base += Buffer.Element.Size)
    for (const ElementMember &Member : Buffer.Element.Members) {
      const ScalarInfo &Info = scalarInfo(Member.Type);
      for (uint64_t I = 0; I < Member.Count; ++I) {
        uint64_t At = Base + Member.Offset + I * Info.Size;
        uint64_t Ours = loadBits(&Part.Ours[At], Info.Size);
        uint64_t Theirs = loadBits(&Part.Reference[At], Info.Size);
        if (!Info.isFloat()) {
          if (Ours != Theirs)
            return std::nullopt;
          continue;
        }
        double A = decodeFloat(Member.Type, Ours);
        double B = decodeFloat(Member.Type, Theirs);
        if (!std::isfinite(A) || !std::isfinite(B)) {
          if (!scalarsAgree(Member.Type, Ours, Theirs, {}))
            return std::nullopt;
          continue;
        }
        Difference = std::max(Difference, std::fabs(A - B));
        if (Theirs != loadBits(&Part.Before[At], Info.Size))
          Largest = std::max(Largest, std::fabs(B));
      }
    }
  return Largest > 0 ? std::optional(Difference / Largest) : std::nullopt;
}

/// How large a spread is still worth a hint at rounding. It decides no verdict.
static double roundingSpread(const ElementLayout &Element) {
  double Most = 0;
  for (const ElementMember &Member : Element.Members)
    Most = std::max(Most, 10 * scalarInfo(Member.Type).RelativeTolerance);
  return Most;
}

/// Compares the whole elements in [Begin, End), and returns where they end.
static uint64_t compareRange(const ChangedRegion &Region, uint64_t Begin,
                             uint64_t End, const TypedAddress &Start,
                             const Tolerances &Tolerance, Tally &Sum) {
  bool Typed = !Start.Element.Members.empty();
  BufferSpec Buffer{Start.Name, Start.Element};
  if (!Typed)
    Buffer.Element = {1, {{"", 0, ScalarType::U8, 1}}};
  Buffer.Count = (End - Begin) / Buffer.Element.Size;
  ChangedRegion Part{{},
                     Region.Before.substr(Begin, Buffer.bytes()),
                     Region.Ours.substr(Begin, Buffer.bytes()),
                     Region.Reference.substr(Begin, Buffer.bytes())};
  BufferComparison Found =
      compareBuffer(Buffer, Tolerance, Part.Before, Part.Ours, Part.Reference);
  (Typed ? Sum.Values : Sum.Bytes) += Found.Evidence;
  Sum.Changed |= Found.ChangedByUs || Found.ChangedByReference;
  Sum.Identical &= Part.Ours == Part.Reference;
  if (Found.Mismatch && Region.Unstable) {
    Sum.Unstable = Start.Name;
  } else if (const auto &Bad = Found.Mismatch) {
    std::string &Message = Sum.Outcome.Message;
    Message += (Message.empty() ? "" : "\n") + Bad->Buffer + "[" +
               std::to_string(Bad->Index) + "]" + Bad->Member + " is " +
               Bad->Ours + ", and nvcc's is " + Bad->Reference + "; " +
               std::to_string(Bad->Count) + " of " +
               std::to_string(Bad->Total) +
               (Typed ? " values differ" : " bytes of unknown type differ");
    std::optional<double> Spread = spreadOf(Buffer, Part);
    Sum.MayBeRounding &= Spread && *Spread <= roundingSpread(Buffer.Element);
    if (Spread) {
      char Text[64];
      std::snprintf(Text, sizeof Text, ", by at most %.1e of the largest",
                    *Spread);
      Message += Text;
    }
    Sum.Outcome.Mismatches.push_back(*Bad);
  }
  return Begin + Buffer.bytes();
}

LaunchOutcome judgeLaunch(const std::vector<ChangedRegion> &Regions,
                          const Tolerances &Tolerance, bool UsesAtomics) {
  const TypedAddress Unnamed{"(memory that no argument points to)", {}};
  Tally Sum;
  for (const ChangedRegion &Region : Regions) {
    uint64_t Done = 0, Size = Region.Before.size();
    for (auto It = Region.Types.begin(); It != Region.Types.end(); ++It) {
      auto Next = std::next(It);
      compareRange(Region, Done, It->first, Unnamed, Tolerance, Sum);
      Done = compareRange(Region, It->first,
                          Next == Region.Types.end() ? Size : Next->first,
                          It->second, Tolerance, Sum);
    }
    compareRange(Region, Done, Size, Unnamed, Tolerance, Sum);
  }

  LaunchOutcome &Outcome = Sum.Outcome;
  if (!Outcome.Mismatches.empty()) {
    Outcome.Kind = Verdict::Mismatch;
    if (Sum.MayBeRounding)
      Outcome.Message += "\nrounding alone may explain this; to tell, give "
                         "-fmad=false to both nvcc and cuda2ir";
    if (UsesAtomics)
      Outcome.Message += "\nthe kernel uses atomics, whose order may matter, "
                         "but the original gave the same in every run";
  } else if (!Sum.Unstable.empty()) {
    Outcome.Message = "the original's own result in " + Sum.Unstable +
                      " differs from run to run";
  } else if (!Sum.Values && !Sum.Bytes) {
    Outcome.Message = Sum.Changed ? "the kernels changed no finite value alike"
                                  : "the launch changed nothing in memory";
  } else {
    Outcome.Kind = Verdict::Match;
    if (Sum.Values)
      Outcome.Message = std::to_string(Sum.Values) + " changed values";
    if (Sum.Bytes)
      Outcome.Message += (Sum.Values ? " and " : "") +
                         std::to_string(Sum.Bytes) +
                         " changed bytes of unknown type";
    Outcome.Message +=
        Sum.Identical ? " agree bit for bit" : " agree within the tolerances";
  }
  return Outcome;
}

} // namespace cuda2ir
