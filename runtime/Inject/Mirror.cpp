#include "Inject/Mirror.h"

#include <algorithm>

namespace cuda2ir {

/// The driver takes address space from the system in blocks of this size.
static constexpr uint64_t ReservationUnit = 32 << 20;

Mirror::~Mirror() {
  for (const Range &R : Mapped)
    Driver.cuMemUnmap(R.Address, R.Size);
  for (const Reservation &R : Reserved)
    Driver.cuMemAddressFree(R.Here, R.Size);
}

/// The fewest runs of whole units that hold all regions.
std::vector<Mirror::Range> Mirror::cover(const SharedMemory &From,
                                         uint64_t Unit) {
  std::vector<Range> Ranges;
  for (const SharedMemory::Region &R : From.Regions) {
    CUdeviceptr Begin = R.Address / Unit * Unit;
    CUdeviceptr End = (R.Address + R.Size + Unit - 1) / Unit * Unit;
    if (Ranges.empty() || Ranges.back().Address + Ranges.back().Size < Begin)
      Ranges.push_back({Begin, 0});
    Range &Last = Ranges.back();
    Last.Size = std::max<uint64_t>(Last.Size, End - Last.Address);
  }
  return Ranges;
}

CUdeviceptr Mirror::translate(CUdeviceptr Address) const {
  // The end counts, as a pointer may mark the end of an array.
  for (const Reservation &R : Reserved)
    if (Address - R.Address <= R.Size)
      return Address - R.Address + R.Here;
  return Address;
}

Status Mirror::map(const SharedMemory &From) {
  CUmemAllocationProp Kind = {};
  Kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  Kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  Kind.location.id = Driver.device();
  size_t Page = 0;
  CUDA2IR_TRY_CALL(Driver, cuMemGetAllocationGranularity, &Page, &Kind,
                   CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  for (const Range &R :
       cover(From, std::max<uint64_t>(Page, ReservationUnit))) {
    CUdeviceptr Here = 0;
    CUDA2IR_TRY_CALL(Driver, cuMemAddressReserve, &Here, R.Size, 0, R.Address,
                     0);
    Reserved.push_back({R, Here});
  }
  CUmemAccessDesc Access = {Kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (const Range &R : cover(From, Page)) {
    CUmemGenericAllocationHandle Pages = 0;
    CUdeviceptr Here = translate(R.Address);
    CUDA2IR_TRY_CALL(Driver, cuMemCreate, &Pages, R.Size, &Kind, 0);
    Status Placed = CUDA2IR_CALL(Driver, cuMemMap, Here, R.Size, 0, Pages, 0);
    // The mapping keeps them alive.
    Driver.cuMemRelease(Pages);
    CUDA2IR_TRY(Placed);
    Mapped.push_back({Here, R.Size});
    CUDA2IR_TRY_CALL(Driver, cuMemSetAccess, Here, R.Size, &Access, 1);
  }
  return success();
}

Status Mirror::fill(const SharedMemory &From) {
  // Map first, or opening the shared allocation might take these addresses.
  CUDA2IR_TRY(map(From));
  CUdeviceptr Store = 0;
  CUDA2IR_TRY_CALL(Driver, cuIpcOpenMemHandle, &Store, From.Handle,
                   CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  Status Copied = success();
  for (const SharedMemory::Region &R : From.Regions)
    if (Copied)
      Copied = CUDA2IR_CALL(Driver, cuMemcpyDtoD, translate(R.Address),
                            Store + R.Offset, R.Size);
  if (Copied)
    Copied = Driver.check(Driver.SynchronizeContext(), "copying memory");
  CUDA2IR_TRY_CALL(Driver, cuIpcCloseMemHandle, Store);
  return Copied;
}

} // namespace cuda2ir
