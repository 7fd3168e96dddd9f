// What the driver provides on a GPU: printf, assert, malloc and free.

#include "Emulator/Execution/EmulatedGpu.h"

#include <bit>
#include <cstdio>
#include <cstring>

namespace cuda2ir::emulator {

/// The driver's default.
static constexpr uint64_t PrintLimit = 8 << 20;

uint64_t EmulatedGpu::allocate(EmulatedGpu &Gpu, uint64_t Size) {
  if (!Size || Gpu.HeapBytes > Gpu.HeapLimit ||
      Size > Gpu.HeapLimit - Gpu.HeapBytes)
    return 0;
  uint64_t Start;
  do
    Start = Memory::addressOf(Object::Heap, Gpu.Allocations++);
  while (Gpu.Mem.find(Start, {}));
  Gpu.HeapBytes += roundUp(Size, 16);
  Object &Made = Gpu.Mem.add(Object::Heap, "malloc", Start, Size);
  std::memset(Made.Host, Gpu.UnsetByte, Size);
  return Start;
}

void EmulatedGpu::release(EmulatedGpu &Gpu, uint64_t Address) {
  if (!Address)
    return;
  const Object *Found = Gpu.Mem.find(Address, {});
  if (!Found || Found->Kind != Object::Heap || Found->Start != Address)
    return Gpu.Threads.stop(Execution::Faulted,
                            "frees what malloc did not give, in " +
                                Gpu.describeThread());
  Gpu.HeapBytes -= roundUp(Found->Size, 16);
  Gpu.Mem.remove(*Found);
}

/// The bytes from Address to the end of its object.
static std::string_view bytesAt(EmulatedGpu &Gpu, uint64_t Address) {
  const Object *Found = Gpu.Mem.find(Address, Gpu.Threads.locals());
  if (!Found || !Found->holds(Address, 1))
    return {};
  return std::string_view(Found->Host, Found->Size)
      .substr(Address - Found->Start);
}

static std::string stringAt(EmulatedGpu &Gpu, uint64_t Address) {
  std::string_view Bytes = bytesAt(Gpu, Address);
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
    At = roundUp(At, Size) + Size;
    return At <= Bytes.size() ? loadBits(&Bytes[At - Size], Size) : 0;
  }
};
} // namespace

/// Spec is a conversion without its `%`.
static std::string convert(EmulatedGpu &Gpu, std::string_view Spec,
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
    return Format("", stringAt(Gpu, Arguments.next(8)).c_str());
  return Spec == "%" ? "%" : "%" + std::string(Spec);
}

int32_t EmulatedGpu::print(EmulatedGpu &Gpu, uint64_t Format, uint64_t Packed) {
  if (!Format)
    return -1;
  std::string Text = stringAt(Gpu, Format), Line;
  PackedArguments Arguments{bytesAt(Gpu, Packed)};
  for (size_t At = 0; At < Text.size(); ++At) {
    size_t End = Text[At] == '%'
                     ? Text.find_first_not_of("-+ #.*0123456789hlzjt", At + 1)
                     : Text.npos;
    if (End == Text.npos) {
      Line += Text[At];
      continue;
    }
    Line += convert(Gpu, std::string_view(Text).substr(At + 1, End - At),
                    Arguments);
    At = End;
  }
  if (Gpu.Printed.size() < PrintLimit)
    Gpu.Printed += Line;
  return Arguments.Count;
}

void EmulatedGpu::failAssertion(EmulatedGpu &Gpu, uint64_t Text, uint64_t File,
                                uint32_t Line) {
  Gpu.HasFailedAssertion = true;
  Gpu.Threads.stop(Execution::Faulted,
                   "fails the assertion `" + stringAt(Gpu, Text) + "` at " +
                       stringAt(Gpu, File) + ":" + std::to_string(Line) +
                       ", in " + Gpu.describeThread());
}

} // namespace cuda2ir::emulator
