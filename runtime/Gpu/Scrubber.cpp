#include "Gpu/Scrubber.h"

namespace cuda2ir {

static constexpr unsigned Threads = 256;
static constexpr char Ptx[] = R"(
.version 6.0
.target sm_50
.address_size 64
.extern .shared .align 4 .b8 memory[];
.visible .entry scrub(.param .u32 word, .param .u32 bytes) {
  .reg .u32 %word, %end, %at, %step, %start;
  .reg .pred %more;
  ld.param.u32 %word, [word];
  ld.param.u32 %end, [bytes];
  mov.u32 %start, memory;
  mov.u32 %at, %tid.x;
  mov.u32 %step, %ntid.x;
  add.u32 %end, %end, %start;
  mad.lo.u32 %at, %at, 4, %start;
next:
  st.volatile.shared.u32 [%at], %word;
  mad.lo.u32 %at, %step, 4, %at;
  setp.lt.u32 %more, %at, %end;
  @%more bra next;
  ret;
})";

Status Scrubber::load() {
  if (Kernel)
    return success();
  CUDA2IR_TRY_VALUE(
      Most,
      Driver.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  CUDA2IR_TRY_VALUE(Count,
                    Driver.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  Bytes = Most;
  Multiprocessors = Count;
  CUmodule Module = nullptr;
  CUDA2IR_TRY_CALL(Driver, cuModuleLoadDataEx, &Module, Ptx, 0, nullptr,
                   nullptr);
  CUDA2IR_TRY_CALL(Driver, cuModuleGetFunction, &Kernel, Module, "scrub");
  return CUDA2IR_CALL(Driver, cuFuncSetAttribute, Kernel,
                      CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, Bytes);
}

Status Scrubber::fill(unsigned char Byte) {
  uint32_t Word = Byte * 0x01010101u;
  void *Parameters[] = {&Word, &Bytes};
  // A block that takes all that it may leaves little room for another on its
  // multiprocessor, so a few for each reach them all.
  return CUDA2IR_CALL(Driver, cuLaunchKernel, Kernel, 4 * Multiprocessors, 1, 1,
                      Threads, 1, 1, Bytes, nullptr, Parameters, nullptr);
}

} // namespace cuda2ir
