#include "Inject/Library/Snapshot.h"

#include "Inject/GpuTurn.h"

#include <algorithm>

namespace cuda2ir {

// `differs` sets a flag if two ranges are not equal. It compares 8 bytes at a
// time up to `whole`, and single bytes from there to `size`.
static constexpr const char *HelperPtx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry differs(.param .u64 pa, .param .u64 pb, .param .u64 pwhole,
                        .param .u64 psize, .param .u64 pflag) {
  .reg .u64 a, b, whole, size, flag, first, step, i, x, y;
  .reg .u32 r, s, t;
  .reg .pred p;
  ld.param.u64 a, [pa];
  ld.param.u64 b, [pb];
  ld.param.u64 whole, [pwhole];
  ld.param.u64 size, [psize];
  ld.param.u64 flag, [pflag];
  mov.u32 r, %ctaid.x;
  mov.u32 s, %ntid.x;
  mov.u32 t, %tid.x;
  mad.lo.u32 r, r, s, t;
  cvt.u64.u32 first, r;
  mov.u32 r, %nctaid.x;
  mul.wide.u32 step, r, s;
  shl.b64 i, first, 3;
Words:
  setp.ge.u64 p, i, whole;
  @p bra Tail;
  add.u64 x, a, i;
  add.u64 y, b, i;
  ld.global.u64 x, [x];
  ld.global.u64 y, [y];
  setp.ne.u64 p, x, y;
  @p bra Found;
  mad.lo.u64 i, step, 8, i;
  bra Words;
Tail:
  add.u64 i, whole, first;
Bytes:
  setp.ge.u64 p, i, size;
  @p ret;
  add.u64 x, a, i;
  add.u64 y, b, i;
  ld.global.u8 r, [x];
  ld.global.u8 s, [y];
  add.u64 i, i, step;
  setp.eq.u32 p, r, s;
  @p bra Bytes;
Found:
  mov.u32 r, 1;
  st.global.u8 [flag], r;
  ret;
}
.visible .entry pause() {
  .reg .u64 end, now;
  .reg .pred p;
  mov.u64 end, %globaltimer;
  add.u64 end, end, 100000;
Again:
  mov.u64 now, %globaltimer;
  setp.lt.u64 p, now, end;
  @p bra Again;
  ret;
}
)";

RegionMap::const_iterator regionAt(const RegionMap &Regions,
                                   CUdeviceptr Address) {
  auto It = Regions.upper_bound(Address);
  if (It == Regions.begin())
    return Regions.end();
  --It;
  return Address - It->first < It->second ? It : Regions.end();
}

Result<HelperKernels> HelperKernels::load(const CudaDriver &Driver) {
  CUmodule Module = nullptr;
  HelperKernels Helpers;
  CUDA2IR_TRY_CALL(Driver, cuModuleLoadData, &Module, HelperPtx);
  CUDA2IR_TRY_CALL(Driver, cuModuleGetFunction, &Helpers.Differs, Module,
                   "differs");
  CUDA2IR_TRY_CALL(Driver, cuModuleGetFunction, &Helpers.Pause, Module,
                   "pause");
  return Helpers;
}

Snapshot::~Snapshot() {
  if (Store)
    Driver.cuMemFree(Store);
}

Status Snapshot::save(const RegionMap &Regions) {
  auto Aligned = [](uint64_t Size) { return (Size + 255) / 256 * 256; };
  uint64_t End = Aligned(Regions.size() + 1);
  for (auto [Address, Size] : Regions) {
    Saved.push_back({Address, Size, End});
    End += Aligned(Size);
  }
  if (Driver.cuMemAlloc(&Store, End) != CUDA_SUCCESS)
    return unavailable("the GPU has no room for a copy of the program's " +
                       std::to_string(End >> 20) + " MiB");
  GpuTurn Turn;
  for (const Region &R : Saved)
    CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoD, Store + R.Offset, R.Address, R.Size);
  return Driver.check(Driver.SynchronizeContext(), "saving memory");
}

Result<SharedMemory> Snapshot::share() const {
  SharedMemory Shared{{}, Saved};
  CUDA2IR_TRY_CALL(Driver, cuIpcGetMemHandle, &Shared.Handle, Store);
  return Shared;
}

Result<std::string> Snapshot::read(CUdeviceptr From, uint64_t Size) {
  std::string Bytes(Size, 0);
  CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoH, Bytes.data(), From, Size);
  return Bytes;
}

Result<std::vector<Snapshot::Region>> Snapshot::changed() {
  GpuTurn Turn;
  CUDA2IR_TRY_CALL(Driver, cuMemsetD8, Store, 0, Saved.size() + 1);
  CUdeviceptr Flag = Store;
  for (Region R : Saved) {
    CUdeviceptr Copy = Store + R.Offset;
    uint64_t Whole = R.Address % 8 ? 0 : R.Size / 8 * 8;
    void *Arguments[] = {&R.Address, &Copy, &Whole, &R.Size, &Flag};
    auto Blocks = unsigned(std::min<uint64_t>(R.Size / 2048 + 1, 2048));
    CUDA2IR_TRY_CALL(Driver, cuLaunchKernel, Helpers.Differs, Blocks, 1, 1, 256,
                     1, 1, 0, nullptr, Arguments, nullptr);
    ++Flag;
  }
  CUDA2IR_TRY_VALUE(Flags, read(Store, Saved.size() + 1));
  std::vector<Region> Changed;
  for (size_t I = 0; I < Saved.size(); ++I)
    if (Flags[I])
      Changed.push_back(Saved[I]);
  return Changed;
}

Result<RegionMap> Snapshot::changedRegions() {
  CUDA2IR_TRY_VALUE(Changed, changed());
  RegionMap Regions;
  for (const Region &R : Changed)
    Regions[R.Address] = R.Size;
  return Regions;
}

Status Snapshot::restore() {
  GpuTurn Turn;
  CUDA2IR_TRY_VALUE(Changed, changed());
  for (const Region &R : Changed)
    CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoD, R.Address, Store + R.Offset, R.Size);
  return Driver.check(Driver.SynchronizeContext(), "restoring memory");
}

Result<RegionContents> Snapshot::readChanged() {
  CUDA2IR_TRY_VALUE(Changed, changed());
  RegionContents Contents;
  for (const Region &R : Changed) {
    CUDA2IR_TRY_VALUE(Bytes, read(R.Address, R.Size));
    Contents[R.Address] = std::move(Bytes);
  }
  return Contents;
}

Result<std::string> Snapshot::readSaved(CUdeviceptr Address) {
  const Region &R = *std::ranges::find(Saved, Address, &Region::Address);
  return read(Store + R.Offset, R.Size);
}

} // namespace cuda2ir
