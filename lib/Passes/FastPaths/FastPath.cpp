#include "Passes/FastPaths/FastPath.h"

#include "Kernel/Metadata.h"
#include "Passes/Analysis/Accesses.h"
#include "Passes/Loops/Unrolling.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr StringLiteral CopySuffix = ".fast", TestSuffix = ".is-fast";
/// On a kernel that has its paths, so that its IR gets no more when read again.
constexpr StringLiteral OpenedAttribute = "cuda2ir.has-fast-path";

/// A kernel has the registers of its greedier path, and a block of 1,024
/// threads allows only 64. Our estimate is rough.
constexpr unsigned FewRegisters = 48;

/// Inline PTX that declares a name outside braces may stand only once.
bool mayCopy(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->isInlineAsm())
    return !Call || !Call->cannotDuplicate();
  StringRef Text =
      cast<InlineAsm>(Call->getCalledOperand())->getAsmString().trim();
  static const Regex Declares("(^|;)[[:space:]]*(\\.|[[:alnum:]_$]+:)",
                              Regex::Newline);
  return (Text.starts_with("{") && Text.ends_with("}")) ||
         !Declares.match(Text);
}

/// The copy keeps the kernel's debug scopes, since it goes back into it.
Function *copyOf(Function &Kernel) {
  Function *Copy =
      Function::Create(Kernel.getFunctionType(), GlobalValue::ExternalLinkage,
                       Kernel.getName() + CopySuffix, Kernel.getParent());
  Copy->setCallingConv(Kernel.getCallingConv());
  Copy->setAttributes(Kernel.getAttributes());
  Copy->setSubprogram(Kernel.getSubprogram());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(Kernel.args(), Copy->args()))
    Map[&Old] = &New;
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : Kernel)
    Map[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Map, "", Copy));
  remapInstructionsInBlocks(Blocks, Map);
  return Copy;
}

/// Constants can show that a launch reads outside an array. The general code
/// then stays closer to what nvcc's would do.
bool hasUndefinedValue(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->hasFnAttr(UndefinedValueAttribute);
  });
}

unsigned registersOf(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  unsigned Most = 0;
  for (const Loop *L : Loops.getLoopsInPreorder())
    Most = std::max(Most, estimateRegisters(*L, Dominators));
  return Most;
}

/// Only one path runs, so the two can use the same local memory.
void moveVariables(BasicBlock &From, BasicBlock &To) {
  SmallVector<Instruction *> Free(make_pointer_range(To));
  for (Instruction &Slot : make_early_inc_range(From)) {
    auto *Twin = find_if(
        Free, [&](Instruction *Other) { return Slot.isIdenticalTo(Other); });
    if (Twin == Free.end()) {
      Slot.moveBefore(To, To.end());
      continue;
    }
    Slot.replaceAllUsesWith(*Twin);
    Slot.eraseFromParent();
    Free.erase(Twin);
  }
}

void join(Function &Kernel, const FastPath &Path) {
  for (auto [Own, OfCopy, OfTest] :
       zip(Kernel.args(), Path.Copy->args(), Path.Test->args())) {
    if (!OfCopy.onlyReadsMemory())
      Own.removeAttr(Attribute::ReadOnly);
    // The test looks at the address, and may read a member.
    if (!OfTest.use_empty())
      for (Attribute::AttrKind Stale :
           {Attribute::ReadNone, Attribute::Captures})
        Own.removeAttr(Stale);
    OfCopy.replaceAllUsesWith(&Own);
    OfTest.replaceAllUsesWith(&Own);
  }
  BasicBlock &General = openEntry(Kernel), &Fast = openEntry(*Path.Copy);
  BasicBlock &Entry = Kernel.getEntryBlock();
  moveVariables(Path.Copy->getEntryBlock(), Entry);
  Kernel.splice(General.getIterator(), Path.Copy, Fast.getIterator(),
                Path.Copy->end());
  BasicBlock &Test = Path.Test->getEntryBlock();
  Instruction *Answer = Test.getTerminator();
  Entry.splice(Entry.end(), &Test, Test.begin(), Answer->getIterator());
  BranchInst::Create(&Fast, &General, Answer->getOperand(0), &Entry);
}

} // namespace

std::optional<FastPath> FastPath::of(Function &Kernel) {
  auto Find = [&](StringRef Suffix) {
    return Kernel.getParent()->getFunction((Kernel.getName() + Suffix).str());
  };
  FastPath Found{Find(CopySuffix), Find(TestSuffix)};
  return Found.Copy && Found.Test ? std::optional(Found) : std::nullopt;
}

FastPath FastPath::create(Function &Kernel) {
  IRBuilder<> B(Kernel.getContext());
  Function *Test = Function::Create(
      FunctionType::get(B.getInt1Ty(), Kernel.getFunctionType()->params(),
                        /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, Kernel.getName() + TestSuffix,
      Kernel.getParent());
  Test->addFnAttr(Attribute::NoInline);
  Test->addFnAttr(Attribute::OptimizeNone);
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Test));
  B.CreateRet(B.getTrue());
  return {copyOf(Kernel), Test};
}

bool FastPath::isCopy(const Function &F) {
  return F.getName().ends_with(CopySuffix);
}

void FastPath::require(function_ref<Value *(IRBuilder<> &)> Build) const {
  Instruction *Answer = Test->getEntryBlock().getTerminator();
  IRBuilder<> B(Answer);
  Value *Before = Answer->getOperand(0), *Holds = Build(B);
  Answer->setOperand(0, isa<Constant>(Before) ? Holds
                                              : B.CreateAnd(Before, Holds));
}

void FastPath::erase() const {
  Test->eraseFromParent();
  Copy->eraseFromParent();
}

bool joinFastPaths(Module &M) {
  SmallVector<std::pair<Function *, FastPath>> Paths;
  for (Function &F : M)
    if (std::optional<FastPath> Path = FastPath::of(F))
      Paths.emplace_back(&F, *Path);
  for (auto [Kernel, Path] : Paths) {
    if (!hasUndefinedValue(*Path.Copy) &&
        registersOf(*Path.Copy) <= std::max(registersOf(*Kernel), FewRegisters))
      join(*Kernel, Path);
    Path.erase();
  }
  return !Paths.empty();
}

bool mayCopyKernel(const Function &F, uint64_t Size) {
  const DISubprogram *Scope = F.getSubprogram();
  if (!isKernel(F) || F.isDeclaration() || F.hasOptSize() || F.hasOptNone() ||
      F.hasFnAttribute(OpenedAttribute) ||
      (Scope &&
       Scope->getUnit()->getEmissionKind() == DICompileUnit::FullDebug))
    return false;
  uint64_t Total = 0;
  return all_of(instructions(F), [&](const Instruction &I) {
    return (Total += costOf(I)) <= Size && mayCopy(I);
  });
}

uint64_t runsOf(const Instruction &I, const LoopInfo &Loops) {
  return uint64_t(1) << 2 * std::min(Loops.getLoopDepth(I.getParent()), 8U);
}

BasicBlock &openEntry(Function &Kernel) {
  Kernel.addFnAttr(OpenedAttribute);
  BasicBlock &Rest = Kernel.getEntryBlock();
  SmallVector<Instruction *> Slots;
  for (Instruction &I : Rest)
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  BasicBlock *Entry =
      BasicBlock::Create(Kernel.getContext(), "choose", &Kernel, &Rest);
  for (Instruction *Slot : Slots)
    Slot->moveBefore(*Entry, Entry->end());
  return Rest;
}

} // namespace cuda2ir
