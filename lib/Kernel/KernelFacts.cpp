#include "Kernel/KernelFacts.h"

#include "Kernel/IndexOverflow.h"
#include "Kernel/Metadata.h"
#include "Ptx/Parser.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

using NamePair = std::pair<StringRef, StringRef>;

constexpr NamePair Registers[] = {{"tid.", "threadIdx."},
                                  {"ctaid.", "blockIdx."},
                                  {"ntid.", "blockDim."},
                                  {"nctaid.", "gridDim."},
                                  {"warpsize", "warpSize"}};
constexpr NamePair Barriers[] = {
    {"barrier.cta.sync.aligned", "__syncthreads"},
    {"barrier.cta.red.popc", "__syncthreads_count"},
    {"barrier.cta.red.and", "__syncthreads_and"},
    {"barrier.cta.red.or", "__syncthreads_or"},
    {"barrier.cta.sync", "__barrier_sync"},
    {"bar.warp.sync", "__syncwarp"},
    {"barrier.cluster", "cluster barrier"}};

void noteCall(const CallBase &Call, KernelFacts &Facts) {
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
    for (const ptx::Statement &S :
         ptx::parse(Asm->getAsmString(), ptx::Syntax::Template)) {
      // Only a cooperative launch sets this register.
      if (S.Operands.size() == 2 && S.Operands[1].Text == "%envreg1")
        Facts.Barriers.insert("grid barrier");
      if (is_contained({"bar", "barrier", "mbarrier", "membar"},
                       S.mnemonic()) ||
          S.has("mbarrier"))
        Facts.Barriers.insert("barrier in inline PTX");
    }
    return;
  }
  StringRef Name = Call.getCalledOperand()->getName();
  if (!Name.consume_front("llvm.nvvm."))
    return;
  if (Name.consume_front("read.ptx.sreg.")) {
    if (Name == "envreg1")
      Facts.Barriers.insert("grid barrier");
    for (auto [Register, Variable] : Registers)
      if (Name.starts_with(Register))
        Facts.Builtins.insert((Variable + Name.substr(Register.size())).str());
    return;
  }
  for (auto [Intrinsic, Barrier] : Barriers)
    if (Name.starts_with(Intrinsic))
      return void(Facts.Barriers.insert(Barrier.str()));
}

bool isShared(const Value *V, bool IsDynamic) {
  const auto *Global = dyn_cast<GlobalVariable>(V);
  return Global && Global->getAddressSpace() == 3 &&
         Global->isDeclaration() == IsDynamic;
}

bool mentionsShared(const User &In, bool IsDynamic) {
  return any_of(In.operands(), [&](const Value *V) {
    const auto *Expression = dyn_cast<ConstantExpr>(V);
    return isShared(V, IsDynamic) ||
           (Expression && mentionsShared(*Expression, IsDynamic));
  });
}

/// Values that are the same for all threads and that the host may have chosen
/// so as to switch a part of the kernel off.
bool isHostsChoice(const Value *V, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return true;
  if (const auto *Call = dyn_cast<IntrinsicInst>(I)) {
    StringRef Name = Call->getCalledFunction()->getName();
    if (Name.contains(".tid.") || Name.contains(".ctaid."))
      return false;
  }
  // Either half of a condition may be the switch.
  auto Chosen = [&](const Value *Operand) {
    return isHostsChoice(Operand, Depth + 1);
  };
  if (I->getType()->isIntegerTy(1) && !isa<CmpInst, TruncInst>(I))
    return Depth > 8 || any_of(I->operands(), Chosen);
  return Depth > 8 || all_of(I->operands(), Chosen);
}

/// Whether some thread accesses dynamic shared memory whichever way the
/// branches on the host's choices go.
bool alwaysAccessesDynamicShared(const Function &Kernel) {
  SmallPtrSet<const BasicBlock *, 16> Accessing;
  for (const Instruction &I : instructions(Kernel))
    if (const Value *Pointer = isa<AtomicRMWInst>(I)
                                   ? I.getOperand(0)
                                   : getLoadStorePointerOperand(&I);
        Pointer &&
        isShared(getUnderlyingObject(Pointer, 0), /*IsDynamic=*/true))
      Accessing.insert(I.getParent());
  for (bool Grew = !Accessing.empty(); std::exchange(Grew, false);)
    for (const BasicBlock &Block : Kernel) {
      const Instruction *End = Block.getTerminator();
      auto Leads = [&](const BasicBlock *B) { return Accessing.contains(B); };
      bool Switched =
          End->getNumSuccessors() > 1 && isHostsChoice(End->getOperand(0));
      if (Switched ? all_of(successors(&Block), Leads)
                   : any_of(successors(&Block), Leads))
        Grew |= Accessing.insert(&Block).second;
    }
  return Accessing.contains(&Kernel.getEntryBlock());
}

KernelFacts factsOf(const Function &Kernel) {
  KernelFacts Facts{readSignature(Kernel)};
  SetVector<const Function *> Reached;
  Reached.insert(&Kernel);
  bool Opaque = false;
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const Instruction &I : instructions(Reached[Next])) {
      Facts.UsesStaticShared |= mentionsShared(I, /*IsDynamic=*/false);
      Facts.UsesDynamicShared |= mentionsShared(I, /*IsDynamic=*/true);
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      noteCall(*Call, Facts);
      if (const Function *Callee = Call->getCalledFunction()) {
        Reached.insert(Callee);
        Opaque |= Callee->hasFnAttribute(UserExternalAttribute);
      }
      Opaque |= Call->isIndirectCall();
    }
  Facts.NeedsDynamicShared = alwaysAccessesDynamicShared(Kernel);
  // A kernel that asks for the size of the grid may use it to cover the rest.
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Facts.MayStride[Axis] =
        Opaque ||
        Facts.Builtins.contains(std::string("gridDim.") + "xyz"[Axis]);

  if (std::optional<Sides> Bounds = sidesAttribute(Kernel, "nvvm.maxntid"))
    Facts.MaxThreads = productOf(*Bounds);
  Facts.RequiredBlock = sidesAttribute(Kernel, "nvvm.reqntid");
  Facts.Cluster = sidesAttribute(Kernel, "nvvm.cluster_dim");
  Facts.NeedsCluster = Kernel.hasFnAttribute("nvvm.cluster_dim");
  Facts.GridCountsClusters = Kernel.hasFnAttribute("nvvm.blocksareclusters");
  Facts.Host = readHostUse(Kernel);
  return Facts;
}

} // namespace

std::optional<Sides> sidesAttribute(const Function &F, const char *Name) {
  return parseSides(F.getFnAttribute(Name).getValueAsString());
}

std::vector<KernelFacts> gatherFacts(const Module &M) {
  std::multimap<std::string, LaunchSite> Launches;
  for (const LaunchSite &Site : readLaunches(M))
    Launches.emplace(Site.Symbol, Site);
  std::vector<KernelFacts> All;
  for (const Function &F : M) {
    if (!isKernel(F))
      continue;
    All.push_back(factsOf(F));
    for (auto &[Symbol, Site] :
         make_range(Launches.equal_range(F.getName().str()))) {
      if (auto Overflow = findIndexOverflow(F, Site); Overflow && Site.Recipe) {
        auto Recipe = std::make_shared<LaunchRecipe>(*Site.Recipe);
        Recipe->Overflow = Overflow;
        Site.Recipe = std::move(Recipe);
      }
      All.back().Launches.push_back(Site);
    }
  }
  return All;
}

} // namespace cuda2ir
