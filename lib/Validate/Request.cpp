#include "Validate/Request.h"

#include "Bundle/Inputs.h"
#include "Bundle/Texture.h"
#include "Validate/Layout.h"
#include "Validate/Values.h"

#include <algorithm>
#include <map>

namespace cuda2ir {

using ArgumentValues = std::map<std::string, std::string>;

template <class T>
static Result<T> inOption(const std::string &Option, Result<T> Parsed) {
  if (!Parsed)
    return usageError(Option + ": " + Parsed.failure().Message);
  return Parsed;
}

static std::string formatSignature(const KernelSignature &Kernel) {
  std::string List;
  for (const Field &Parameter : Kernel.Parameters) {
    const std::string &Type = Parameter.Type.Spelling;
    List += (List.empty() ? "" : ", ") + Type +
            (Type.ends_with('*') || Type.ends_with('&') ? "" : " ") +
            Parameter.Name;
  }
  return Kernel.Name + "(" + List + ")";
}

static Status readOptions(const RunRequest &Request, KernelRun &Run) {
  auto Read = [](const char *Option, const std::string &Text, auto Parse,
                 auto &Into) -> Status {
    if (Text.empty())
      return success();
    CUDA2IR_TRY_VALUE(Value, inOption(Option + (" " + Text), Parse(Text)));
    Into = Value;
    return success();
  };
  auto Whole = [](ScalarType Type) {
    return [=](std::string_view Text) { return parseScalar(Text, Type); };
  };
  CUDA2IR_TRY(Read("--grid", Request.Grid, parseDim3, Run.Grid));
  CUDA2IR_TRY(Read("--block", Request.Block, parseDim3, Run.Block));
  CUDA2IR_TRY(Read("--shared-bytes", Request.SharedBytes,
                   Whole(ScalarType::U32), Run.SharedBytes));
  CUDA2IR_TRY(Read("--seed", Request.Seed, Whole(ScalarType::U64), Run.Seed));
  CUDA2IR_TRY(Read("--rtol", Request.RelativeTolerance, parseTolerance,
                   Run.Tolerance.Relative));
  return Read("--atol", Request.AbsoluteTolerance, parseTolerance,
              Run.Tolerance.Absolute);
}

static Result<ArgumentValues> splitArguments(const RunRequest &Request) {
  ArgumentValues Values;
  for (std::string_view Text : Request.Arguments) {
    std::string Option = "--arg " + std::string(Text);
    size_t Equals = Text.find('=');
    if (Equals == std::string_view::npos)
      return usageError(Option + ": expected NAME=VALUE");
    std::string Name(trimSpaces(Text.substr(0, Equals)));
    std::string Value(trimSpaces(Text.substr(Equals + 1)));
    if (!Values.emplace(Name, Value).second)
      return usageError(Option + ": '" + Name + "' is given twice");
  }
  return Values;
}

/// A small union or a group of bit-fields is given as the integer of its bits.
static std::optional<ScalarType> valueTypeOf(const ValueType &Type) {
  if (Type.Kind == ValueType::Opaque)
    return scalarTypeNamed("u" + std::to_string(Type.Size * 8));
  return scalarTypeOf(Type);
}

/// A tuple's bases are instances of one template, so its members share a name.
static void numberNamesakes(std::vector<ArgumentSlot> &Slots) {
  std::map<std::string, unsigned> Count, Seen;
  for (const ArgumentSlot &Slot : Slots)
    ++Count[Slot.Name];
  for (ArgumentSlot &Slot : Slots) {
    if (Count[Slot.Name] == 1)
      continue;
    if (Slot.ArrayName.empty())
      Slot.ArrayName = Slot.Name;
    unsigned Index = Seen[Slot.Name]++;
    Slot.Name += "[" + std::to_string(Index) + "]";
  }
}

/// Whether Name, or each of its elements, has a value.
static bool isGiven(const RunRequest &Request, const std::string &Name,
                    uint64_t Count) {
  auto Values = splitArguments(Request);
  uint64_t Index = 0;
  while (Values && Values->contains(Name + "[" + std::to_string(Index) + "]"))
    ++Index;
  return Values && (Index >= Count || Values->contains(Name));
}

Result<std::vector<ArgumentSlot>> slotsOf(const KernelSignature &Kernel,
                                          const RunRequest &Given) {
  std::vector<ArgumentSlot> Slots;
  uint64_t Bytes = 0;
  for (size_t Index = 0; Index < Kernel.Parameters.size(); ++Index) {
    const Field &Parameter = Kernel.Parameters[Index];
    Bytes += Parameter.Type.Size;
    auto Leaves = leavesOf(Parameter.Type);
    if (!Leaves || Bytes > MaxParameterBytes)
      return unavailable("the parameters take more than " +
                         std::to_string(MaxParameterBytes) + " bytes");
    for (const TypeLeaf &Leaf : *Leaves) {
      std::string Name = Parameter.Name + Leaf.Path;
      const ValueType &Type = *Leaf.Type;
      ElementLayout Pointee;
      if (Type.Kind == ValueType::Pointer) {
        const ValueType &Element = Type.Fields.front().Type;
        auto Layout = elementLayoutOf(Element);
        if (!Layout)
          return unavailable("'" + Name + "' points to '" + Element.Spelling +
                             "', which " + Layout.failure().Message);
        Pointee = *Layout;
      } else if (Type.Kind == ValueType::Handle) {
        if (!isGiven(Given, Name, Leaf.Count))
          return unavailable("'" + Name + "' has type '" + Type.Spelling +
                             "', which cannot be made up; a texture is given "
                             "as in --arg '" +
                             Name + "=texture(float,64x64)'");
      } else if (!valueTypeOf(Type)) {
        return unavailable("'" + Name + "' has type '" + Type.Spelling +
                           "', for which no --arg can give a value");
      }
      for (uint64_t I = 0; I < Leaf.Count; ++I)
        Slots.push_back(
            {Leaf.IsArray ? Name + "[" + std::to_string(I) + "]" : Name,
             Leaf.IsArray ? Name : "", Index, Leaf.Offset + I * Type.Size,
             &Type, Pointee});
    }
  }
  numberNamesakes(Slots);
  return Slots;
}

static bool isMemberOf(const std::string &Name, const std::string &Owner) {
  return Name.starts_with(Owner + ".") || Name.starts_with(Owner + "[");
}

static Status checkName(const KernelSignature &Kernel,
                        const std::vector<ArgumentSlot> &Slots,
                        const std::string &Name) {
  std::string Member;
  for (const ArgumentSlot &Slot : Slots) {
    if (!Name.empty() && (Name == Slot.Name || Name == Slot.ArrayName))
      return success();
    if (Member.empty() && isMemberOf(Slot.Name, Name))
      Member = Slot.Name;
  }
  if (!Member.empty())
    return usageError("'" + Name + "' has members; give each, as in --arg " +
                      Member + "=VALUE");
  return usageError("no parameter '" + Name + "' in " +
                    formatSignature(Kernel));
}

static const ArgumentValues::value_type *findValue(const ArgumentValues &Values,
                                                   const ArgumentSlot &Slot) {
  auto Found = Values.find(Slot.Name);
  if (Found == Values.end() && !Slot.ArrayName.empty())
    Found = Values.find(Slot.ArrayName);
  return Found == Values.end() ? nullptr : &*Found;
}

/// Names all that is missing at once, in a form that can be pasted and edited.
static Status checkComplete(const KernelSignature &Kernel,
                            const RunRequest &Request,
                            const std::vector<ArgumentSlot> &Slots,
                            const ArgumentValues &Values) {
  std::string Missing;
  if (Request.Grid.empty())
    Missing += " --grid X[,Y,Z]";
  if (Request.Block.empty())
    Missing += " --block X[,Y,Z]";
  for (const ArgumentSlot &Slot : Slots) {
    std::string Option =
        " --arg " + (Slot.ArrayName.empty() ? Slot.Name : Slot.ArrayName) +
        (Slot.Type->Kind == ValueType::Pointer ? "=[COUNT]" : "=VALUE");
    if (!findValue(Values, Slot) && !Missing.ends_with(Option))
      Missing += Option;
  }
  if (Missing.empty())
    return success();
  return usageError("missing" + Missing + " for " + formatSignature(Kernel));
}

static Result<BufferSpec> readBuffer(const std::string &Value,
                                     const ElementLayout &Element) {
  if (!Value.starts_with('@'))
    return parseBuffer(Value);
  CUDA2IR_TRY_VALUE(Bytes, readNpy(Value.substr(1), Element));
  return BufferSpec{"",
                    {},
                    Bytes.size() / Element.Size,
                    {FillRecipe::Data, {}, std::move(Bytes)}};
}

/// `texture(FORMAT)`, and then a buffer's fill, `@FILE` or nothing.
static Status assignTexture(const ArgumentSlot &Slot, const std::string &Value,
                            KernelRun &Run) {
  constexpr std::string_view Start = "texture(";
  size_t End = Value.find(')');
  if (!Value.starts_with(Start) || End == std::string::npos)
    return usageError("expected a texture, such as texture(float,64x64)");
  std::string Words = Value.substr(Start.size(), End - Start.size()),
              Fill = Value.substr(End + 1);
  CUDA2IR_TRY_VALUE(Format, parseTexture(Words));
  ElementLayout Channel = {scalarInfo(Format.Channel).Size,
                           {{"", 0, Format.Channel}}};
  if (!Fill.starts_with('@'))
    Fill = "[" + std::to_string(Format.texels() * Format.Channels) + "]" + Fill;
  CUDA2IR_TRY_VALUE(Buffer, readBuffer(Fill, Channel));
  Buffer.Name = Slot.Name;
  Buffer.Element = Channel;
  Run.Parameters[Slot.Parameter].Pointers.push_back(
      {Slot.Offset, Run.Buffers.size(), 0, Words});
  Run.Buffers.push_back(std::move(Buffer));
  return success();
}

static Status assign(const ArgumentSlot &Slot, const std::string &Value,
                     KernelRun &Run) {
  if (Slot.Type->Kind == ValueType::Handle)
    return assignTexture(Slot, Value, Run);
  RunParameter &Parameter = Run.Parameters[Slot.Parameter];
  std::string Is = "'" + Slot.Name + "' has type '" + Slot.Type->Spelling + "'";
  if (Slot.Type->Kind != ValueType::Pointer) {
    if (Value.find_first_of("[@&") == 0)
      return usageError(Is + " and takes a scalar, not a buffer");
    CUDA2IR_TRY_VALUE(Bits, parseScalar(Value, *valueTypeOf(*Slot.Type)));
    storeBits(&Parameter.Bytes[Slot.Offset], Slot.Type->Size, Bits);
    return success();
  }
  // An address waits for pointInto, since its buffer may come later.
  if (Value == "null" || Value == "nullptr" || Value.starts_with('&'))
    return success();
  if (!Value.starts_with('[') && !Value.starts_with('@'))
    return usageError(Is + " and takes a buffer, such as [1000], or null");
  CUDA2IR_TRY_VALUE(Buffer, readBuffer(Value, Slot.Pointee));
  Buffer.Name = Slot.Name;
  Buffer.Element = Slot.Pointee;
  Parameter.Pointers.push_back({Slot.Offset, Run.Buffers.size()});
  Run.Buffers.push_back(std::move(Buffer));
  return success();
}

static Status pointInto(const ArgumentSlot &Slot, const std::string &Value,
                        KernelRun &Run) {
  CUDA2IR_TRY_VALUE(Address, parseAddress(Value));
  auto Buffer =
      std::ranges::find(Run.Buffers, Address.Buffer, &BufferSpec::Name);
  if (Buffer == Run.Buffers.end() || !Buffer->Symbol.empty())
    return usageError("'" + Address.Buffer +
                      "' is not a parameter with a buffer of its own");
  // As in C, a pointer may stand just after the last element.
  if (Address.Index > Buffer->Count)
    return usageError("'" + Address.Buffer + "' has only " +
                      std::to_string(Buffer->Count) + " elements");
  std::vector<PointerPatch> &Pointers = Run.Parameters[Slot.Parameter].Pointers;
  Pointers.insert(std::ranges::upper_bound(Pointers, Slot.Offset, {},
                                           &PointerPatch::Offset),
                  {Slot.Offset, uint64_t(Buffer - Run.Buffers.begin()),
                   Address.Index * Buffer->Element.Size});
  return success();
}

static Result<FillRecipe> readVariable(const std::string &Value,
                                       const BufferSpec &Variable) {
  const ElementMember &First = Variable.Element.Members.front();
  if (unsigned Size = scalarInfo(First.Type).Size; Variable.bytes() == Size &&
                                                   !Value.starts_with('[') &&
                                                   !Value.starts_with('@')) {
    CUDA2IR_TRY_VALUE(Bits, parseScalar(Value, First.Type));
    std::string Bytes(Size, '\0');
    storeBits(Bytes.data(), Size, Bits);
    return FillRecipe{FillRecipe::Data, {}, Bytes};
  }
  CUDA2IR_TRY_VALUE(Given, readBuffer(Value, Variable.Element));
  if (Given.Count != Variable.Count)
    return usageError("the variable has " + std::to_string(Variable.Count) +
                      " elements");
  return Given.Fill;
}

/// Takes their values out of Values. A parameter hides a variable of its name.
static Status addVariables(const KernelSignature &Kernel,
                           const std::vector<ModuleVariable> &Variables,
                           ArgumentValues &Values,
                           std::vector<BufferSpec> &Buffers) {
  for (const ModuleVariable &Variable : Variables) {
    auto Element = elementLayoutOf(Variable.Element);
    if (!Element ||
        std::ranges::count(Kernel.Parameters, Variable.Name, &Field::Name))
      continue;
    BufferSpec Buffer{Variable.Name,
                      *Element,
                      Variable.Count,
                      {FillRecipe::Zeros},
                      Variable.Symbol};
    if (auto Given = Values.extract(Variable.Name)) {
      CUDA2IR_TRY_VALUE(Fill,
                        inOption("--arg " + Given.key() + "=" + Given.mapped(),
                                 readVariable(Given.mapped(), Buffer)));
      Buffer.Fill = std::move(Fill);
    }
    Buffers.push_back(std::move(Buffer));
  }
  return success();
}

static Status addExpectation(std::string_view Text, KernelRun &Run) {
  size_t At = Text.find("=@");
  if (At == std::string_view::npos)
    return usageError("expected NAME=@FILE.npy");
  auto Buffer =
      std::ranges::find(Run.Buffers, Text.substr(0, At), &BufferSpec::Name);
  if (Buffer == Run.Buffers.end())
    return usageError("'" + Run.Kernel + "' has no buffer of that name");
  if (!Buffer->Expected.empty())
    return usageError("'" + Buffer->Name + "' is given twice");
  CUDA2IR_TRY_VALUE(
      Bytes, readNpy(Text.substr(At + 2), Buffer->Element, /*MayRound=*/true));
  Buffer->Expected = std::move(Bytes);
  return checkRun(Run);
}

std::optional<std::string_view> findArgument(const RunRequest &Request,
                                             std::string_view Name) {
  for (std::string_view Text : Request.Arguments)
    if (size_t At = Text.find('=');
        At != Text.npos && trimSpaces(Text.substr(0, At)) == Name)
      return trimSpaces(Text.substr(At + 1));
  return std::nullopt;
}

OptionList optionsOf(const RunRequest &Request) {
  OptionList Options = {{"--grid", Request.Grid},
                        {"--block", Request.Block},
                        {"--shared-bytes", Request.SharedBytes},
                        {"--seed", Request.Seed},
                        {"--rtol", Request.RelativeTolerance},
                        {"--atol", Request.AbsoluteTolerance}};
  std::erase_if(Options, [](const auto &Pair) { return Pair.second.empty(); });
  for (const std::string &Text : Request.Arguments)
    Options.emplace_back("--arg", Text);
  for (const std::string &Text : Request.Expectations)
    Options.emplace_back("--expect", Text);
  return Options;
}

Result<KernelRun> makeKernelRun(const KernelSignature &Kernel,
                                const RunRequest &Request,
                                const std::vector<ModuleVariable> &Variables) {
  KernelRun Run{Kernel.Name, Kernel.Symbol};
  CUDA2IR_TRY(readOptions(Request, Run));
  CUDA2IR_TRY_VALUE(Values, splitArguments(Request));
  auto Slots = slotsOf(Kernel, Request);
  if (!Slots)
    return KernelRun{Kernel.Name, Kernel.Symbol, "", Slots.failure().Message};

  std::vector<BufferSpec> Globals;
  CUDA2IR_TRY(addVariables(Kernel, Variables, Values, Globals));
  for (const auto &[Name, Value] : Values)
    CUDA2IR_TRY(inOption("--arg " + Name + "=" + Value,
                         checkName(Kernel, *Slots, Name)));
  for (const Field &Parameter : Kernel.Parameters)
    Run.Parameters.push_back(
        {Parameter.Name, std::string(Parameter.Type.Size, '\0')});
  for (const ArgumentSlot &Slot : *Slots)
    if (const auto *Given = findValue(Values, Slot))
      CUDA2IR_TRY(inOption("--arg " + Given->first + "=" + Given->second,
                           assign(Slot, Given->second, Run)));
  Run.Buffers.insert(Run.Buffers.end(), Globals.begin(), Globals.end());
  CUDA2IR_TRY(inOption("--arg", checkRun(Run)));
  CUDA2IR_TRY(checkComplete(Kernel, Request, *Slots, Values));
  for (const ArgumentSlot &Slot : *Slots)
    if (const auto *Given = findValue(Values, Slot);
        Given && Given->second.starts_with('&'))
      CUDA2IR_TRY(inOption("--arg " + Given->first + "=" + Given->second,
                           pointInto(Slot, Given->second, Run)));
  for (const std::string &Text : Request.Expectations)
    CUDA2IR_TRY(inOption("--expect " + Text, addExpectation(Text, Run)));
  Run.Options = optionsOf(Request);
  Run.Options.emplace(Run.Options.begin(), "--kernel", Kernel.Name);
  return Run;
}

} // namespace cuda2ir
