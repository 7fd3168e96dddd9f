// Spells an NVVM intrinsic as the inline PTX that it stands for, so that an
// instruction that is a routine is lowered in one place.

#include "Emulator/Lowering/Lowering.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Name has no `llvm.nvvm.`. The result is empty for other intrinsics.
static std::string opcodeOf(StringRef Name) {
  if (none_of(
          std::initializer_list<StringRef>{
              "wmma.", "mma.", "ldmatrix.", "stmatrix.", "movmatrix.",
              "cp.async.", "mbarrier.", "barrier.cluster.", "mapa",
              "getctarank", "isspacep.shared.cluster", "fence.", "elect."},
          [&](StringRef Family) { return Name.starts_with(Family); }))
    return "";
  // An intrinsic's name has dots for the underscores and colons of an opcode.
  static constexpr std::pair<StringRef, StringRef> Spellings[] = {
      {".stride", ""},
      {".scope.", "."},
      {".space.", ".shared::"},
      {".shared.cluster", ".shared::cluster"},
      {".shared.cta", ".shared::cta"},
      {".group", "_group"},
      {"wait.all", "wait_all"},
      {"arrive.drop", "arrive_drop"},
      {"test.wait", "test_wait"},
      {"try.wait", "try_wait"},
      {".tx", "_tx"},
      {".tl", ""},
      {"pending.count", "pending_count"}};
  std::string Opcode = Name.str();
  for (auto [From, To] : Spellings)
    if (size_t At = Opcode.find(From); At != std::string::npos)
      Opcode.replace(At, From.size(), To);
  return Opcode;
}

/// The PTX name of a register of clusters, or nothing.
static std::string clusterRegisterOf(StringRef Name) {
  if (Name == "is_explicit_cluster")
    return Name.str();
  if (!Name.consume_front("read.ptx.sreg."))
    return "";
  if (Name.consume_front("cluster."))
    return "cluster_" + Name.str();
  return Name.contains("clusterid") ? Name.str() : "";
}

InlineAsm *spellAsInlinePtx(const CallInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  StringRef Name = ID ? Intrinsic::getBaseName(ID) : "";
  if (!Name.consume_front("llvm.nvvm."))
    return nullptr;
  Type *T = Call.getType();
  SmallVector<std::string> Constraints, Results, Operands;
  auto Add = [&](SmallVector<std::string> &To, const char *Constraint) {
    To.push_back("$" + utostr(Constraints.size()));
    Constraints.push_back(Constraint);
  };
  std::string Register = clusterRegisterOf(Name);
  std::string Opcode = Register.empty() ? opcodeOf(Name) : "mov";
  if (Opcode.empty())
    return nullptr;
  for (unsigned I = T->isStructTy() ? T->getStructNumElements()
                                    : !T->isVoidTy();
       I; --I)
    Add(Results, "=r");
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    Add(Operands, "r");
  if (!Register.empty()) {
    Opcode += T->isIntegerTy(1) ? ".pred" : ".u32";
    Operands = {"%" + Register};
  }
  // `cp.async.ca.shared.global.16.s` has its size in its name.
  if (auto [Copy, Size] = Name.split(".global.");
      Copy.ends_with(".shared") && !Size.empty()) {
    Opcode = Copy.str() + ".global";
    Operands.insert(Operands.begin() + 2, Size.split('.').first.str());
  }
  // The first operand is the results, unless it is an address.
  if (!Results.empty())
    Operands.insert(Operands.begin(), "{" + join(Results, ",") + "}");
  else if (!Operands.empty())
    Operands[0] = "[" + Operands[0] + "]";
  return InlineAsm::get(Call.getFunctionType(),
                        Opcode + " " + join(Operands, ",") + ";",
                        join(Constraints, ","), /*hasSideEffects=*/true);
}

} // namespace cuda2ir::emulator
