// The instructions that are too large to expand into IR, or that involve other
// threads. Each is a routine that compiled code calls, and none needs LLVM.

#pragma once

#include "Emulator/Execution/HostMath.h"

#include <cstring>

namespace cuda2ir::emulator {

struct EmulatedGpu;

/// Words[0] holds the routine's form: what the opcode says. The operands follow
/// it, one to a word, and the routine leaves its results in their place.
using Routine = void(EmulatedGpu &, uint32_t Location, uint64_t *Words);
constexpr unsigned MaxRoutineWords = 32;

template <class Form> Form formOf(const uint64_t *Words) {
  Form Result;
  std::memcpy(static_cast<void *>(&Result), Words, sizeof Result);
  return Result;
}

//===-- Matrices.cpp ------------------------------------------------------===//

enum class Element : uint8_t {
  F16,
  BF16,
  TF32,
  F32,
  F64,
  E4M3,
  E5M2,
  S32,
  S8,
  U8,
  S4,
  U4,
  B1
};
unsigned bitsOf(Element Type);

/// A matrix of D = A * B + C, spread over the registers of a warp.
struct Fragment {
  enum RoleType : uint8_t { A, B, Accumulator } Role = A;
  Element Type = Element::F16;
  uint16_t Rows = 0, Columns = 0;
  bool IsRowMajor = false; ///< In memory.

  unsigned perRegister() const { return (31 + bitsOf(Type)) / bitsOf(Type); }
  unsigned perLane() const { return Rows * Columns / 32; }
  unsigned registers() const { return perLane() / perRegister(); }
};

struct ProductForm {
  Element A, B, C, D;
  uint32_t M : 6, N : 6, K : 9;
  uint32_t Mode : 3; ///< A Rounding, for doubles.
  uint32_t Saturates : 1, UsesXor : 1, IsARowMajor : 1, IsBRowMajor : 1;

  /// Whether each eight lanes compute a product of their own.
  bool isByQuadPairs() const { return K == 4 && A == Element::F16; }
  Fragment fragment(Fragment::RoleType Role, Element Type) const {
    return {Role, Type, uint16_t(Role == Fragment::B ? K : M),
            uint16_t(Role == Fragment::A ? K : N)};
  }
  unsigned registers(Fragment::RoleType Role, Element Type) const {
    Fragment Whole = fragment(Role, Type);
    return Whole.perLane() * (isByQuadPairs() ? 4 : 1) / Whole.perRegister();
  }
};

/// Matrices of 8 by 8 elements of 16 bits, one to a register.
struct TileForm {
  uint8_t Count = 1;
  bool Transposes = false;
};

Routine multiplyMatrices; ///< ProductForm; the registers of A, B and C.
Routine loadFragment;     ///< Fragment; address, stride.
Routine storeFragment;    ///< Fragment; address, stride, registers.
Routine loadTiles;        ///< TileForm; the address of a row.
Routine storeTiles;       ///< TileForm; the address of a row, registers.
Routine transposeTile;    ///< TileForm; register.

//===-- AsyncCopies.cpp and MemoryBarriers.cpp ----------------------------===//

/// How a thread learns that a copy has finished.
enum class Completion : uint8_t { Group, BulkGroup, Barrier };

struct ArrivalForm {
  bool Drops = false, Releases = true;
};

Routine copyAsync;    ///< No form; to, from, size, the bytes to read.
Routine copyBulk;     ///< Completion; to, from, size, barrier, ranks or 0.
Routine storeAsync;   ///< The size of a value; to, barrier, count, values.
Routine commitCopies; ///< Completion.
Routine awaitCopies;  ///< Completion; how many groups may stay pending.

Routine initBarrier;       ///< No form; address, count.
Routine arriveAtBarrier;   ///< ArrivalForm; address, count, expected bytes.
Routine arriveAfterCopies; ///< Whether it counts as an arrival; address.
Routine testBarrier;       ///< Whether it takes a parity; address, state.
Routine countPending;      ///< No form; state.

//===-- Clusters.cpp ------------------------------------------------------===//

struct ClusterRegister {
  enum : uint8_t { Index, Count, BlockIndex, Blocks, Rank, Size, IsExplicit };
  uint8_t Which = Index, Axis = 0;
};

Routine readClusterRegister; ///< ClusterRegister.
Routine arriveInCluster;     ///< ArrivalForm.
Routine waitInCluster;       ///< No form.
Routine mapToRank;           ///< No form; address, rank.
Routine rankOfAddress;       ///< No form; address.
Routine isInCluster;         ///< No form; address.

//===-- Textures.cpp ------------------------------------------------------===//

struct TextureForm {
  enum KindType : uint8_t { Samples, Fetches, Gathers } Kind = Samples;
  uint8_t Dimensions = 1, Channel = 0;
  bool IsCube = false;
};

struct SurfaceForm {
  /// What an access outside the surface does.
  enum OutsideType : uint8_t { Traps, Clamps, IsZero } Outside = Traps;
  uint8_t Count = 1, Bytes = 1; ///< Of the values.
  bool Writes = false;
};

Routine readTexture; ///< TextureForm; object, layer, coordinates.
Routine
    accessSurface; ///< SurfaceForm; object, layer, x in bytes, y, z, values.

} // namespace cuda2ir::emulator
