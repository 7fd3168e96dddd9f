#include "Passes/Analysis/Uniformity.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace cuda2ir {

static constexpr unsigned MaxDepth = 8;

bool isUniform(const Value *V, unsigned Depth) {
  using namespace Intrinsic;
  if (isa<Constant, Argument>(V))
    return true;
  if (const auto *Call = dyn_cast<IntrinsicInst>(V); Call && Call->arg_empty())
    return is_contained<ID>(
        {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
         nvvm_read_ptx_sreg_ctaid_z, nvvm_read_ptx_sreg_ntid_x,
         nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z,
         nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y,
         nvvm_read_ptx_sreg_nctaid_z},
        Call->getIntrinsicID());
  return Depth < MaxDepth &&
         isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
             GetElementPtrInst, LoadInst, MinMaxIntrinsic>(V) &&
         all_of(
             cast<User>(V)->operand_values(),
             [&](const Value *Each) { return isUniform(Each, Depth + 1); });
}

} // namespace cuda2ir
