#include "Emulator/UnwrittenOutput.h"

#include "llvm/Support/FormatVariadic.h"

namespace cuda2ir::emulator {

void WrittenBytes::access(const Access &Current) {
  const Object &Target = *Current.Target;
  if (Target.Id >= Buffers.size())
    Buffers.resize(Target.Id + 1);
  std::vector<char> &Flags = Buffers[Target.Id];
  Flags.resize(Target.Size);
  std::fill_n(&Flags[Current.offset()], Current.Size, 1);
}

bool WrittenBytes::allowsShortcut(const Access &Done, Records &Of) {
  if (Of.States || Done.Target->Id >= Buffers.size() ||
      Buffers[Done.Target->Id].empty())
    return false;
  Of.States = Buffers[Done.Target->Id].data();
  Of.IsSet = 1;
  return true;
}

namespace {

/// Watches a launch with a larger grid.
class Probe final : public Observer {
public:
  explicit Probe(const WrittenBytes &Before) : Before(Before) {}

  bool watches(Object::KindType Kind, bool Writes) const override {
    return Writes && Kind == Object::Buffer;
  }
  void access(const Access &Current) override {
    unsigned Own = Current.Target->Id;
    if (Own >= Before.Buffers.size() ||
        Current.offset() >= Before.Buffers[Own].size() ||
        Before.Buffers[Own][Current.offset()])
      return;
    NewBytes += Current.Size;
    if (Writer)
      return;
    Writer = Current.Who;
    Id = Own;
    Name = Current.Target->Name;
    Offset = Current.offset();
  }
  void badAccess(const Access &Bad) override {
    HasBadAccess = true;
    Overruns |= Writer && Bad.Target && Bad.Target->Name == Name;
  }

  const WrittenBytes &Before;
  /// The first write to a byte that the real grid left unwritten.
  std::optional<Actor> Writer;
  unsigned Id = 0;
  std::string Name;
  uint64_t Offset = 0;
  uint64_t NewBytes = 0; ///< In all such writes.
  bool HasBadAccess = false;
  bool Overruns = false; ///< The buffer of that write.
};

} // namespace

void findUnwrittenOutput(CompiledKernel &Compiled, const KernelFacts &Kernel,
                         const KernelRun &Run, const WrittenBytes &Written,
                         double Seconds, Findings &Found) {
  uint64_t Bytes = 0, Unwritten = 0;
  for (const std::vector<char> &Flags : Written.Buffers) {
    Bytes += Flags.size();
    Unwritten += std::ranges::count(Flags, 0);
  }
  if (!Unwritten)
    return;
  for (auto [Axis, Side] :
       {std::pair("x", &Dim3::X), {"y", &Dim3::Y}, {"z", &Dim3::Z}}) {
    if (!llvm::is_contained(Kernel.Builtins, std::string("blockIdx.") + Axis))
      continue;
    auto Completes = [&](Probe &Watching, uint32_t Length, uint64_t Blocks) {
      KernelRun Larger = Run;
      Larger.Grid.*Side = Length;
      return Compiled
                 .launch(Larger, {Seconds, Blocks, false, true, {&Watching}})
                 .Outcome == Execution::Completed;
    };
    Probe Next(Written), Far(Written);
    if (!Completes(Next, Run.Grid.*Side + 1, 0) || !Next.Writer)
      continue;
    // If a block far beyond the grid does nothing, the kernel tests its index.
    // Otherwise, the rest of the buffer must be less than a block's share.
    constexpr uint32_t FarThread = 1 << 24;
    bool IsGuarded = Completes(Far, FarThread / (Run.Block.*Side), 2) &&
                     !Far.Writer && !Far.HasBadAccess;
    // An array with a border that nobody writes also lacks its first element.
    if (!IsGuarded && (!Next.Overruns || !Written.Buffers[Next.Id].front()))
      continue;
    const BufferSpec &Buffer =
        *std::ranges::find(Run.Buffers, Next.Name, &BufferSpec::Name);
    Finding *New = Buffer.FollowsGrid
                       ? nullptr
                       : Found.report(Rule::UnwrittenOutput, *Next.Writer);
    if (!New)
      continue;
    New->Message.Message = llvm::formatv(
        "the grid of {0} leaves {1}[{2}] unwritten, and one more block along "
        "{3} would write it here",
        formatDim3(Run.Grid), Next.Name, Next.Offset / Buffer.Element.Size,
        Axis);
    // A division that rounds down leaves less than a block's share. More may be
    // left on purpose, and then only the buffer's size says that it is output.
    if (!IsGuarded || Next.NewBytes >= (Bytes - Unwritten) / (Run.Grid.*Side)) {
      New->SizedKind = Object::Buffer;
      New->SizedName = Next.Name;
    }
  }
}

} // namespace cuda2ir::emulator
