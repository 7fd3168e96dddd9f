#include "Backend/Import.h"

#include "Passes/Lowering/Calls.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/LLLexer.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace cuda2ir {

std::string addPointeeTypes(StringRef Text) {
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text), {});
  SMDiagnostic Ignored;
  LLVMContext Context;
  LLLexer Tokens(Text, Sources, Ignored, Context);
  /// The present item of each open list. Its type ends at its last star.
  struct Item {
    const char *Start = nullptr, *Star = nullptr;
  };
  SmallVector<Item> Open(1);
  std::string Patched;
  const char *Copied = Text.begin();
  for (lltok::Kind Last = lltok::Eof, Kind;
       (Kind = Tokens.Lex()) != lltok::Eof && Kind != lltok::Error;
       Last = Kind) {
    const char *At = Tokens.getLoc().getPointer();
    if (const Item &Own = Open.back();
        is_contained({lltok::kw_byval, lltok::kw_sret}, Last) &&
        Kind != lltok::lparen && Own.Start && Own.Star) {
      Patched.append(std::exchange(Copied, At), At);
      Patched += "(" + std::string(Own.Start, Own.Star) + ") ";
    }
    if (is_contained({lltok::lparen, lltok::lbrace, lltok::lsquare}, Kind))
      Open.push_back({At + 1});
    else if (is_contained({lltok::rparen, lltok::rbrace, lltok::rsquare}, Kind))
      Open.resize(std::max<size_t>(Open.size() - 1, 1));
    else if (Kind == lltok::comma)
      Open.back() = {At + 1};
    else if (Kind == lltok::star)
      Open.back().Star = At;
  }
  return Patched.append(Copied, Text.end());
}

/// Nothing unless Word is a new literal.
static std::optional<APFloat> readFloat(StringRef Word,
                                        const fltSemantics &Of) {
  if (APInt Bits; Word.consume_front("f0x"))
    return Word.getAsInteger(16, Bits)
               ? std::nullopt
               : std::optional(
                     APFloat(Of, Bits.zextOrTrunc(APFloat::getSizeInBits(Of))));
  bool IsNegative = Word.starts_with('-');
  StringRef Name = IsNegative || Word.starts_with('+') ? Word.drop_front() : "";
  if (Name == "inf")
    return APFloat::getInf(Of, IsNegative);
  if (Name == "qnan")
    return APFloat::getQNaN(Of, IsNegative);
  if (!Word.contains('.') || Word.size() < 2 || !isDigit(Word[IsNegative]))
    return std::nullopt;
  APFloat Value(Of);
  auto Outcome = expectedToOptional(
      Value.convertFromString(Word, APFloat::rmNearestTiesToEven));
  return Outcome == APFloat::opInexact && &Of != &APFloat::IEEEdouble()
             ? std::optional(Value)
             : std::nullopt;
}

std::string respellFloats(StringRef Text) {
  static const StringMap<const fltSemantics *> Types = {
      {"half", &APFloat::IEEEhalf()},
      {"bfloat", &APFloat::BFloat()},
      {"float", &APFloat::IEEEsingle()},
      {"double", &APFloat::IEEEdouble()}};
  LLVMContext Context;
  std::string Patched;
  raw_string_ostream Out(Patched);
  // A literal has the type that was last named.
  for (const fltSemantics *Last = &APFloat::IEEEdouble(); !Text.empty();) {
    size_t Length = Text[0] == '"' ? Text.drop_front().find('"') + 2
                    : Text[0] == ';'
                        ? Text.find('\n')
                        : Text.find_first_of(" \t\r\n,()[]{}<>\";");
    StringRef Word = Text.take_front(std::max<size_t>(Length, 1));
    Text = Text.drop_front(Word.size());
    if (const fltSemantics *Named = Types.lookup(Word))
      Last = Named;
    if (std::optional<APFloat> Value = readFloat(Word, *Last))
      ConstantFP::get(Context, *Value)->printAsOperand(Out, false);
    else
      Out << Word;
  }
  return Patched;
}

/// What replaces the call, or null. Shuffles and votes have their mode as the
/// second argument.
static Value *upgrade(IRBuilder<> &B, CallInst &Call) {
  using namespace Intrinsic;
  StringRef Name = Call.getCalledOperand()->getName();
  Type *Word = B.getInt32Ty(), *Pair = StructType::get(Word, B.getInt1Ty());
  SmallVector<Value *> Arguments(Call.args());
  auto Is = [&](StringRef Wanted, ArrayRef<Type *> Parameters) {
    return Name == Wanted &&
           Call.getFunctionType() == FunctionType::get(Pair, Parameters, false);
  };
  if (Is("llvm.nvvm.match.all.sync.i32", {Word, Word}))
    return B.CreateIntrinsic(nvvm_match_all_sync_i32p, Arguments);
  if (Is("llvm.nvvm.match.all.sync.i64", {Word, B.getInt64Ty()}))
    return B.CreateIntrinsic(nvvm_match_all_sync_i64p, Arguments);
  bool Shuffles = Is("llvm.nvvm.shfl.sync.i32", {Word, Word, Word, Word, Word});
  if (!Shuffles && !Is("llvm.nvvm.vote.sync", {Word, Word, B.getInt1Ty()}))
    return nullptr;

  // Numba passes the mode to a helper, so it need not be a constant yet.
  static constexpr ID Modes[2][4] = {
      {nvvm_vote_all_sync, nvvm_vote_any_sync, nvvm_vote_uni_sync,
       nvvm_vote_ballot_sync},
      {nvvm_shfl_sync_idx_i32p, nvvm_shfl_sync_up_i32p,
       nvvm_shfl_sync_down_i32p, nvvm_shfl_sync_bfly_i32p}};
  Value *Mode = Arguments[1], *Result = nullptr;
  Arguments.erase(Arguments.begin() + 1);
  for (auto [Index, Which] : enumerate(Modes[Shuffles])) {
    Value *IsChosen = B.CreateICmpEQ(Mode, B.getInt32(Index));
    if (IsChosen == B.getFalse())
      continue;
    Value *Own = B.CreateIntrinsic(Which, Arguments);
    if (!Shuffles)
      Own = B.CreateInsertValue(Constant::getNullValue(Pair), Own,
                                Own->getType() != Word);
    Result = Result ? B.CreateSelect(IsChosen, Own, Result) : Own;
  }
  return Result;
}

void upgradeNvvmIntrinsics(Module &M) {
  for (Function &F : M)
    if (F.getName().starts_with("llvm.nvvm.") && !F.getIntrinsicID())
      for (User *U : make_early_inc_range(F.users()))
        if (auto *Call = dyn_cast<CallInst>(U)) {
          IRBuilder<> B(Call);
          if (Value *New = upgrade(B, *Call)) {
            Call->replaceAllUsesWith(New);
            Call->eraseFromParent();
          }
        }
}

Status widenShortPointers(Module &M) {
  auto IsShort = [&](Type *T) {
    return T->isPointerTy() &&
           T->getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_TENSOR &&
           M.getDataLayout().getPointerTypeSizeInBits(T) == 32;
  };
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (isa<LoadInst, StoreInst>(I) && IsShort(getLoadStoreType(&I)))
        return inputError("'" + F.getName().str() +
                          "' keeps a pointer of 32 bits in memory, which is "
                          "not supported");
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || !Call->isInlineAsm())
        continue;
      // Inline PTX still expects such a pointer in a register of 32 bits.
      IRBuilder<> B(Call);
      for (Use &Argument : Call->args())
        if (IsShort(Argument->getType()))
          Argument = B.CreatePtrToInt(Argument, B.getInt32Ty());
      auto *Old = cast<InlineAsm>(Call->getCalledOperand());
      auto *Wanted = FunctionType::get(
          Call->getType(),
          map_to_vector(Call->args(), [](Use &U) { return U->getType(); }),
          false);
      if (Wanted == Old->getFunctionType())
        continue;
      Call->setCalledFunction(Wanted,
                              InlineAsm::get(Wanted, Old->getAsmString(),
                                             Old->getConstraintString(),
                                             Old->hasSideEffects()));
      Call->setAttributes(AttributeList::get(
          M.getContext(), Call->getAttributes().getFnAttrs(), {}, {}));
    }
  return success();
}

} // namespace cuda2ir
