// A sum whose terms cancel is small, but it carries the rounding errors of its
// larger partial sums. So two orders of summation differ by much more than the
// relative tolerance of the result. The other results in the buffer show how
// large the sums run, and the default tolerance is relative to that size. Where
// there are too few results to tell, the input shows it.

#include "Bundle/Compare.h"

#include "Bundle/Inputs.h"

#include <algorithm>
#include <cmath>

#include "Support/Assert.h"

namespace cuda2ir {

bool scalarsAgree(ScalarType Type, uint64_t Ours, uint64_t Reference,
                  const Tolerances &Tolerance) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (Ours == Reference || !Info.isFloat())
    return Ours == Reference;
  double A = decodeFloat(Type, Ours), B = decodeFloat(Type, Reference);
  if (!std::isfinite(A) || !std::isfinite(B))
    return std::isnan(A) && std::isnan(B);
  return std::fabs(A - B) <=
         Tolerance.Absolute.value_or(Info.AbsoluteTolerance) +
             Tolerance.Relative.value_or(Info.RelativeTolerance) * std::fabs(B);
}

static bool isFinite(ScalarType Type, uint64_t Bits) {
  return !scalarInfo(Type).isFloat() || std::isfinite(decodeFloat(Type, Bits));
}

/// Fewer results than this do not show how large their sums run.
static constexpr size_t FewResults = 64;

namespace {
/// One scalar of a buffer, as it was and as each side left it.
struct Scalar {
  uint64_t Index;
  const ElementMember &Member;
  uint64_t Offset; ///< Within Member, in scalars.
  uint64_t Before, Ours, Reference;

  std::string path() const {
    return Member.Path +
           (Member.Count > 1 ? "[" + std::to_string(Offset) + "]" : "");
  }
};

/// How large the sums in one member of a buffer's elements run.
struct SumScale {
  double OfResults = 0, OfInput = 0;

  /// Sums of 16-bit floats are formed in `float`, and so have its rounding.
  bool explains(const Scalar &S) const {
    ScalarType Type = S.Member.Type;
    if (!scalarInfo(Type).isFloat())
      return false;
    double Relative = std::min(scalarInfo(Type).RelativeTolerance,
                               scalarInfo(ScalarType::F32).RelativeTolerance);
    // The result may be no sum at all, so the input must not excuse much.
    double Scale = std::max(
        OfResults,
        std::min(OfInput, 100 * std::fabs(decodeFloat(Type, S.Reference))));
    return scalarsAgree(
        Type, S.Ours, S.Reference,
        {0.0, scalarInfo(Type).AbsoluteTolerance + Relative * Scale});
  }
};
} // namespace

/// Skips most of the scalars that neither side changed.
static void forEachScalar(const BufferSpec &Buffer, std::string_view Input,
                          std::string_view Ours, std::string_view Reference,
                          auto Visit) {
  for (uint64_t Index = 0; Index < Buffer.Count; ++Index) {
    // Most of a synthetic buffer is untouched.
    constexpr uint64_t Run = 256;
    auto Part = [&](std::string_view Bytes) {
      return Bytes.substr(Index * Buffer.Element.Size,
                          Run * Buffer.Element.Size);
    };
    if (Index % Run == 0 && Part(Ours) == Part(Input) &&
        Part(Reference) == Part(Input)) {
      Index += Run - 1;
      continue;
    }
    for (const ElementMember &Member : Buffer.Element.Members) {
      unsigned Size = scalarInfo(Member.Type).Size;
      for (uint64_t I = 0; I < Member.Count; ++I) {
        uint64_t At = Index * Buffer.Element.Size + Member.Offset + I * Size;
        Visit(Scalar{Index, Member, I, loadBits(&Input[At], Size),
                     loadBits(&Ours[At], Size),
                     loadBits(&Reference[At], Size)});
      }
    }
  }
}

/// Sums that cancel are spread evenly near zero: a tenth of them lie within a
/// tenth of their range, and so on. So each rank gives an estimate of the
/// range. Taking the least keeps large values, such as a mask of -1e9, from
/// excusing errors in small ones. The margins allow for chance, which the
/// lowest ranks depend on most.
static double rangeOf(std::vector<double> &Magnitudes) {
  if (Magnitudes.empty())
    return 0;
  std::ranges::sort(Magnitudes);
  double Range = Magnitudes.back();
  for (size_t Rank = 1; Rank <= Magnitudes.size(); ++Rank)
    Range = std::min(Range, Magnitudes[Rank - 1] * double(Magnitudes.size()) /
                                double(Rank) * (Rank < 8 ? 1000 : 4));
  return Range;
}

static std::vector<SumScale> sumScalesOf(const BufferSpec &Buffer,
                                         std::string_view Input,
                                         std::string_view Reference,
                                         double TermScale) {
  const std::vector<ElementMember> &Members = Buffer.Element.Members;
  std::vector<std::vector<double>> Magnitudes(Members.size());
  forEachScalar(Buffer, Input, Reference, Reference, [&](const Scalar &S) {
    if (S.Reference == S.Before || !scalarInfo(S.Member.Type).isFloat())
      return;
    if (double Value = decodeFloat(S.Member.Type, S.Reference);
        std::isnormal(Value))
      Magnitudes[&S.Member - Members.data()].push_back(std::fabs(Value));
  });
  std::vector<SumScale> Scales;
  for (std::vector<double> &Each : Magnitudes)
    Scales.push_back({rangeOf(Each), Each.size() < FewResults ? TermScale : 0});
  return Scales;
}

static long double errorOf(const Scalar &S) {
  const ScalarInfo &Info = scalarInfo(S.Member.Type);
  auto ValueOf = [&](uint64_t Bits) -> long double {
    if (Info.isFloat())
      return decodeFloat(S.Member.Type, Bits);
    if (unsigned Unused = 64 - 8 * Info.Size; Info.IsSigned)
      return int64_t(Bits << Unused) >> Unused;
    return Bits;
  };
  long double Error = std::fabs(ValueOf(S.Ours) - ValueOf(S.Reference));
  return std::isnan(Error) ? INFINITY : Error;
}

static void noteWorst(BufferMismatch &Bad, const Scalar &S) {
  ScalarType Type = S.Member.Type;
  char Error[32];
  std::snprintf(Error, sizeof Error,
                scalarInfo(Type).isFloat() ? "%.3Lg" : "%.0Lf", errorOf(S));
  Bad.WorstIndex = S.Index;
  Bad.WorstMember = S.path();
  Bad.WorstOurs = formatScalar(Type, S.Ours);
  Bad.WorstReference = formatScalar(Type, S.Reference);
  Bad.WorstError = Error;
}

BufferComparison compareBuffer(const BufferSpec &Buffer,
                               const Tolerances &Tolerance,
                               std::string_view Input, std::string_view Ours,
                               std::string_view Reference, double TermScale) {
  assert(Ours.size() == Buffer.bytes() && Reference.size() == Ours.size() &&
         Input.size() == Ours.size() && "each side holds the whole buffer");
  BufferComparison Found;
  if (Ours == Input && Reference == Input)
    return Found;
  std::vector<SumScale> Scales;
  auto IsRounding = [&](const Scalar &S) {
    // A store that only one side made is no rounding error.
    if (Tolerance != Tolerances() || S.Ours == S.Before)
      return false;
    if (Scales.empty())
      Scales = sumScalesOf(Buffer, Input, Reference, TermScale);
    return Scales[&S.Member - Buffer.Element.Members.data()].explains(S);
  };
  std::optional<Scalar> Worst;
  forEachScalar(Buffer, Input, Ours, Reference, [&](const Scalar &S) {
    ScalarType Type = S.Member.Type;
    Found.ChangedByUs += S.Ours != S.Before;
    Found.ChangedByReference += S.Reference != S.Before;
    if (scalarsAgree(Type, S.Ours, S.Reference, Tolerance) || IsRounding(S)) {
      Found.Evidence += S.Ours != S.Before && S.Reference != S.Before &&
                        isFinite(Type, S.Ours);
      return;
    }
    if (!Found.Mismatch)
      Found.Mismatch = {Buffer.Name, S.Index, S.path(),
                        formatScalar(Type, S.Ours),
                        formatScalar(Type, S.Reference)};
    ++Found.Mismatch->Count;
    if (!Worst || errorOf(S) > errorOf(*Worst))
      Worst.emplace(S);
  });
  if (Found.Mismatch) {
    Found.Mismatch->Total = Buffer.Count * countScalars(Buffer.Element);
    noteWorst(*Found.Mismatch, *Worst);
  }
  return Found;
}

/// How large a sum of up to 1024 floats of one input runs, for the input with
/// the smallest values. One with few floats gives no long sum.
static double termScaleOf(const KernelRun &Run) {
  constexpr size_t FewestTerms = 256, MostTerms = 1024;
  double Least = INFINITY;
  for (const BufferSpec &Whole : Run.Buffers) {
    BufferSpec Start{Whole.Name, Whole.Element,
                     std::min<uint64_t>(Whole.Count, MostTerms), Whole.Fill};
    std::string Bytes = makeInput(Start, Run.Seed);
    std::vector<double> Terms;
    forEachScalar(Start, std::string(Bytes.size(), 0), Bytes, Bytes,
                  [&](const Scalar &S) {
                    ScalarType Type = S.Member.Type;
                    if (scalarInfo(Type).isFloat() &&
                        Terms.size() < MostTerms &&
                        std::isnormal(decodeFloat(Type, S.Ours)))
                      Terms.push_back(std::fabs(decodeFloat(Type, S.Ours)));
                  });
    if (Terms.size() < FewestTerms)
      continue;
    std::ranges::sort(Terms);
    Least = std::min(Least, Terms[Terms.size() / 2] * std::sqrt(Terms.size()));
  }
  return std::isfinite(Least) ? Least : 0;
}

BufferComparison compareInRun(const KernelRun &Run, const BufferSpec &Buffer,
                              std::string_view Ours,
                              std::string_view Reference) {
  std::string Input = makeInput(Buffer, Run.Seed);
  BufferComparison Found =
      compareBuffer(Buffer, Run.Tolerance, Input, Ours, Reference);
  if (!Found.Mismatch || Found.Mismatch->Count >= FewResults)
    return Found;
  return compareBuffer(Buffer, Run.Tolerance, Input, Ours, Reference,
                       termScaleOf(Run));
}

} // namespace cuda2ir
