#include "Bundle/Bundle.h"

#include "Bundle/Texture.h"
#include "Support/Selector.h"
#include "Target/Sides.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

namespace cuda2ir {

std::string formatDim3(Dim3 D) { return formatSides({D.X, D.Y, D.Z}); }

bool holdsFloats(const ElementLayout &Element) {
  return std::ranges::any_of(Element.Members, [](const ElementMember &Member) {
    return scalarInfo(Member.Type).isFloat();
  });
}

uint64_t countScalars(const ElementLayout &Element) {
  uint64_t Count = 0;
  for (const ElementMember &Member : Element.Members)
    Count += Member.Count;
  return Count;
}

std::string formatOptions(const OptionList &Options) {
  std::string Text;
  for (const auto &[Option, Value] : Options) {
    bool IsPlain = std::ranges::all_of(Value, [](unsigned char C) {
      return std::isalnum(C) || std::strchr("_=,.:@/+-", C);
    });
    const char *Quote = IsPlain ? "" : "'";
    Text += (Text.empty() ? "" : " ") + Option + " " + Quote;
    for (char Letter : Value)
      Text += Letter == '\'' ? "'\\''" : std::string(1, Letter);
    Text += Quote;
  }
  return Text;
}

KernelRun KernelRun::referenceSide() const {
  KernelRun Side = *this;
  if (ReferenceLaunch) {
    Side.setGeometry(*ReferenceLaunch);
    Side.Cluster.reset();
    Side.IsCooperative = false;
  }
  for (BufferSpec &Buffer : Side.Buffers)
    if (Buffer.IsOnlyOurs)
      Buffer.Symbol.clear();
  return Side;
}

static Status checkRange(FillRange Range, ScalarType Type) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (!(Range.Low <= Range.High))
    return inputError("the random range is empty");
  if (Range.Low < Info.Lowest || Range.High > Info.Highest ||
      !std::isfinite(Range.High - Range.Low))
    return inputError(std::string("the random range does not fit in ") +
                      Info.Name);
  if (Info.isFloat())
    return success();
  if (std::ceil(Range.Low) > std::floor(Range.High))
    return inputError("the random range holds no integer");
  // Beyond 2^53 a double cannot hold every integer, so the bound could move.
  if (Range.Low <= -0x1p53 || Range.High >= 0x1p53)
    return inputError("a random range of integers must stay below 2^53");
  return success();
}

static Status checkBuffer(const BufferSpec &Buffer, uint64_t BytesLeft) {
  const ElementLayout &Element = Buffer.Element;
  if (Buffer.Count == 0 || Element.Size == 0 || Element.Members.empty())
    return inputError("it holds no values");
  if (Buffer.Count > BytesLeft / Element.Size)
    return inputError(std::to_string(Buffer.Count) + " elements of " +
                      std::to_string(Element.Size) +
                      " bytes take the run past its limit of " +
                      std::to_string(MaxRunBytes >> 30) + " GiB");
  if (Buffer.Fill.Range && Buffer.Fill.Kind != FillRecipe::Random)
    return inputError("only a random fill takes a range");
  if (Buffer.Fill.NanPeriod && Buffer.Fill.Kind != FillRecipe::Random)
    return inputError("only a random fill takes NaNs");
  if (Buffer.Fill.NanPeriod && !holdsFloats(Element))
    return inputError("it holds no floats, which alone can be NaN");
  if (Buffer.Fill.Kind == FillRecipe::Data &&
      Buffer.Fill.Bytes.size() != Buffer.bytes())
    return inputError("its data is not as long as the buffer");
  if (!Buffer.Expected.empty() && Buffer.Expected.size() != Buffer.bytes())
    return inputError("it has " + std::to_string(Buffer.bytes()) +
                      " bytes, and the expected values have " +
                      std::to_string(Buffer.Expected.size()));
  if (Buffer.IsOnlyOurs && !Buffer.IsIgnored)
    return inputError("the reference lacks it, so it must be ignored");
  uint64_t End = 0;
  for (const ElementMember &Member : Element.Members) {
    unsigned Size = scalarInfo(Member.Type).Size;
    if (Member.Offset < End || Member.Offset > Element.Size ||
        Member.Count == 0 ||
        Member.Count > (Element.Size - Member.Offset) / Size)
      return inputError("its members overlap or do not fit in the element");
    End = Member.Offset + Member.Count * Size;
    if (Buffer.Fill.Range)
      CUDA2IR_TRY(checkRange(*Buffer.Fill.Range, Member.Type));
  }
  return success();
}

static Status checkParameters(const KernelRun &Run) {
  uint64_t Total = 0;
  for (const RunParameter &Parameter : Run.Parameters) {
    std::string Where = "parameter '" + Parameter.Name + "' ";
    uint64_t Size = Parameter.Bytes.size(), End = 0;
    if (Size == 0)
      return inputError(Where + "has no bytes");
    if ((Total += Size) > MaxParameterBytes)
      return inputError("the parameters take more than " +
                        std::to_string(MaxParameterBytes) + " bytes");
    for (const PointerPatch &Pointer : Parameter.Pointers) {
      if (Pointer.Offset < End || Size < 8 || Pointer.Offset > Size - 8)
        return inputError(Where + "has pointers that overlap or do not fit");
      if (Pointer.Buffer >= Run.Buffers.size())
        return inputError(Where + "points to a buffer that does not exist");
      if (Pointer.Start > Run.Buffers[Pointer.Buffer].bytes())
        return inputError(Where + "points past the end of its buffer");
      if (!Pointer.Texture.empty()) {
        auto Format = parseTexture(Pointer.Texture);
        if (!Format)
          return inputError(Where +
                            "is no texture: " + Format.failure().Message);
        if (Pointer.Start || Format->texels() * Format->texelBytes() !=
                                 Run.Buffers[Pointer.Buffer].bytes())
          return inputError(Where +
                            "is a texture whose size is not its buffer's");
      }
      End = Pointer.Offset + 8;
    }
  }
  return success();
}

static bool isEmpty(const Geometry &Launch) {
  auto HasZero = [](Dim3 Sides) { return !Sides.X || !Sides.Y || !Sides.Z; };
  return HasZero(Launch.Grid) || HasZero(Launch.Block);
}

Status checkRun(const KernelRun &Run) {
  if (!Run.SkipReason.empty())
    return success();
  if (Run.Symbol.empty())
    return inputError("it has no symbol");
  if (isEmpty(Run.geometry()) || std::ranges::any_of(Run.Trials, isEmpty) ||
      (Run.ReferenceLaunch && isEmpty(*Run.ReferenceLaunch)))
    return inputError("a side of its grid or block is zero");
  if (Run.Cluster && isEmpty({*Run.Cluster}))
    return inputError("a side of its cluster is zero");
  for (auto Bound : {Run.Tolerance.Relative, Run.Tolerance.Absolute})
    if (Bound && !(std::isfinite(*Bound) && *Bound >= 0))
      return inputError("a tolerance is negative or not finite");
  uint64_t BytesLeft = MaxRunBytes;
  std::set<std::string_view> Names;
  for (const BufferSpec &Buffer : Run.Buffers) {
    if (!Names.insert(Buffer.Name).second)
      return inputError("two buffers are called '" + Buffer.Name + "'");
    if (Status Checked = checkBuffer(Buffer, BytesLeft); !Checked)
      return inputError("buffer '" + Buffer.Name +
                        "': " + Checked.failure().Message);
    BytesLeft -= Buffer.bytes();
  }
  // Each buffer costs guard zones too, so their number needs a bound.
  if (Run.Buffers.size() > MaxParameterBytes / 8)
    return inputError("it has more buffers than parameters could point to");
  for (const KernelRun &Other : Run.Alternatives) {
    if (!Other.Alternatives.empty() || !Other.SkipReason.empty())
      return inputError("an alternative is skipped or has alternatives");
    CUDA2IR_TRY(checkRun(Other));
  }
  return checkParameters(Run);
}

Status checkBundle(const Bundle &Job) {
  for (const BundleModule &Unit : Job.Modules) {
    // The driver would stop at a NUL byte, and run less than the file shows.
    for (const std::string *Text : {&Unit.Ptx, &Unit.ReferencePtx})
      if (Text->find('\0') != std::string::npos)
        return inputError("the PTX of '" + Unit.Source + "' is not text");
    for (const KernelRun &Run : Unit.Runs)
      if (Status Checked = checkRun(Run); !Checked)
        return inputError("run of '" + Run.Kernel +
                          "': " + Checked.failure().Message);
  }
  return success();
}

Status keepKernel(Bundle &Job, const std::string &Selector) {
  std::string Known;
  bool Found = false;
  for (const BundleModule &Unit : Job.Modules)
    for (const KernelRun &Run : Unit.Runs) {
      Found |= selects(Selector, Run.Kernel, Run.Symbol);
      Known += "\n  " + Run.Kernel;
    }
  if (!Found)
    return usageError("the bundle has no kernel '" + Selector + "'" +
                      (Known.empty() ? "" : "; it has:" + Known));
  for (BundleModule &Unit : Job.Modules)
    std::erase_if(Unit.Runs, [&](const KernelRun &Run) {
      return !selects(Selector, Run.Kernel, Run.Symbol);
    });
  return success();
}

} // namespace cuda2ir
