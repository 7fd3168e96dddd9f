// Each asm statement is built as a function of its own. Only if all of it is
// understood is that function inlined in its place.

#include "Emulator/Lowering/Lowering.h"
#include "Emulator/Lowering/Operation.h"
#include "Passes/Lowering/Calls.h"
#include "Ptx/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// The width of the register that holds a value, or 0 if none does.
unsigned registerBits(Type *T) {
  return T->isPointerTy() ? 64 : T->getPrimitiveSizeInBits().getFixedValue();
}

Constant *parseLiteral(IRBuilder<> &B, StringRef Text) {
  uint64_t Bits = 0;
  bool Single = Text.starts_with_insensitive("0f");
  if (Single || Text.starts_with_insensitive("0d")) {
    if (Text.size() != (Single ? 10 : 18) ||
        Text.drop_front(2).getAsInteger(16, Bits))
      return nullptr;
    return ConstantExpr::getBitCast(B.getIntN(Single ? 32 : 64, Bits),
                                    Single ? B.getFloatTy() : B.getDoubleTy());
  }
  if (!Text.rtrim("U").getAsInteger(0, Bits))
    return B.getInt64(Bits);
  double Real = 0;
  return Text.getAsDouble(Real) ? nullptr
                                : ConstantFP::get(B.getDoubleTy(), Real);
}

Value *readSpecialRegister(IRBuilder<> &B, StringRef Name) {
  if (Name == "WARP_SZ")
    return B.getInt32(32);
  if (Name == "%reserved_smem_offset_1")
    return toBits(B, reservedSharedMemory(*B.GetInsertBlock()->getModule()));
  if (Value *OfCluster = buildClusterRegister(B, Name))
    return OfCluster;
  if (!Name.consume_front("%"))
    return nullptr;
  std::string Exact = "llvm.nvvm.read.ptx.sreg." + Name.str(), Dotted = Exact;
  llvm::replace(Dotted, '_', '.');
  for (const std::string &Spelling : {Exact, Dotted})
    if (Intrinsic::ID ID = Intrinsic::lookupIntrinsicID(Spelling))
      return B.CreateIntrinsic(ID, {});
  return nullptr;
}

/// Fills a function that takes the statement's inputs, and then the address of
/// the carry flag, which lives from one statement to the next.
class AsmBuilder {
public:
  explicit AsmBuilder(Function &F)
      : F(F), B(BasicBlock::Create(F.getContext(), "", &F)) {}

  bool build(const InlineAsm &Asm) {
    if (!bindOperands(Asm))
      return false;
    for (const ptx::Statement &S :
         ptx::parse(Asm.getAsmString(), ptx::Syntax::Template))
      if (!build(S))
        return false;
    if (Scopes.size() != 1)
      return false;
    returnOutputs();
    if (!all_of(F, [](BasicBlock &Block) { return Block.getTerminator(); }))
      return false;
    DominatorTree Tree(F);
    PromoteMemToReg(Registers, Tree);
    return true;
  }

private:
  ArrayRef<Type *> outputTypes() const {
    ArrayRef<Type *> Result = F.getFunctionType()->subtypes().take_front();
    return Result[0]->isStructTy() ? Result[0]->subtypes()
                                   : Result.drop_front(Result[0]->isVoidTy());
  }

  AllocaInst *declare(const Twine &Name, Value *Initial) {
    AllocaInst *Register = createEntryAlloca(F, Initial->getType(), "");
    B.CreateStore(Initial, Register);
    Registers.push_back(Register);
    return Scopes.back()[Name.str()] = Register;
  }

  bool bindOperands(const InlineAsm &Asm) {
    if (!all_of(outputTypes(), registerBits) ||
        !all_of(F.getFunctionType()->params(), registerBits))
      return false;
    for (Type *T : outputTypes())
      declare("$" + Twine(Registers.size()), B.getIntN(registerBits(T), 0));
    Argument *Input = F.arg_begin();
    for (const InlineAsm::ConstraintInfo &Info : Asm.ParseConstraints()) {
      if (Info.isIndirect || Info.Type == InlineAsm::isLabel)
        return false;
      if (Info.Type != InlineAsm::isInput)
        continue;
      Value *Bits = toBits(B, Input);
      // An immediate is pasted as a signed number, whatever it is used as.
      if (Input->getType()->isIntegerTy() &&
          (Info.Codes[0] == "n" || Info.Codes[0] == "i"))
        Bits = B.CreateIntCast(Bits, B.getInt64Ty(),
                               !Bits->getType()->isIntegerTy(1));
      declare("$" + Twine(Registers.size()), Bits);
      if (unsigned Tied = 0; to_integer(Info.Codes[0], Tied))
        write(Registers[Tied], Bits, false);
      ++Input;
    }
    return true;
  }

  void returnOutputs() {
    SmallVector<Value *> Outputs;
    for (auto [T, Register] : zip(outputTypes(), Registers))
      Outputs.push_back(fromBits(B, load(Register), T));
    if (F.getReturnType()->isStructTy())
      B.CreateAggregateRet(Outputs.data(), Outputs.size());
    else if (Outputs.empty())
      B.CreateRetVoid();
    else
      B.CreateRet(Outputs[0]);
  }

  AllocaInst *lookUp(StringRef Name) const {
    for (const auto &Scope : reverse(Scopes))
      if (AllocaInst *Register = Scope.lookup(Name))
        return Register;
    return nullptr;
  }

  Value *load(AllocaInst *Register) {
    return B.CreateLoad(Register->getAllocatedType(), Register);
  }

  void write(AllocaInst *Register, Value *Bits, bool Signed) {
    B.CreateStore(B.CreateIntCast(Bits, Register->getAllocatedType(), Signed),
                  Register);
  }

  Value *read(const ptx::Term &Term) {
    AllocaInst *Register = lookUp(Term.Name);
    Value *V = Register                ? load(Register)
               : isDigit(Term.Name[0]) ? parseLiteral(B, Term.Name)
                                       : readSpecialRegister(B, Term.Name);
    if (!V || !Term.Prefix)
      return V;
    if (Term.Prefix == '!')
      return V->getType()->isIntegerTy(1) ? B.CreateNot(V) : nullptr;
    if (!isa<Constant>(V))
      return nullptr;
    return V->getType()->isIntegerTy() ? B.CreateNeg(V) : B.CreateFNeg(V);
  }

  bool read(const ptx::Operand &Operand, SmallVectorImpl<Value *> &Sources) {
    for (auto [I, Term] : enumerate(Operand.Terms)) {
      Value *V = read(Term);
      bool Adds = Operand.Kind == ptx::Operand::Address;
      if (!V || (Adds && !V->getType()->isIntegerTy()))
        return false;
      if (Adds && I)
        Sources.back() = B.CreateAdd(
            Sources.back(), B.CreateSExtOrTrunc(V, Sources.back()->getType()));
      else
        Sources.push_back(V);
    }
    return true;
  }

  BasicBlock *newBlock() { return BasicBlock::Create(F.getContext(), "", &F); }

  BasicBlock *label(StringRef Name) {
    BasicBlock *&Block = Labels[Name];
    return Block ? Block : Block = newBlock();
  }

  void jump(BasicBlock *To, BasicBlock *Next) {
    B.CreateBr(To);
    B.SetInsertPoint(Next);
  }

  bool buildInstruction(const ptx::Statement &S) {
    // A texture's object and coordinates form one operand.
    if (!is_contained({"tex", "tld4", "suld", "sust"},
                      StringRef(S.mnemonic())) &&
        std::ranges::count(S.Operands, ptx::Operand::Other,
                           &ptx::Operand::Kind))
      return false;
    if (S.Name == "bra" || S.Name == "bra.uni") {
      if (S.Operands.size() != 1)
        return false;
      jump(label(S.Operands[0].Terms[0].Name), newBlock());
      return true;
    }
    std::span<const ptx::Term> Destinations = resultsOf(S);
    SmallVector<Value *> Sources;
    for (const ptx::Operand &Operand : sourcesOf(S))
      if (!read(Operand, Sources))
        return false;
    Operation Op(B, S.Name, Sources, Destinations.size());
    Op.Carry = F.getArg(F.arg_size() - 1);
    if (!Op.build())
      return false;
    for (auto [Destination, Result] : zip(Destinations, Op.Results))
      if (AllocaInst *Register = lookUp(Destination.Name))
        write(Register, Result, Op.SignExtends);
      else if (Destination.Name != "_")
        return false;
    return true;
  }

  bool buildGuarded(const ptx::Statement &S) {
    Value *Guard = read(*S.Guard);
    if (!Guard || !Guard->getType()->isIntegerTy(1))
      return false;
    BasicBlock *Then = newBlock(), *After = newBlock();
    B.CreateCondBr(Guard, Then, After);
    B.SetInsertPoint(Then);
    if (!buildInstruction(S))
      return false;
    jump(After, After);
    return true;
  }

  /// Words are a type and names. `r<3>` declares r0, r1 and r2.
  bool declareRegisters(ArrayRef<std::string_view> Words) {
    constexpr unsigned MostRegisters = 4096;
    std::optional<PtxType> T = parsePtxType(Words.consume_front().substr(1));
    while (T && !Words.empty()) {
      StringRef Name = Words.consume_front();
      if (Words.size() < 2 || Words[0] != "<") {
        declare(Name, B.getIntN(T->size(), 0));
        continue;
      }
      unsigned Count = 0;
      if (!to_integer(Words[1], Count) || Count > MostRegisters)
        return false;
      for (unsigned I = 0; I < Count; ++I)
        declare(Name + Twine(I), B.getIntN(T->size(), 0));
      Words = Words.drop_front(2);
    }
    return T.has_value();
  }

  bool build(const ptx::Statement &S) {
    switch (S.Kind) {
    case ptx::Statement::Open:
      Scopes.emplace_back();
      return true;
    case ptx::Statement::Close:
      Scopes.pop_back();
      return !Scopes.empty();
    case ptx::Statement::Label:
      if (!Placed.insert(S.Name).second)
        return false;
      jump(label(S.Name), label(S.Name));
      return true;
    case ptx::Statement::Directive:
      return S.Name == ".reg" && !S.Words.empty() && declareRegisters(S.Words);
    case ptx::Statement::Unknown:
      return false;
    case ptx::Statement::Instruction:
      return S.Guard ? buildGuarded(S) : buildInstruction(S);
    }
    llvm_unreachable("covered switch");
  }

  Function &F;
  IRBuilder<> B;
  std::vector<StringMap<AllocaInst *>> Scopes{1};
  SmallVector<AllocaInst *> Registers; ///< The operands come first.
  StringMap<BasicBlock *> Labels;
  StringSet<> Placed;
};

Function *buildAsm(const InlineAsm &Asm, Module &M) {
  SmallVector<Type *> Parameters(Asm.getFunctionType()->params());
  Parameters.push_back(PointerType::getUnqual(M.getContext()));
  Function *F =
      Function::Create(FunctionType::get(Asm.getFunctionType()->getReturnType(),
                                         Parameters, false),
                       GlobalValue::InternalLinkage, "asm", M);
  if (!AsmBuilder(*F).build(Asm)) {
    F->eraseFromParent();
    return nullptr;
  }
  for (Instruction &I : instructions(*F))
    if (!I.mayReadOrWriteMemory() &&
        (!isa<FPMathOperator>(I) || !I.hasAllowContract()))
      I.setMetadata(LoweredMark, MDNode::get(M.getContext(), {}));
  return F;
}

const InlineAsm *asmOf(const CallInst &Call) {
  return Call.isInlineAsm() ? cast<InlineAsm>(Call.getCalledOperand())
                            : spellAsInlinePtx(Call);
}

/// Inlining folds constants, and would flush them if the caller does.
void inlineUnflushed(CallInst &Call) {
  Function &Caller = *Call.getFunction();
  AttributeList Attributes = Caller.getAttributes();
  Caller.removeFnAttr("denormal-fp-math-f32");
  InlineFunctionInfo Info;
  InlineFunction(Call, Info);
  Caller.setAttributes(Attributes);
}

} // namespace

void lowerInlinePtx(Module &M) {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && asmOf(*Call))
        Calls.push_back(Call);

  DenseMap<Value *, Function *> Bodies;
  DenseMap<Function *, Value *> Carries;
  // Inlining splits a block, which costs least from the end.
  for (CallInst *Call : reverse(Calls)) {
    auto [Known, New] = Bodies.try_emplace(Call->getCalledOperand());
    if (New)
      Known->second = buildAsm(*asmOf(*Call), M);
    Function *Body = Known->second;
    if (!Body)
      continue;
    IRBuilder<> B(Call);
    SmallVector<Value *> Arguments(Call->args());
    Arguments.push_back(ConstantPointerNull::get(B.getPtrTy()));
    if (!Body->getArg(Call->arg_size())->use_empty()) {
      Value *&Carry = Carries[Call->getFunction()];
      if (!Carry)
        Carry = createEntryAlloca(*Call->getFunction(), B.getInt1Ty(), "carry");
      Arguments.back() = Carry;
    }
    CallInst *Lowered = B.CreateCall(Body, Arguments);
    Call->replaceAllUsesWith(Lowered);
    Call->eraseFromParent();
    inlineUnflushed(*Lowered);
  }
  for (Function *Body : make_second_range(Bodies))
    if (Body && Body->use_empty())
      Body->eraseFromParent();
  clearReservedSharedMemory(M);
}

} // namespace cuda2ir::emulator
