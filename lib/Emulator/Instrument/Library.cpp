// What the driver provides on a GPU: printf, assert, malloc and free.

#include "Emulator/Execution/Machine.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstdio>
#include <cstring>

namespace cuda2ir::emulator {

/// The driver's defaults.
static constexpr uint64_t HeapLimit = 8 << 20, PrintLimit = 8 << 20;

uint64_t Machine::allocate(Machine &M, uint64_t Size) {
  if (!Size || Size > HeapLimit - M.HeapBytes)
    return 0;
  uint64_t Start;
  do
    Start = Memory::addressOf(Object::Heap, M.Allocations++);
  while (M.Space.find(Start, {}));
  M.HeapBytes += llvm::alignTo(Size, 16);
  Object &Made = M.Space.add(Object::Heap, "malloc", Start, Size);
  std::memset(Made.Host, M.Unset, Size);
  return Start;
}

void Machine::release(Machine &M, uint64_t Address) {
  if (!Address)
    return;
  const Object *Found = M.Space.find(Address, {});
  if (!Found || Found->Kind != Object::Heap || Found->Start != Address)
    return M.Threads.stop(Execution::Faulted,
                          "frees what malloc did not give, in " +
                              M.describeThread());
  M.HeapBytes -= llvm::alignTo(Found->Size, 16);
  M.Space.remove(*Found);
}

/// As far as its object goes.
static std::string_view bytesAt(Machine &M, uint64_t Address) {
  const Object *Found = M.Space.find(Address, M.Threads.locals());
  if (!Found || !Found->holds(Address, 1))
    return {};
  return std::string_view(Found->Host, Found->Size)
      .substr(Address - Found->Start);
}

static std::string stringAt(Machine &M, uint64_t Address) {
  std::string_view Bytes = bytesAt(M, Address);
  return Address ? std::string(Bytes.substr(0, Bytes.find('\0'))) : "(null)";
}

namespace {
/// The arguments of vprintf, each at its own alignment.
struct PackedArguments {
  std::string_view Bytes;
  size_t At = 0;
  int32_t Count = 0;

  uint64_t next(unsigned Size) {
    ++Count;
    At = llvm::alignTo(At, Size) + Size;
    return At <= Bytes.size() ? loadBits(&Bytes[At - Size], Size) : 0;
  }
};
} // namespace

/// Spec is a conversion without its `%`.
static std::string convert(Machine &M, std::string_view Spec,
                           PackedArguments &Arguments) {
  std::string Host = "%";
  bool IsLong = false;
  for (char Letter : Spec.substr(0, Spec.size() - 1))
    if (Letter == '*')
      Host += std::to_string(int32_t(Arguments.next(4)) % 1024);
    else if (std::strchr("lzjt", Letter))
      IsLong = true;
    else
      Host += Letter;
  char Kind = Spec.back(), Text[4096] = "";
  auto Format = [&](const char *Length, auto Value) {
    std::snprintf(Text, sizeof Text, (Host + Length + Kind).c_str(), Value);
    return std::string(Text);
  };
  if (std::strchr("diouxX", Kind) && IsLong)
    return Format("ll", static_cast<long long>(Arguments.next(8)));
  if (std::strchr("diouxXc", Kind))
    return Format("", int(Arguments.next(4)));
  if (std::strchr("aAeEfFgG", Kind))
    return Format("", std::bit_cast<double>(Arguments.next(8)));
  if (Kind == 'p')
    return Format("", reinterpret_cast<void *>(Arguments.next(8)));
  if (Kind == 's')
    return Format("", stringAt(M, Arguments.next(8)).c_str());
  return Spec == "%" ? "%" : "%" + std::string(Spec);
}

int32_t Machine::print(Machine &M, uint64_t Format, uint64_t Packed) {
  if (!Format)
    return -1;
  std::string Text = stringAt(M, Format), Line;
  PackedArguments Arguments{bytesAt(M, Packed)};
  for (size_t At = 0; At < Text.size(); ++At) {
    size_t End = Text[At] == '%'
                     ? Text.find_first_not_of("-+ #.*0123456789hlzjt", At + 1)
                     : Text.npos;
    if (End == Text.npos) {
      Line += Text[At];
      continue;
    }
    Line +=
        convert(M, std::string_view(Text).substr(At + 1, End - At), Arguments);
    At = End;
  }
  if (M.Printed.size() < PrintLimit)
    M.Printed += Line;
  return Arguments.Count;
}

void Machine::failAssertion(Machine &M, uint64_t Text, uint64_t File,
                            uint32_t Line) {
  M.Threads.stop(Execution::Faulted,
                 "fails the assertion `" + stringAt(M, Text) + "` at " +
                     stringAt(M, File) + ":" + std::to_string(Line) + ", in " +
                     M.describeThread());
}

} // namespace cuda2ir::emulator
