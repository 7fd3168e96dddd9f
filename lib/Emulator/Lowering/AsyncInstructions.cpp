// `cp.async`, `st.async`, `mbarrier` and the instructions of clusters, as calls
// of routines.

#include "Emulator/Lowering/Operation.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

constexpr uint32_t NoForm = 0;
constexpr StringRef OnBarrier = "mbarrier::complete_tx::bytes";

/// Whether it releases, as an arrival does unless it is relaxed.
bool takeRelease(Operation &Op) {
  return Op.takeOneOf({"relaxed", "release", "acquire"}) != "relaxed";
}

bool buildBulkCopy(Operation &Op) {
  if (Op.take("prefetch")) {
    takeSpace(Op);
    Op.takePointer();
    Op.takeSource(32);
    ignoreCacheHints(Op);
    return true;
  }
  StringRef How = Op.takeOneOf({OnBarrier, "bulk_group"});
  if (How.empty())
    return Op.fail();
  takeSpace(Op);
  takeSpace(Op);
  Value *None = Op.B.getInt32(0);
  SmallVector<Value *> Operands = {
      Op.takePointer(), Op.takePointer(), Op.takeSource(32),
      How == OnBarrier ? Op.takeSource(64) : None,
      Op.take("multicast::cluster") ? Op.takeSource(16) : None};
  ignoreCacheHints(Op);
  return Op.run(copyBulk,
                How == OnBarrier ? Completion::Barrier : Completion::BulkGroup,
                Operands);
}

bool buildCopy(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Completion Kind = Op.take("bulk") ? Completion::BulkGroup : Completion::Group;
  if (Op.take("commit_group"))
    return Op.run(commitCopies, Kind, {});
  if (Op.take("wait_all"))
    return Op.run(commitCopies, Kind, {}) &&
           Op.run(awaitCopies, Kind, {B.getInt32(0)});
  if (Op.take("wait_group")) {
    Op.take("read");
    return Op.run(awaitCopies, Kind, {Op.takeSource(32)});
  }
  if (Kind == Completion::BulkGroup)
    return buildBulkCopy(Op);
  takeSpace(Op);
  if (Op.take("mbarrier") && Op.take("arrive")) {
    Op.takeTypeIfAny();
    return Op.run(arriveAfterCopies, Op.take("noinc"), {Op.takeSource(64)});
  }
  takeSpace(Op);
  Value *To = Op.takePointer(), *From = Op.takePointer();
  Value *Size = Op.takeSource(32), *Read = Size;
  bool HasPolicy = Op.take("L2::cache_hint");
  if (Op.sourcesLeft() > HasPolicy)
    Read = Op.nextIsPredicate()
               ? B.CreateSelect(Op.takeSource(1), B.getInt32(0), Size)
               : Op.takeSource(32);
  if (HasPolicy)
    Op.takeSource(64);
  ignoreCacheHints(Op);
  return Op.run(copyAsync, NoForm, {To, From, Size, Read});
}

bool buildStore(Operation &Op) {
  if (!Op.take(OnBarrier))
    return Op.fail();
  Op.take("weak");
  takeSpace(Op);
  PtxType T = Op.takeType();
  StringRef Vector = Op.takeOneOf({"v2", "v4"});
  unsigned Count = Vector.empty() ? 1 : Vector[1] - '0';
  if (T.size() != 32 && T.size() != 64)
    return Op.fail();
  SmallVector<Value *> Operands = {Op.takePointer(), nullptr,
                                   Op.B.getInt32(Count)};
  for (unsigned I = 0; I < Count; ++I)
    Operands.push_back(Op.takeSource(T));
  Operands[1] = Op.takeSource(64);
  return Op.run(storeAsync, T.size() / 8, Operands);
}

bool buildMemoryBarrier(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Op.takeTypeIfAny();
  takeSpace(Op);
  Op.takeOneOf({"cta", "cluster"});
  ArrivalForm Form{false, takeRelease(Op)};
  Value *First = Op.takeSource(64), *Zero = B.getInt32(0);
  if (Op.take("pending_count"))
    return Op.run(countPending, NoForm, {First}, 1);
  if (Op.take("init"))
    return Op.run(initBarrier, NoForm, {First, Op.takeSource(32)});
  if (StringRef Wait = Op.takeOneOf({"test_wait", "try_wait"}); !Wait.empty()) {
    Op.run(testBarrier, Op.take("parity"), {First, Op.takeSource(64)}, 1, 1);
    if (Wait == "try_wait" && Op.sourcesLeft())
      Op.takeSource(32); // A hint of how long to wait.
    return true;
  }
  if (StringRef Arrival = Op.takeOneOf({"arrive", "arrive_drop"});
      !Arrival.empty()) {
    Form.Drops = Arrival == "arrive_drop";
    Op.take("noComplete");
    Value *Bytes = Op.take("expect_tx") ? Op.takeSource(32) : Zero;
    Value *Count = Op.sourcesLeft() ? Op.takeSource(32) : B.getInt32(1);
    return Op.run(arriveAtBarrier, Form, {First, Count, Bytes},
                  std::min(Op.Wanted, 1u), 64);
  }
  Value *Bytes = Op.take("inval")         ? Zero
                 : Op.take("expect_tx")   ? Op.takeSource(32)
                 : Op.take("complete_tx") ? B.CreateNeg(Op.takeSource(32))
                                          : nullptr;
  return Bytes ? Op.run(arriveAtBarrier, ArrivalForm{false, false},
                        {First, Zero, Bytes})
               : Op.fail();
}

bool buildClusterBarrier(Operation &Op) {
  Op.take("aligned");
  ArrivalForm Form{false, takeRelease(Op)};
  return Op.take("arrive") ? Op.run(arriveInCluster, Form, {})
         : Op.take("wait") ? Op.run(waitInCluster, NoForm, {})
                           : Op.fail();
}

bool buildClusterAddress(Operation &Op) {
  Op.takeTypeIfAny();
  takeSpace(Op);
  Value *Address = Op.takeSource(64);
  return Op.Name == "mapa"
             ? Op.run(mapToRank, NoForm, {Address, Op.takeSource(32)}, 1, 64)
             : Op.run(rankOfAddress, NoForm, {Address}, 1);
}

} // namespace

bool buildAsync(Operation &Op) {
  if (Op.Name == "cp" && Op.take("async"))
    return buildCopy(Op);
  if (Op.Name == "st" && Op.take("async"))
    return buildStore(Op);
  if (Op.Name == "mbarrier")
    return buildMemoryBarrier(Op);
  if (Op.Name == "barrier" && Op.take("cluster"))
    return buildClusterBarrier(Op);
  if (Op.Name == "isspacep" && Op.take("shared::cluster"))
    return Op.run(isInCluster, NoForm, {Op.takeSource(64)}, 1, 1);
  return Op.named({"mapa", "getctarank"}) && buildClusterAddress(Op);
}

Value *buildClusterRegister(IRBuilder<> &B, StringRef Name) {
  auto [Base, Axis] = Name.split('.');
  int Which = StringSwitch<int>(Base)
                  .Case("%clusterid", ClusterRegister::Index)
                  .Case("%nclusterid", ClusterRegister::Count)
                  .Case("%cluster_ctaid", ClusterRegister::BlockIndex)
                  .Case("%cluster_nctaid", ClusterRegister::Blocks)
                  .Case("%cluster_ctarank", ClusterRegister::Rank)
                  .Case("%cluster_nctarank", ClusterRegister::Size)
                  .Case("%is_explicit_cluster", ClusterRegister::IsExplicit)
                  .Default(-1);
  size_t Side = StringRef("xyz").find(Axis);
  if (Which < 0 || Side == StringRef::npos)
    return nullptr;
  Operation Op(B, "mov", {}, 1);
  Op.run(readClusterRegister, ClusterRegister{uint8_t(Which), uint8_t(Side)},
         {}, 1, Which == ClusterRegister::IsExplicit ? 1 : 32);
  return Op.Results[0];
}

} // namespace cuda2ir::emulator
