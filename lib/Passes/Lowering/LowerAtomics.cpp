// The toolkit's atomics end in built-ins whose names say everything:
// `__ullAtomicMax_system` is an unsigned 64-bit maximum at system scope. All
// are relaxed. Those of device scope become IR atomics; for the rest, NVPTX
// would drop the scope or has no such type, so they become inline PTX.

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

struct Atomic {
  std::string Type;      ///< PTX's: `s32`, `f64`, `b128`...
  std::string Operation; ///< PTX's: `add`, `cas`...
  std::string Scope;     ///< PTX's: `cta`, `gpu` or `sys`.
  unsigned Lanes = 1;

  std::string instruction() const {
    std::string Typed = Type;
    if (is_contained<StringRef>({"and", "or", "xor", "cas", "exch"}, Operation))
      Typed[0] = 'b';
    else if (Operation == "add" && Typed[0] == 's')
      Typed[0] = 'u';
    if (Lanes > 1)
      Typed = "v" + std::to_string(Lanes) + "." + Typed;
    return "atom." + Scope + "." + Operation + "." + Typed;
  }
};

std::optional<Atomic> parseName(StringRef Name) {
  auto [Prefix, Rest] = Name.split("Atomic");
  auto [Operation, Scope] = Rest.split('_');
  Atomic Parsed{StringSwitch<const char *>(Prefix)
                    .Case("__us", "u16")
                    .Case("__i", "s32")
                    .Case("__u", "u32")
                    .Cases({"__ill", "__ll"}, "s64")
                    .Case("__ull", "u64")
                    .Case("__u128", "b128")
                    .Cases({"__f", "__f2", "__f4"}, "f32")
                    .Case("__d", "f64")
                    .Default(""),
                Operation.lower(),
                Scope == "block"    ? "cta"
                : Scope == "system" ? "sys"
                                    : "gpu",
                Prefix == "__f2"   ? 2u
                : Prefix == "__f4" ? 4u
                                   : 1u};
  if (Parsed.Type.empty() || Operation.empty())
    return std::nullopt;
  return Parsed;
}

AtomicRMWInst::BinOp operationOf(const Atomic &A) {
  using RMW = AtomicRMWInst;
  bool Signed = A.Type[0] == 's';
  return StringSwitch<RMW::BinOp>(A.Operation)
      .Case("add", A.Type[0] == 'f' ? RMW::FAdd : RMW::Add)
      .Case("min", Signed ? RMW::Min : RMW::UMin)
      .Case("max", Signed ? RMW::Max : RMW::UMax)
      .Case("inc", RMW::UIncWrap)
      .Case("dec", RMW::UDecWrap)
      .Case("and", RMW::And)
      .Case("or", RMW::Or)
      .Case("xor", RMW::Xor)
      .Default(RMW::Xchg);
}

Value *lowerToIr(const Atomic &A, IRBuilder<> &B, CallInst &Call) {
  SyncScope::ID Device = B.getContext().getOrInsertSyncScopeID("device");
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  Value *Address = Call.getArgOperand(0), *First = Call.getArgOperand(1);
  if (A.Operation != "cas")
    return B.CreateAtomicRMW(operationOf(A), Address, First, {}, Relaxed,
                             Device);
  return B.CreateExtractValue(B.CreateAtomicCmpXchg(Address, First,
                                                    Call.getArgOperand(2), {},
                                                    Relaxed, Relaxed, Device),
                              0);
}

/// An atomic on a `float2` or `float4`. The operand and the result are structs.
Value *lowerVector(const Atomic &A, IRBuilder<> &B, CallInst &Call) {
  SmallVector<Value *> Arguments = {Call.getArgOperand(0)};
  for (unsigned I = 0; I < A.Lanes; ++I)
    Arguments.push_back(B.CreateLoad(
        B.getFloatTy(), B.CreateConstInBoundsGEP1_32(
                            B.getFloatTy(), Call.getArgOperand(1), I)));
  Value *Old =
      createPtx(B,
                A.instruction() + (A.Lanes == 2 ? " {$0, $1}, [$2], {$3, $4};"
                                                : " {$0, $1, $2, $3}, [$4], "
                                                  "{$5, $6, $7, $8};"),
                SmallVector<Type *>(A.Lanes, B.getFloatTy()), Arguments,
                PtxEffects::Memory);
  Value *Result = PoisonValue::get(Call.getType());
  for (unsigned I = 0; I < A.Lanes; ++I)
    Result = B.CreateInsertValue(Result, B.CreateExtractValue(Old, I), I);
  return Result;
}

Value *lowerToPtx(const Atomic &A, IRBuilder<> &B,
                  ArrayRef<Value *> Arguments) {
  return createPtx(B,
                   A.instruction() + " $0, [$1], $2" +
                       (A.Operation == "cas" ? ", $3;" : ";"),
                   Arguments[1]->getType(), Arguments, PtxEffects::Memory);
}

/// An atomic of 128 bits, whose operands and result pass through pointers.
Value *lowerWide(const Atomic &A, IRBuilder<> &B, CallInst &Call) {
  SmallVector<Value *> Arguments(Call.args());
  Value *Out = Arguments.pop_back_val();
  for (Value *&Operand : drop_begin(Arguments))
    Operand = B.CreateLoad(B.getInt128Ty(), Operand);
  B.CreateStore(lowerToPtx(A, B, Arguments), Out);
  return nullptr;
}

} // namespace

bool lowerAtomics(Module &M) {
  return lowerCalls(M, [](StringRef Name) -> CallLowering {
    std::optional<Atomic> Parsed = parseName(Name);
    if (!Parsed)
      return nullptr;
    return [A = *Parsed](IRBuilder<> &B, CallInst &Call) {
      if (A.Lanes > 1)
        return lowerVector(A, B, Call);
      if (A.Type == "b128")
        return lowerWide(A, B, Call);
      if (A.Scope == "gpu" && A.Type != "u16")
        return lowerToIr(A, B, Call);
      return lowerToPtx(A, B, SmallVector<Value *>(Call.args()));
    };
  });
}

} // namespace cuda2ir
