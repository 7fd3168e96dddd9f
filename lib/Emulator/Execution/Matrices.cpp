// The matrix instructions of a warp. Fragments of `mma` lie in the registers as
// the PTX manual says. Those of `wmma`, which it leaves open, lie as on sm_90.

#include "Emulator/Execution/EmulatedGpu.h"
#include "Emulator/Execution/Routines.h"

#include <cmath>

namespace cuda2ir::emulator {

unsigned bitsOf(Element Type) {
  constexpr uint8_t Bits[] = {16, 16, 32, 32, 64, 8, 8, 32, 8, 8, 4, 4, 1};
  return Bits[unsigned(Type)];
}

namespace {

struct Position {
  unsigned Row, Column;
};

/// How many neighbouring elements a lane holds.
unsigned runOf(const Fragment &Of) {
  return Of.Role == Fragment::Accumulator ? 2 : Of.perRegister();
}

/// Whether a lane's neighbouring elements lie in one column.
bool runsDown(const Fragment &Of) {
  return Of.Role == Fragment::B ||
         (Of.Role == Fragment::Accumulator && Of.Columns > 2 * Of.Rows);
}

/// A fragment is made of tiles of eight lines, and four lanes share each line.
Position positionOf(const Fragment &Of, unsigned Lane, unsigned Index) {
  bool IsDown = runsDown(Of);
  unsigned Lines = IsDown ? Of.Columns : Of.Rows, Run = runOf(Of);
  unsigned Across = (IsDown ? Of.Rows : Of.Columns) / (4 * Run);
  // In most fragments the tiles come in pairs that cover sixteen lines.
  unsigned Paired = Lines > (Of.Role == Fragment::B ? 16 : 8) ? 2 : 1;
  unsigned Tile = Index / Run;
  unsigned Line =
      (Tile / (Paired * Across) * Paired + Tile % Paired) * 8 + Lane / 4;
  unsigned Along = (Tile / Paired % Across * 4 + Lane % 4) * Run + Index % Run;
  return IsDown ? Position{Along, Line} : Position{Line, Along};
}

/// For `mma.m8n8k4` on halves.
Position positionInQuadPair(const Fragment &Of, unsigned Lane, unsigned Index) {
  unsigned Upper = Lane / 16 * 4, Own = Lane % 4;
  if (Of.Role == Fragment::B)
    return Of.IsRowMajor ? Position{Own, Upper + Index}
                         : Position{Index, Upper + Own};
  if (Of.Role == Fragment::A && !Of.IsRowMajor)
    return {Upper + Index, Own};
  if (Of.Type == Element::F32)
    return {Upper + (Lane & 1) + (Index & 2), (Index & 5) + (Lane & 2)};
  return {Upper + Own, Index};
}

uint64_t lowBits(uint64_t Value, unsigned Count) {
  return Value << (64 - Count) >> (64 - Count);
}

/// The Index-th of the values of this many Bits that the registers hold.
uint64_t extract(const uint64_t *Registers, unsigned Index, unsigned Bits) {
  unsigned Packed = (31 + Bits) / Bits;
  return lowBits(Registers[Index / Packed] >> Index % Packed * Bits, Bits);
}

/// The reverse, for indices in rising order.
void append(uint64_t *Registers, unsigned Index, unsigned Bits,
            uint64_t Value) {
  unsigned Packed = (31 + Bits) / Bits, Shift = Index % Packed * Bits;
  uint64_t &Register = Registers[Index / Packed];
  Register = (Shift ? Register : 0) | lowBits(Value, Bits) << Shift;
}

double decode(Element Type, uint64_t Bits) {
  switch (Type) {
  case Element::F16:
    return host::widen(Bits, Format::F16);
  case Element::BF16:
    return std::bit_cast<float>(uint32_t(Bits << 16));
  case Element::TF32:
    return std::bit_cast<float>(uint32_t(Bits >> 13 << 13));
  case Element::F32:
    return std::bit_cast<float>(uint32_t(Bits));
  case Element::F64:
    return std::bit_cast<double>(Bits);
  case Element::E4M3:
    return host::widen(Bits, Format::E4M3);
  case Element::E5M2:
    return host::widen(Bits, Format::E5M2);
  case Element::S32:
  case Element::S8:
  case Element::S4:
    return int32_t(Bits << (32 - bitsOf(Type))) >> (32 - bitsOf(Type));
  default:
    return Bits;
  }
}

uint64_t encode(const ProductForm &Form, double Sum) {
  if (Form.D == Element::F64)
    return std::bit_cast<uint64_t>(Sum);
  if (Form.D == Element::S32)
    return int64_t(
        Form.Saturates ? std::clamp<double>(Sum, INT32_MIN, INT32_MAX) : Sum);
  return host::narrow(Sum, Form.D == Element::F16 ? Format::F16 : Format::F32,
                      Rounding::Nearest, false);
}

/// A double holds each product of narrower numbers exactly.
double accumulate(const ProductForm &Form, const double *Row,
                  const double *Column, double Sum) {
  for (unsigned K = 0; K < Form.K; ++K)
    if (Form.A == Element::F64)
      Sum = host::directed(host::Basic::Fma, Row[K], Column[K], Sum,
                           Rounding(Form.Mode));
    else
      Sum += Form.UsesXor ? Row[K] != Column[K] : Row[K] * Column[K];
  return Sum;
}

/// The Words of each lane of a warp.
using WarpWords = std::span<uint64_t *const, WarpSize>;

/// One product, whose fragments the lanes in Mask hold.
void multiply(const ProductForm &Form, WarpWords Lanes, uint32_t Mask) {
  auto ForEach = [&](Fragment::RoleType Role, Element Type, auto Visit) {
    Fragment Of = Form.fragment(Role, Type);
    Of.IsRowMajor = Role == Fragment::A ? Form.IsARowMajor : Form.IsBRowMajor;
    unsigned Count = Of.Rows * Of.Columns / std::popcount(Mask);
    auto *Locate = Form.isByQuadPairs() ? positionInQuadPair : positionOf;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      for (unsigned I = 0; Mask >> Lane & 1 && I < Count; ++I)
        Visit(Lanes[Lane] + 1, I, Locate(Of, Lane, I));
  };
  // B is kept by columns, and the others by rows.
  std::vector<double> Values[3];
  unsigned First = 0;
  for (auto Role : {Fragment::A, Fragment::B, Fragment::Accumulator}) {
    Element Type = std::array{Form.A, Form.B, Form.C}[Role];
    Fragment Of = Form.fragment(Role, Type);
    Values[Role].resize(Of.Rows * Of.Columns);
    ForEach(Role, Type, [&](uint64_t *Registers, unsigned I, Position At) {
      Values[Role][Role == Fragment::B ? At.Column * Of.Rows + At.Row
                                       : At.Row * Of.Columns + At.Column] =
          decode(Type, extract(Registers + First, I, bitsOf(Type)));
    });
    First += Form.registers(Role, Type);
  }
  ForEach(Fragment::Accumulator, Form.D,
          [&](uint64_t *Registers, unsigned I, Position At) {
            double Sum = accumulate(Form, &Values[0][At.Row * Form.K],
                                    &Values[1][At.Column * Form.K],
                                    Values[2][At.Row * Form.N + At.Column]);
            append(Registers, I, bitsOf(Form.D), encode(Form, Sum));
          });
}

/// An instruction that accesses memory orders the lanes' accesses around it, as
/// `__syncwarp` does. Code that follows CUDA's guide relies on that.
void synchronize(EmulatedGpu &Gpu, uint32_t Location) {
  Gpu.Threads.warpOperation({WarpOperation::Sync, ~0u}, Location);
}

/// Waits for the whole warp. The first lane to resume does the Work for all.
template <class Function>
void together(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words,
              WarpOperation Meeting, Function Work) {
  uint32_t Thread = Gpu.Threads.Regs.Thread;
  std::span<uint64_t *, WarpSize> Lanes(
      &Gpu.LaneWords[Gpu.Threads.residentThread() - Thread % WarpSize],
      WarpSize);
  Lanes[Thread % WarpSize] = Words;
  Gpu.Threads.warpOperation({Meeting, ~0u}, Location);
  if (!Lanes[Thread % WarpSize])
    return;
  if (!std::ranges::all_of(
          Lanes, [&](uint64_t *Other) { return Other && *Other == *Words; }))
    return Gpu.fault("runs a matrix instruction with only part of its warp");
  Work(WarpWords(Lanes));
  std::ranges::fill(Lanes, nullptr);
}

/// Visits the parts of a lane's fragment that are contiguous in memory.
template <class Function>
void forEachPart(EmulatedGpu &Gpu, const uint64_t *Words, Function Visit) {
  auto Of = formOf<Fragment>(Words);
  uint64_t Start = Words[1], Stride = uint32_t(Words[2]);
  unsigned Step = runsDown(Of) == Of.IsRowMajor ? 1 : Of.perRegister();
  for (unsigned I = 0; I < Of.perLane(); I += Step) {
    Position At = positionOf(Of, Gpu.Threads.Regs.Thread % WarpSize, I);
    uint64_t Offset = Of.IsRowMajor ? At.Row * Stride + At.Column
                                    : At.Column * Stride + At.Row;
    Visit(I / Step, Start + Offset * bitsOf(Of.Type) / 8,
          Step * bitsOf(Of.Type) / 8);
  }
}

constexpr unsigned TileSide = 8, RowBytes = 16;
/// The rows of up to four tiles.
using Tiles = std::array<std::array<uint16_t, TileSide>, WarpSize>;

/// Visits each half of the tiles' registers, and the element that it stands
/// for.
template <class Function>
void forEachHalf(TileForm Form, Tiles &Rows, Function Visit) {
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    for (unsigned I = 0; I < 2u * Form.Count; ++I) {
      unsigned Row = Lane / 4, Column = Lane % 4 * 2 + I % 2;
      if (Form.Transposes)
        std::swap(Row, Column);
      Visit(Lane, I, Rows[I / 2 * TileSide + Row][Column]);
    }
}

void spread(TileForm Form, Tiles &Rows, WarpWords Lanes) {
  forEachHalf(Form, Rows, [&](unsigned Lane, unsigned I, uint16_t Half) {
    append(Lanes[Lane] + 1, I, 16, Half);
  });
}

Tiles collect(TileForm Form, WarpWords Lanes, unsigned FirstRegister) {
  Tiles Rows = {};
  forEachHalf(Form, Rows, [&](unsigned Lane, unsigned I, uint16_t &Half) {
    Half = extract(Lanes[Lane] + FirstRegister, I, 16);
  });
  return Rows;
}

/// The row whose address this lane gives. Null if it gives none, or a bad one.
char *accessRow(EmulatedGpu &Gpu, uint32_t Location, const uint64_t *Words,
                const char *Value) {
  if (Gpu.Threads.Regs.Thread % WarpSize >=
      formOf<TileForm>(Words).Count * TileSide)
    return nullptr;
  uint32_t Flags = Access::InShared | Access::Bulk;
  return Gpu.access(
      {Location, Value ? Flags | Access::Writes : Flags, RowBytes}, Words[1],
      RowBytes, Value);
}

} // namespace

void multiplyMatrices(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  auto Form = formOf<ProductForm>(Words);
  together(Gpu, Location, Words, WarpOperation::Ballot, [&](WarpWords Lanes) {
    if (!Form.isByQuadPairs())
      return multiply(Form, Lanes, ~0u);
    for (unsigned Pair = 0; Pair < 4; ++Pair)
      multiply(Form, Lanes, 0xf000fu << 4 * Pair);
  });
}

void loadFragment(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  synchronize(Gpu, Location);
  forEachPart(Gpu, Words, [&](unsigned I, uint64_t Address, unsigned Size) {
    const char *Host = Gpu.access({Location, 0, Size}, Address, Size);
    append(Words + 1, I, Size * 8, Host ? loadBits(Host, Size) : 0);
  });
  together(Gpu, Location, Words, WarpOperation::Sync, [](WarpWords) {});
}

void storeFragment(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  together(Gpu, Location, Words, WarpOperation::Sync, [](WarpWords) {});
  forEachPart(Gpu, Words, [&](unsigned I, uint64_t Address, unsigned Size) {
    char Value[8];
    storeBits(Value, Size, extract(Words + 3, I, Size * 8));
    if (char *Host =
            Gpu.access({Location, Access::Writes, Size}, Address, Size, Value))
      std::memcpy(Host, Value, Size);
  });
  synchronize(Gpu, Location);
}

void loadTiles(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  synchronize(Gpu, Location);
  Words[2] = Words[3] = 0;
  if (const char *Host = accessRow(Gpu, Location, Words, nullptr))
    std::memcpy(Words + 2, Host, RowBytes);
  together(Gpu, Location, Words, WarpOperation::Sync, [&](WarpWords Lanes) {
    Tiles Rows;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      std::memcpy(Rows[Lane].data(), Lanes[Lane] + 2, RowBytes);
    spread(formOf<TileForm>(Words), Rows, Lanes);
  });
}

void storeTiles(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  together(Gpu, Location, Words, WarpOperation::Sync, [&](WarpWords Lanes) {
    Tiles Rows = collect(formOf<TileForm>(Words), Lanes, 2);
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      std::memcpy(Lanes[Lane] + 2, Rows[Lane].data(), RowBytes);
  });
  const char *Row = reinterpret_cast<const char *>(Words + 2);
  if (char *Host = accessRow(Gpu, Location, Words, Row))
    std::memcpy(Host, Row, RowBytes);
  synchronize(Gpu, Location);
}

void transposeTile(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  together(Gpu, Location, Words, WarpOperation::Ballot, [&](WarpWords Lanes) {
    Tiles Rows = collect({}, Lanes, 1);
    spread({1, true}, Rows, Lanes);
  });
}

} // namespace cuda2ir::emulator
