// PTX's barriers and warp instructions, as the NVVM intrinsics that the
// emulator implements.

#include "Emulator/Lowering/Operation.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// Where an intrinsic takes the warp's mask. An instruction takes it last.
enum class MaskAt { First, Last };

bool callNvvm(Operation &Op, const Twine &Name, MaskAt Mask = MaskAt::Last) {
  IRBuilder<> &B = Op.B;
  Intrinsic::ID ID = Intrinsic::lookupIntrinsicID(("llvm.nvvm." + Name).str());
  if (ID == Intrinsic::not_intrinsic || Intrinsic::isOverloaded(ID))
    return Op.fail();
  FunctionType *Signature = Intrinsic::getType(B.getContext(), ID);
  unsigned Count = Signature->getNumParams();
  SmallVector<Value *, 4> Arguments(Count);
  for (unsigned I = 0; I < Count; ++I) {
    unsigned At = (I + (Mask == MaskAt::First)) % Count;
    Type *T = Signature->getParamType(At);
    Arguments[At] = fromBits(
        B, Op.takeSource(T->isPointerTy() ? 64 : T->getScalarSizeInBits()), T);
  }
  Value *Result = B.CreateIntrinsic(ID, Arguments);
  if (Result->getType()->isStructTy())
    for (unsigned I = 0; I < std::min(Op.Wanted, 2u); ++I)
      Op.give(B.CreateExtractValue(Result, I));
  else if (!Result->getType()->isVoidTy())
    Op.give(toBits(B, Result));
  return true;
}

bool buildBarrier(Operation &Op) {
  if (Op.take("warp"))
    return Op.take("sync") && callNvvm(Op, "bar.warp.sync");
  Op.take("cta");
  std::string Name = Op.takeOneOf({"sync", "arrive", "red"}).str();
  bool Reduces = Name == "red";
  if (Reduces) {
    Name += "." + Op.takeOneOf({"popc", "and", "or"}).str();
    Op.takeType();
  }
  if (Op.take("aligned") || Op.Name == "bar")
    Name += ".aligned";
  return callNvvm(Op,
                  "barrier.cta." + Name +
                      (Op.sourcesLeft() > 1u + Reduces ? ".count" : ".all"));
}

bool buildWarp(Operation &Op) {
  PtxType T = Op.takeType();
  if (Op.Name == "activemask")
    return callNvvm(Op, "activemask");
  if (!Op.take("sync"))
    return Op.fail();
  if (Op.Name == "shfl")
    return callNvvm(Op,
                    "shfl.sync." + Op.takeOneOf({"up", "down", "bfly", "idx"}) +
                        (Op.Wanted == 2 ? ".i32p" : ".i32"),
                    MaskAt::First);
  if (Op.Name == "vote")
    return callNvvm(
        Op, "vote." + Op.takeOneOf({"all", "any", "uni", "ballot"}) + ".sync",
        MaskAt::First);
  if (Op.Name == "match") {
    StringRef Mode = Op.takeOneOf({"any", "all"});
    return callNvvm(Op,
                    "match." + Mode + ".sync.i" + Twine(T.Bits) +
                        (Mode == "all" ? "p" : ""),
                    MaskAt::First);
  }
  StringRef What = Op.takeOneOf({"add", "min", "max", "and", "or", "xor"});
  bool Unsigned = T.Kind == 'u' && What.starts_with("m");
  return callNvvm(Op, Twine("redux.sync.") +
                          (T.isFloat() ? "f"
                           : Unsigned  ? "u"
                                       : "") +
                          What);
}

/// The lowest lane of the mask is the leader.
bool buildElection(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Present = B.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync,
                                     {Op.takeSource(32), B.getTrue()});
  Value *Leader =
      B.CreateBinaryIntrinsic(Intrinsic::cttz, Present, B.getFalse());
  Op.give(Leader);
  return Op.give(B.CreateICmpEQ(
      Leader, B.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {})));
}

} // namespace

bool buildThread(Operation &Op) {
  if (Op.Name == "elect" && Op.take("sync"))
    return buildElection(Op);
  if (Op.named({"bar", "barrier"}))
    return buildBarrier(Op);
  if (Op.named({"shfl", "vote", "match", "redux", "activemask"}))
    return buildWarp(Op);
  if (Op.Name == "isspacep") {
    StringRef Space =
        Op.takeOneOf({"global", "shared", "shared::cta", "local", "const"});
    return callNvvm(Op, "isspacep." + Space.split(':').first);
  }
  if (Op.Name == "nanosleep") {
    Op.takeType();
    return callNvvm(Op, "nanosleep");
  }
  if (Op.Name == "exit")
    return callNvvm(Op, "exit");
  if (Op.Name == "trap")
    return Op.B.CreateIntrinsic(Intrinsic::trap, {});
  // There is no other grid to wait for, or to let start.
  if (Op.Name == "griddepcontrol")
    return Op.take("wait") || Op.take("launch_dependents");
  if (Op.Name != "pmevent")
    return false;
  // Only a profiler sees it.
  Op.take("mask");
  return Op.takeSource(32);
}

} // namespace cuda2ir::emulator
