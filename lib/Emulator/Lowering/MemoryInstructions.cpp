// PTX's loads, stores, atomics and fences, as those of IR.

#include "Emulator/Lowering/Operation.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir::emulator {

unsigned takeSpace(Operation &Op) {
  return StringSwitch<unsigned>(
             Op.takeFirstOf({"shared", "shared::cta", "shared::cluster",
                             "global", "const", "local"}))
      .StartsWith("shared", ADDRESS_SPACE_SHARED)
      .Case("global", ADDRESS_SPACE_GLOBAL)
      .Case("const", ADDRESS_SPACE_CONST)
      .Case("local", ADDRESS_SPACE_LOCAL)
      .Default(ADDRESS_SPACE_GENERIC);
}

void ignoreCacheHints(Operation &Op) {
  while (!Op.takeOneOf({"ca",
                        "cg",
                        "cs",
                        "lu",
                        "cv",
                        "wb",
                        "wt",
                        "nc",
                        "L1",
                        "L2",
                        "L1::evict_normal",
                        "L1::evict_unchanged",
                        "L1::evict_first",
                        "L1::evict_last",
                        "L1::no_allocate",
                        "L2::evict_normal",
                        "L2::evict_first",
                        "L2::evict_last",
                        "L2::64B",
                        "L2::128B",
                        "L2::256B"})
              .empty())
    continue;
  if (Op.take("L2::cache_hint"))
    Op.takeSource(64);
}

namespace {

Value *takeAddress(Operation &Op, unsigned Space) {
  return Op.B.CreateIntToPtr(Op.takeSource(64), Op.B.getPtrTy(Space));
}

SyncScope::ID takeScope(Operation &Op) {
  StringRef Scope = Op.takeOneOf({"cta", "cluster", "gpu", "gl", "sys"});
  return Op.B.getContext().getOrInsertSyncScopeID(Scope == "cta"   ? "block"
                                                  : Scope == "sys" ? ""
                                                                   : "device");
}

AtomicOrdering takeOrdering(Operation &Op, AtomicOrdering Default) {
  return StringSwitch<AtomicOrdering>(
             Op.takeOneOf({"relaxed", "acquire", "release", "acq_rel", "sc"}))
      .Case("relaxed", AtomicOrdering::Monotonic)
      .Case("acquire", AtomicOrdering::Acquire)
      .Case("release", AtomicOrdering::Release)
      .Case("acq_rel", AtomicOrdering::AcquireRelease)
      .Case("sc", AtomicOrdering::SequentiallyConsistent)
      .Default(Default);
}

/// What `ld`, `st`, `atom` and `red` have in common.
struct Access {
  Access(Operation &Op, AtomicOrdering Default)
      : B(Op.B), T(Op.takeType()), Address(takeAddress(Op, takeSpace(Op))),
        Order(takeOrdering(Op, Default)), Scope(takeScope(Op)) {
    if (StringRef Vector = Op.takeOneOf({"v2", "v4", "v8"}); !Vector.empty())
      Count = Vector[1] - '0';
  }

  unsigned bytes() const { return divideCeil(T.size(), 8); }
  Value *element(unsigned I) const {
    return I ? B.CreateConstGEP1_32(B.getInt8Ty(), Address, I * bytes())
             : Address;
  }
  /// The first element must be aligned for the whole vector.
  Align alignment(unsigned I) const { return Align(bytes() * (I ? 1 : Count)); }

  IRBuilder<> &B;
  PtxType T;
  Value *Address;
  AtomicOrdering Order;
  SyncScope::ID Scope;
  unsigned Count = 1;
};

bool buildTransfer(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Access A(Op, AtomicOrdering::NotAtomic);
  bool Stores = Op.Name == "st";
  if (A.T.Kind == 'p' || A.Order == AtomicOrdering::AcquireRelease ||
      A.Order == (Stores ? AtomicOrdering::Acquire : AtomicOrdering::Release))
    return Op.fail();
  bool Volatile = !Op.takeOneOf({"volatile", "mmio"}).empty();
  Op.take("weak");
  auto Qualify = [&](auto *Made) {
    if (A.Order != AtomicOrdering::NotAtomic)
      Made->setAtomic(A.Order, A.Scope);
    return Made;
  };
  for (unsigned I = 0; I < A.Count; ++I)
    if (Stores)
      Qualify(B.CreateAlignedStore(Op.takeSource(A.T), A.element(I),
                                   A.alignment(I), Volatile));
    else
      Op.give(Qualify(B.CreateAlignedLoad(B.getIntNTy(A.T.size()), A.element(I),
                                          A.alignment(I), Volatile)));
  Op.SignExtends = A.T.isSigned();
  ignoreCacheHints(Op);
  return true;
}

AtomicRMWInst::BinOp takeUpdate(Operation &Op, PtxType T) {
  using RMW = AtomicRMWInst;
  if (T.isFloat())
    return Op.take("add") ? RMW::FAdd : RMW::BAD_BINOP;
  return StringSwitch<RMW::BinOp>(
             Op.takeOneOf({"add", "min", "max", "inc", "dec", "and", "or",
                           "xor", "exch"}))
      .Case("add", RMW::Add)
      .Case("min", T.isSigned() ? RMW::Min : RMW::UMin)
      .Case("max", T.isSigned() ? RMW::Max : RMW::UMax)
      .Case("inc", RMW::UIncWrap)
      .Case("dec", RMW::UDecWrap)
      .Case("and", RMW::And)
      .Case("or", RMW::Or)
      .Case("xor", RMW::Xor)
      .Case("exch", RMW::Xchg)
      .Default(RMW::BAD_BINOP);
}

Type *operandType(IRBuilder<> &B, PtxType T) {
  if (!T.isFloat())
    return B.getIntNTy(T.size());
  Type *Lane = T.is(Format::F16)    ? B.getHalfTy()
               : T.is(Format::BF16) ? B.getBFloatTy()
               : T.Bits == 32       ? B.getFloatTy()
                                    : B.getDoubleTy();
  return T.Lanes > 1 ? FixedVectorType::get(Lane, T.Lanes) : Lane;
}

bool buildAtomic(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Access A(Op, AtomicOrdering::Monotonic);
  if (A.T.Bits < 16)
    return Op.fail();
  if (Op.take("cas")) {
    Value *Expected = Op.takeSource(A.T);
    Value *Both = B.CreateAtomicCmpXchg(
        A.Address, Expected, Op.takeSource(A.T), A.alignment(0), A.Order,
        AtomicCmpXchgInst::getStrongestFailureOrdering(A.Order), A.Scope);
    return Op.give(B.CreateExtractValue(Both, 0));
  }
  AtomicRMWInst::BinOp Update = takeUpdate(Op, A.T);
  if (Update == AtomicRMWInst::BAD_BINOP)
    return Op.fail();
  Op.take("noftz");
  for (unsigned I = 0; I < A.Count; ++I) {
    Value *Operand = B.CreateBitCast(Op.takeSource(A.T), operandType(B, A.T));
    Value *Old = B.CreateAtomicRMW(Update, A.element(I), Operand,
                                   A.alignment(I), A.Order, A.Scope);
    if (Op.Name == "atom")
      Op.give(toBits(B, Old));
  }
  ignoreCacheHints(Op);
  return true;
}

bool buildFence(Operation &Op) {
  // Copies and textures see memory just as loads and stores do here.
  if (Op.take("proxy")) {
    while (!Op.takeOneOf({"alias", "async", "async::generic", "async_generic",
                          "global", "shared::cta", "shared_cta",
                          "shared::cluster", "shared_cluster"})
                .empty())
      continue;
    if (Op.isPlain())
      return true;
  }
  // A fence that orders only some accesses counts as one that orders all.
  Op.takeOneOf({"mbarrier_init", "sync_restrict::shared::cta",
                "sync_restrict::shared::cluster"});
  if (Op.take("sync_restrict"))
    takeSpace(Op);
  AtomicOrdering Order = takeOrdering(
      Op, Op.Name == "membar" ? AtomicOrdering::SequentiallyConsistent
                              : AtomicOrdering::AcquireRelease);
  if (Order == AtomicOrdering::Monotonic)
    return Op.fail();
  Op.B.CreateFence(Order, takeScope(Op));
  return true;
}

} // namespace

bool buildMemory(Operation &Op) {
  if (Op.named({"ld", "ldu", "st"}))
    return buildTransfer(Op);
  if (Op.named({"atom", "red"}))
    return buildAtomic(Op);
  if (Op.named({"fence", "membar"}))
    return buildFence(Op);
  if (Op.named({"prefetch", "prefetchu"})) {
    takeAddress(Op, takeSpace(Op));
    ignoreCacheHints(Op);
    return true;
  }
  if (Op.Name != "cvta")
    return false;
  // An address is the same number in its own space and in the generic one.
  Op.take("to");
  takeSpace(Op);
  return Op.give(Op.takeSource(Op.takeType()));
}

} // namespace cuda2ir::emulator
