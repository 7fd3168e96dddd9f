// The toolkit's math library. `sinf`, `__fadd_rn` and LLVM's own math
// intrinsics become calls of libdevice's `__nv_` functions, and just those are
// linked in.

#include "Backend/Steps.h"

#include "Kernel/DriverFunctions.h"
#include "Kernel/Metadata.h"
#include "Passes/Arithmetic/MathCalls.h"
#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// The C name, for double, of an operation that NVPTX lacks or does inexactly.
StringRef libraryName(const Instruction &I) {
  if (I.getOpcode() == Instruction::FRem)
    return "fmod";
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return "";
  using namespace Intrinsic;
  ID Which = Call->getIntrinsicID();
  if (is_contained<ID>({sin,   cos,   tan,    asin,    acos,
                        atan,  atan2, sinh,   cosh,    tanh,
                        exp,   exp2,  exp10,  log,     log2,
                        log10, pow,   powi,   ldexp,   Intrinsic::frexp,
                        modf,  round, lround, llround, lrint,
                        llrint},
                       Which))
    return getBaseName(Which).drop_front(strlen("llvm."));
  return "";
}

void callByName(Instruction &I, StringRef Name) {
  Type *Real = I.getOperand(0)->getType();
  if (!Real->isFloatTy() && !Real->isDoubleTy())
    return;
  IRBuilder<> B(&I);
  SmallVector<Value *> Arguments(isa<CallInst>(I) ? cast<CallInst>(I).args()
                                                  : I.operands());
  // frexp and modf give their second result through a pointer.
  auto *Pair = dyn_cast<StructType>(I.getType());
  if (Pair)
    Arguments.push_back(
        createEntryAlloca(*I.getFunction(), Pair->getElementType(1), Name));
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  Value *Result = B.CreateCall(
      I.getModule()->getOrInsertFunction(
          (Name + (Real->isFloatTy() ? "f" : "")).str(),
          FunctionType::get(Pair ? Real : I.getType(), Types, false)),
      Arguments);
  if (Pair)
    Result = B.CreateInsertValue(
        B.CreateInsertValue(PoisonValue::get(Pair), Result, 0),
        B.CreateLoad(Pair->getElementType(1), Arguments.back()), 1);
  I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

/// The name in libdevice, without its `__nv_`, of the toolkit's function.
std::string libdeviceName(StringRef Name, const MathOptions &Math) {
  StringRef Plain = Name.ltrim('_');
  if (is_contained<StringRef>({"sinf", "cosf", "tanf", "sincosf", "expf",
                               "exp10f", "logf", "log2f", "log10f", "powf",
                               "tanhf", "fdividef"},
                              Plain) &&
      (Plain != Name || Math.Fast))
    return "fast_" + Plain.str();
  return StringSwitch<StringRef>(Name)
      .Case("labs", "llabs")
      .Case("lrint", "llrint")
      .Case("lrintf", "llrintf")
      .Case("lround", "llround")
      .Case("lroundf", "llroundf")
      .Cases({"__finite", "__finitel"}, "isfinited")
      .Cases({"__isinf", "__isinfl"}, "isinfd")
      .Cases({"__isnan", "__isnanl"}, "isnand")
      .Cases({"__signbit", "__signbitl"}, "signbitd")
      .Default(Plain)
      .str();
}

/// The few functions that libdevice has under no name.
CallLowering composed(StringRef Name, const MathOptions &Math) {
  if (Name == "fdivide" ||
      (Name == "fdividef" && (!Math.Fast || Math.dividesPrecisely())))
    return [](IRBuilder<> &B, CallInst &Call) {
      return B.CreateFDiv(Call.getArgOperand(0), Call.getArgOperand(1));
    };
  if (Name != "scalbln" && Name != "scalblnf")
    return nullptr;
  return [](IRBuilder<> &B, CallInst &Call) {
    Value *Exponent = B.CreateBinaryIntrinsic(
        Intrinsic::smax, B.getInt64(-INT32_MAX),
        B.CreateBinaryIntrinsic(Intrinsic::smin, B.getInt64(INT32_MAX),
                                Call.getArgOperand(1)));
    Type *Real = Call.getType();
    return B.CreateCall(
        Call.getModule()->getOrInsertFunction(Real->isFloatTy() ? "scalbnf"
                                                                : "scalbn",
                                              Real, Real, B.getInt32Ty()),
        {Call.getArgOperand(0), B.CreateTrunc(Exponent, B.getInt32Ty())});
  };
}

/// Reading libdevice takes milliseconds, so the driver's functions are ruled
/// out by name.
bool mayBeMath(const Function &F) {
  StringRef Name = F.getName();
  return F.isDeclaration() && !F.isIntrinsic() && !F.use_empty() &&
         !F.hasFnAttribute(UserExternalAttribute) && !Name.starts_with("_Z") &&
         !driver_functions::isDeviceRuntime(Name) &&
         !driver_functions::isLibrary(Name);
}

void redirect(Function &F, const Module &Library, const MathOptions &Math) {
  const Function *Found =
      Library.getFunction("__nv_" + libdeviceName(F.getName(), Math));
  if (!Found || Found->getFunctionType() != F.getFunctionType())
    return;
  // What Clang knows of the C function, errno for one, does not hold here.
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U);
        Call && Call->getCalledFunction() == &F)
      Call->setAttributes({});
  F.replaceAllUsesWith(
      F.getParent()
          ->getOrInsertFunction(Found->getName(), F.getFunctionType())
          .getCallee());
  F.eraseFromParent();
}

/// Answers libdevice's questions about the configuration, and drops the
/// branches not taken, so that they show at no level of optimisation.
void reflect(Function &F, const MathOptions &Math, const Target &For) {
  bool Asked = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    StringRef Question;
    if (!Call || Call->getCalledOperand()->getName() != "__nvvm_reflect" ||
        !getConstantStringInfo(Call->getArgOperand(0), Question))
      continue;
    Call->replaceAllUsesWith(ConstantInt::get(
        Call->getType(), StringSwitch<unsigned>(Question)
                             .Case("__CUDA_FTZ", Math.flushesDenormals())
                             .Case("__CUDA_PREC_SQRT", Math.rootsPrecisely())
                             .Case("__CUDA_PREC_DIV", Math.dividesPrecisely())
                             .Case("__CUDA_ARCH", For.Arch.Number * 10)
                             .Default(0)));
    Call->eraseFromParent();
    Asked = true;
  }
  if (!Asked)
    return;
  for (BasicBlock &Block : F)
    SimplifyInstructionsInBlock(&Block);
  removeUnreachableBlocks(F);
}

/// NVPTX fuses a product into a sum even where the rounded product is needed
/// too. nvcc does not, and libdevice's error terms are written for nvcc.
void keepSharedProducts(Function &F) {
  for (Instruction &Product : instructions(F)) {
    if (Product.getOpcode() != Instruction::FMul ||
        !Product.hasAllowContract() || Product.hasOneUser())
      continue;
    for (Use &U : make_early_inc_range(Product.uses()))
      if (auto *Sum = cast<Instruction>(U.getUser()); is_contained(
              {Instruction::FAdd, Instruction::FSub}, Sum->getOpcode()))
        U.set(IRBuilder<>(Sum).CreateArithmeticFence(&Product,
                                                     Product.getType()));
  }
}

/// libdevice's promises that a result does not wrap are not all true: `__mul24`
/// is defined to give the low half of its product.
void allowWrapping(Function &F) {
  for (Instruction &I : instructions(F))
    if (isa<OverflowingBinaryOperator>(I))
      I.dropPoisonGeneratingFlags();
}

/// libdevice has arrays only to reduce an angle that is huge.
void markArrays(Function &F) {
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && Slot->getAllocatedType()->isArrayTy())
      Slot->setMetadata(RarelyUsedMetadata, MDNode::get(F.getContext(), {}));
}

Status link(Module &M, std::unique_ptr<Module> Library, const MathOptions &Math,
            const Target &For) {
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  if (Error Failed = Library->materializeMetadata())
    return inputError(toString(std::move(Failed)));
  for (NamedMDNode &Node : make_early_inc_range(Library->named_metadata()))
    Node.eraseFromParent();

  auto Adopt = [&](Module &, const StringSet<> &Linked) {
    for (GlobalObject &Global : M.global_objects())
      if (Linked.contains(Global.getName()) && !Global.isDeclaration())
        Global.setLinkage(GlobalValue::InternalLinkage);
  };
  SmallPtrSet<Function *, 32> Own;
  for (Function &F : M)
    if (!F.isDeclaration())
      Own.insert(&F);
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded, Adopt))
    return inputError("cannot link '" + For.Kit.Libdevice + "'");
  for (Function &F : M) {
    if (F.isDeclaration() || Own.contains(&F))
      continue;
    reflect(F, Math, For);
    applyFloatModes(F, Math);
    keepSharedProducts(F);
    allowWrapping(F);
    markArrays(F);
    defineConversionsIn(F);
    for (Attribute A : F.getAttributes().getFnAttrs())
      if (A.isStringAttribute() && !A.getKindAsString().starts_with("denormal"))
        F.removeFnAttr(A.getKindAsString());
  }
  return success();
}

} // namespace

Status resolveMath(Module &M, const MathOptions &Math, const Target &For,
                   bool Link, bool Optimizes) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (StringRef Name = libraryName(I); !Name.empty())
        callByName(I, Name);
  lowerCalls(M, [&](StringRef Name) { return composed(Name, Math); });
  if (none_of(M, mayBeMath))
    return success();

  TimeTraceScope Timed("libdevice");
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library =
      getLazyIRFileModule(For.Kit.Libdevice, Problem, M.getContext());
  if (!Library)
    return unavailable("cannot read '" + For.Kit.Libdevice +
                       "': " + Problem.getMessage().str());
  for (Function &F : make_early_inc_range(M))
    if (mayBeMath(F))
      redirect(F, *Library, Math);
  if (Link && Optimizes)
    requestSinCos(M);
  return Link ? link(M, std::move(Library), Math, For) : success();
}

} // namespace cuda2ir
