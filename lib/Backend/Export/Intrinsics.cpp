// Which intrinsics each consumer has, and their older forms. An older LLVM
// takes an intrinsic that it does not know for an external function, so only
// what is listed here may stay a call.

#include "Backend/Export/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

struct Known {
  /// The first release that has it, compiles it, and keeps its meaning. Those
  /// of release 7 are in NVIDIA's specification of NVVM IR.
  unsigned Since;
  const char *Names; ///< A pattern for what follows `llvm.`
};

constexpr Known Table[] = {
    {7, "(memcpy|memmove|memset)\\.p.*|trap"},
    {7, "(sqrt|fma|fmuladd)\\.f(32|64)"},
    {7, "(ctpop|ctlz|cttz|bswap|bitreverse)\\.i(16|32|64)"},
    {7, "[su](add|sub|mul)\\.with\\.overflow\\.i(16|32|64)"},
    {7, "nvvm\\.read\\.ptx\\.sreg\\.(n?(tid|ctaid)\\.[xyz]|warpsize)"},
    {7, "nvvm\\.(membar\\..*|bar\\.warp\\.sync|match\\.any\\.sync\\..*)"},
    {7, "nvvm\\.isspacep\\.(const|global|local|shared)"},

    {14, "assume|experimental\\.noalias\\.scope\\.decl|ptrmask\\..*"},
    {14, "([su](min|max)|abs|fsh[lr]|[su](add|sub)\\.sat|ct(pop|lz|tz))"
         "\\.i(8|16|32|64)"},
    {14, "(fabs|copysign|floor|ceil|trunc|rint|nearbyint|m(in|ax)num|"
         "arithmetic\\.fence)\\.f(32|64)"},
    {14, "fpto[su]i\\.sat\\.i(8|16|32|64)\\.f(32|64)"},
    {14, "nvvm\\.(add|mul|div|fma|rcp|sqrt)\\.r[nzmp](\\.ftz)?\\.[fd]"},
    {14, "nvvm\\.(div|sqrt|sin|cos|lg2)\\.approx(\\.ftz)?\\.f"},
    {14, "nvvm\\.(rsqrt\\.approx\\.([fd]|ftz\\.f)|rcp\\.approx\\.ftz\\.d)"},
    {14, "nvvm\\.(ceil|floor|trunc|saturate|fmin|fmax)(\\.ftz)?\\.[fd]"},
    {14, "nvvm\\.((d|u?i|u?ll)2[fd]\\.r.|d2i\\.(lo|hi)|lohi\\.i2d)"},
    {14, "nvvm\\.[fd]2u?(i|ll)\\.r[nmp](\\.ftz)?"},
    {14, "nvvm\\.((mul24|sad)\\.u?i|mulhi\\.u?(i|ll)|prmt|fns)"},
    {14, "nvvm\\.read\\.ptx\\.sreg\\.(laneid|lanemask\\..*|n?(warp|sm)id|"
         "clock(64)?|envreg.*)"},
    {14, "nvvm\\.(shfl|vote|match)\\..*"},
    {14, "nvvm\\.redux\\.sync\\.(u?min|u?max|add|and|or|xor)"},
    {15, "nvvm\\.(wmma\\..*|ldmatrix\\.sync\\.aligned\\.m8n8\\..*)"},
    {15, "nvvm\\.cp\\.async\\.(c[ag]\\.shared\\.global\\.[0-9]+|commit\\..*|"
         "wait\\..*)"},
    {17, "nvvm\\.(read\\.ptx\\.sreg\\.n?cluster.*|fence\\.sc\\.cluster|mapa|"
         "getctarank|is_explicit_cluster|isspacep\\.shared\\.cluster)"},
    {18, "nvvm\\.barrier\\.cluster\\..*"},
    {19, "nvvm\\.(activemask|exit|nanosleep|read\\.ptx\\.sreg\\.globaltimer)"},
    {20,
     "nvvm\\.(div\\.full.*|elect\\.sync|griddepcontrol\\..*|idp[24]a\\..*)"},
    // Earlier optimisers make these undefined for a value out of range.
    {21, "nvvm\\.[fd]2u?(i|ll)\\.rz(\\.ftz)?"},
    {21, "nvvm\\.barrier\\.cta\\.(sync|arrive)\\..*"},
};

unsigned firstReleaseOf(StringRef Name) {
  static StringMap<unsigned> Cache;
  auto [Entry, IsNew] = Cache.try_emplace(Name, UINT_MAX);
  for (const Known &Each : ArrayRef(Table).take_front(IsNew ? SIZE_MAX : 0))
    if (Regex("^llvm\\.(" + std::string(Each.Names) + ")$").match(Name))
      return Entry->second = Each.Since;
  return Entry->second;
}

class OldForms {
public:
  OldForms(Instruction &I, const IrDialect &To) : I(I), To(To), B(&I) {}

  /// What replaces the instruction, or null if it stays.
  Value *build() {
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return ofAtomic(*Update);
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || hasIntrinsic(To, *Call))
      return nullptr;
    Value *Barrier = ofBarrier(*Call);
    return Barrier ? Barrier : ofOther(*Call);
  }

private:
  Value *call(const Twine &Name, Type *Result, ArrayRef<Value *> Arguments) {
    auto Types = map_to_vector(Arguments, std::mem_fn(&Value::getType));
    CallInst *Made = B.CreateCall(I.getModule()->getOrInsertFunction(
                                      (OldFormPrefix + "llvm." + Name).str(),
                                      FunctionType::get(Result, Types, false)),
                                  Arguments);
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isConvergent())
      Made->setConvergent();
    return Made;
  }
  Value *rename(const Twine &Name) {
    return call(Name, I.getType(),
                SmallVector<Value *>(cast<CallBase>(I).args()));
  }

  /// The back ends before release 21 would make a loop of these.
  Value *ofAtomic(AtomicRMWInst &Update) {
    bool Increases = Update.getOperation() == AtomicRMWInst::UIncWrap;
    if (To.Release >= 21 || To.hasTypedPointers() ||
        (!Increases && Update.getOperation() != AtomicRMWInst::UDecWrap) ||
        Update.getOrdering() != AtomicOrdering::Monotonic ||
        Update.getSyncScopeID() == SyncScope::System ||
        !I.getType()->isIntegerTy(32))
      return nullptr;
    return call(Twine("nvvm.atomic.load.") + (Increases ? "inc" : "dec") +
                    ".32.p" + Twine(Update.getPointerAddressSpace()),
                I.getType(),
                {Update.getPointerOperand(), Update.getValOperand()});
  }

  Value *ofBarrier(IntrinsicInst &Call) {
    auto *Id = dyn_cast<Constant>(Call.getOperand(0));
    bool IsFirst = Id && Id->isNullValue();
    auto Reduce = [&](StringRef How) -> Value * {
      if (!IsFirst)
        return nullptr;
      Value *Own = B.CreateZExt(Call.getOperand(1), B.getInt32Ty());
      Value *All = call("nvvm.barrier0." + How, B.getInt32Ty(), Own);
      return How == "popc" ? All : B.CreateIsNotNull(All);
    };
    switch (Call.getIntrinsicID()) {
    case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
      return IsFirst       ? call("nvvm.barrier0", B.getVoidTy(), {})
             : To.isNvvm() ? nullptr
                           : rename("nvvm.bar.sync");
    case Intrinsic::nvvm_barrier_cta_sync_aligned_count:
      return To.isNvvm() ? nullptr : rename("nvvm.barrier");
    case Intrinsic::nvvm_barrier_cta_sync_all:
      return To.isNvvm() ? nullptr : rename("nvvm.barrier.sync");
    case Intrinsic::nvvm_barrier_cta_sync_count:
      return To.isNvvm() ? nullptr : rename("nvvm.barrier.sync.cnt");
    case Intrinsic::nvvm_barrier_cta_red_popc_aligned_all:
      return Reduce("popc");
    case Intrinsic::nvvm_barrier_cta_red_and_aligned_all:
      return Reduce("and");
    case Intrinsic::nvvm_barrier_cta_red_or_aligned_all:
      return Reduce("or");
    default:
      return nullptr;
    }
  }

  Value *ofOther(IntrinsicInst &Call) {
    Value *X = Call.getOperand(0);
    if (auto *Choice = dyn_cast<MinMaxIntrinsic>(&Call))
      return B.CreateSelect(
          B.CreateICmp(Choice->getPredicate(), X, Choice->getRHS()), X,
          Choice->getRHS());
    if (auto *Order = dyn_cast<CmpIntrinsic>(&Call)) {
      auto Test = [&](CmpInst::Predicate How) {
        return B.CreateZExt(B.CreateICmp(How, X, Order->getRHS()), I.getType());
      };
      Value *IsAbove = Test(Order->getGTPredicate());
      return B.CreateSub(IsAbove, Test(Order->getLTPredicate()));
    }
    StringRef Name = Call.getCalledFunction()->getName();
    Name.consume_front("llvm.");
    switch (Call.getIntrinsicID()) {
    case Intrinsic::abs: {
      Value *IsNegative = B.CreateIsNeg(X);
      return B.CreateSelect(IsNegative, B.CreateNeg(X), X);
    }
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
      return call(Name, B.getVoidTy(), {B.getInt64(-1), X});
    case Intrinsic::nvvm_fabs:
    case Intrinsic::nvvm_fabs_ftz:
    case Intrinsic::nvvm_ex2_approx:
    case Intrinsic::nvvm_ex2_approx_ftz:
      return Name.ends_with(".f32") && !To.isNvvm() &&
                     (To.Release < 21 || !Name.contains("fabs"))
                 ? rename(Name.drop_back(2))
                 : nullptr;
    default:
      return nullptr;
    }
  }

  Instruction &I;
  const IrDialect &To;
  IRBuilder<> B;
};

} // namespace

bool hasIntrinsic(const IrDialect &To, const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  // This release alone gives these a result of 64 bits.
  if (To.Release == 14 && Name.starts_with("llvm.nvvm.match.") &&
      Name.contains(".i64"))
    return false;
  return firstReleaseOf(Name) <= To.Release && !Call.hasOperandBundles();
}

void useOldForms(Module &M, const IrDialect &To) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      // Without its declaration, a scope would be wrong in an unrolled loop.
      if (To.isNvvm()) {
        I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
        I.setMetadata(LLVMContext::MD_noalias, nullptr);
      }
      if (isa<AssumeInst, NoAliasScopeDeclInst>(I) &&
          !hasIntrinsic(To, cast<CallBase>(I))) {
        I.eraseFromParent();
      } else if (Value *Old = OldForms(I, To).build()) {
        I.replaceAllUsesWith(Old);
        I.eraseFromParent();
      }
    }
}

} // namespace cuda2ir::exporting
