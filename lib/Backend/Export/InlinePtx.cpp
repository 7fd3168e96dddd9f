// Replaces instructions by inline PTX, which every consumer takes. So that no
// meaning is written twice, our own back end supplies the text. Each distinct
// instruction is compiled alone, in a function that gets its operands from
// markers and gives its results to markers:
//
//   a = marker; b = marker; r = fdiv afn a, b; marker(r)
//
// becomes
//
//   cuda2ir.in %r1; cuda2ir.in %r2; div.approx.f32 %r3, %r1, %r2; cuda2ir.out
//   %r3;
//
// and then `div.approx.f32 $0, $1, $2;`. Values cross the markers as words of
// 16, 32 or 64 bits.

#include "Backend/Export/Steps.h"

#include "Ptx/Parser.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

constexpr StringLiteral InMarker = "cuda2ir.in", OutMarker = "cuda2ir.out";

unsigned bitsOf(IRBuilder<> &B, Type *T) {
  return B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(T);
}
unsigned wordBitsFor(unsigned Bits) {
  return std::clamp(std::bit_ceil(Bits), 16U, 64U);
}
unsigned partsOf(Type *Aggregate) {
  return Aggregate->isArrayTy() ? Aggregate->getArrayNumElements()
                                : Aggregate->getStructNumElements();
}
bool isWord(Type *T) { return T->isFloatTy() || T->isDoubleTy(); }

void split(IRBuilder<> &B, Value *V, SmallVectorImpl<Value *> &Words) {
  Type *T = V->getType();
  if (T->isVoidTy())
    return;
  if (isWord(T))
    return Words.push_back(V);
  if (T->isAggregateType()) {
    for (unsigned I = 0; I < partsOf(T); ++I)
      split(B, B.CreateExtractValue(V, I), Words);
    return;
  }
  unsigned Bits = bitsOf(B, T);
  V = B.CreateBitOrPointerCast(V, B.getIntNTy(Bits));
  for (unsigned At = 0; At < Bits; At += 64)
    Words.push_back(B.CreateZExtOrTrunc(At ? B.CreateLShr(V, At) : V,
                                        B.getIntNTy(wordBitsFor(Bits))));
}

/// The reverse of split. Next gives each word, of the type that it is told.
Value *join(IRBuilder<> &B, Type *T, function_ref<Value *(Type *)> Next) {
  if (isWord(T))
    return Next(T);
  Value *Whole = PoisonValue::get(T);
  if (T->isAggregateType()) {
    for (unsigned I = 0; I < partsOf(T); ++I)
      Whole = B.CreateInsertValue(
          Whole, join(B, ExtractValueInst::getIndexedType(T, I), Next), I);
    return Whole;
  }
  unsigned Bits = bitsOf(B, T);
  for (unsigned At = 0; At < Bits; At += 64) {
    Value *Word = B.CreateZExtOrTrunc(Next(B.getIntNTy(wordBitsFor(Bits))),
                                      B.getIntNTy(Bits));
    Whole = At ? B.CreateOr(Whole, B.CreateShl(Word, At)) : Word;
  }
  return B.CreateBitOrPointerCast(Whole, T);
}

std::string constraintOf(Type *Word) {
  return Word->isFloatTy()       ? "f"
         : Word->isDoubleTy()    ? "d"
         : Word->isIntegerTy(16) ? "h"
         : Word->isIntegerTy(32) ? "r"
                                 : "l";
}

CallInst *callAsm(IRBuilder<> &B, StringRef Text, ArrayRef<Type *> Results,
                  ArrayRef<Value *> Words, bool HasEffects, bool UsesMemory) {
  SmallVector<std::string> Constraints;
  for (Type *T : Results)
    Constraints.push_back("=" + constraintOf(T));
  for (Value *Word : Words)
    Constraints.push_back(constraintOf(Word->getType()));
  if (UsesMemory)
    Constraints.push_back("~{memory}");
  Type *Result = Results.empty() ? B.getVoidTy()
                 : Results.size() == 1
                     ? Results[0]
                     : StructType::get(B.getContext(), Results);
  auto *Type = FunctionType::get(
      Result, map_to_vector(Words, std::mem_fn(&Value::getType)), false);
  return B.CreateCall(
      InlineAsm::get(Type, Text, llvm::join(Constraints, ","), HasEffects),
      Words);
}

/// The others are constants that choose the instruction or go into it.
bool isPassed(const Use &Operand) {
  const auto *Call = dyn_cast<CallBase>(Operand.getUser());
  if (!Call)
    return !isa<ConstantFP>(Operand);
  return !Call->isCallee(&Operand) &&
         !Call->paramHasAttr(Operand.getOperandNo(), Attribute::ImmArg);
}

struct Snippet {
  Instruction *Model;
  Function *Code;
  SmallVector<Type *> Inputs, Results;
  std::string Text;
};

Snippet compileAlone(Instruction &Model, Module &Into) {
  IRBuilder<> B(Into.getContext());
  Snippet Made{&Model, Function::Create(FunctionType::get(B.getVoidTy(), false),
                                        GlobalValue::ExternalLinkage,
                                        "snippet" + Twine(Into.size()), Into)};
  for (StringRef Name : {"denormal-fp-math-f32", "target-cpu"})
    if (Model.getFunction()->hasFnAttribute(Name))
      Made.Code->addFnAttr(Model.getFunction()->getFnAttribute(Name));
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Made.Code));
  Instruction *Copy = Model.clone();
  Copy->dropUnknownNonDebugMetadata();
  Copy->setDebugLoc({});
  for (Use &Operand : Copy->operands())
    if (isPassed(Operand))
      Operand = join(B, Operand->getType(), [&](Type *Word) {
        Made.Inputs.push_back(Word);
        return callAsm(B, (InMarker + " $0;").str(), Word, {}, true, true);
      });
  if (auto *Call = dyn_cast<CallBase>(Copy))
    Call->setCalledFunction(Into.getOrInsertFunction(
        Call->getCalledOperand()->getName(), Call->getFunctionType()));
  SmallVector<Value *> Words;
  split(B, B.Insert(Copy), Words);
  for (Value *Word : Words) {
    Made.Results.push_back(Word->getType());
    callAsm(B, (OutMarker + " $0;").str(), {}, Word, true, true);
  }
  B.CreateRetVoid();
  return Made;
}

/// Instructions that can share a snippet.
bool isLike(const Instruction &A, const Instruction &B) {
  auto Modes = [](const Instruction &I) {
    return I.getFunction()->getDenormalMode(APFloat::IEEEsingle());
  };
  return A.isSameOperationAs(&B) && Modes(A) == Modes(B) &&
         A.getRawSubclassOptionalData() == B.getRawSubclassOptionalData() &&
         all_of(zip(A.operands(), B.operands()), [](auto Pair) {
           auto &[One, Other] = Pair;
           return (isPassed(One) && isPassed(Other)) || One == Other;
         });
}

/// Turns a snippet's function into the text of an asm statement.
class Template {
public:
  Template(const ptx::Function &F, const Snippet &Of) : Of(Of) {
    for (const ptx::Statement &S : F.Body.subspan(1, F.Body.size() - 2))
      if (S.Name == InMarker || S.Name == OutMarker)
        (S.Name == InMarker ? Inputs : Results).push_back(S.Operands[0].Text);
      else if (S.Name == ".reg" && S.Words.size() > 2 && S.Words[2] == "<" &&
               Body.empty())
        Declarations.push_back(&S);
      else if (&S != &F.Body[F.Body.size() - 2] || S.Name != "ret")
        Body.push_back(&S);
  }

  /// Nothing if it needs more of its function than registers.
  std::optional<std::string> write() {
    if (Inputs.size() != Of.Inputs.size() ||
        Results.size() != Of.Results.size() ||
        any_of(Body, [](const ptx::Statement *S) {
          return is_contained(
                     {"call", "ret", "alloca", "stacksave", "stackrestore"},
                     S->mnemonic()) ||
                 S->Name == ".local";
        }))
      return std::nullopt;
    for (auto [Index, Name] : enumerate(concat<StringRef>(Results, Inputs)))
      Operands[Name] = "$" + std::to_string(Index);
    if (Body.size() == 1 && Operands.size() == Inputs.size() + Results.size())
      if (std::string Text = spell(Body[0]->Text); !HasOwnRegisters)
        return Text;

    // It works on copies, since an operand may share its register with another.
    Operands.clear();
    std::string Text = "{";
    for (const ptx::Statement *S : Declarations)
      Text += " " + spell(S->Text);
    for (auto [Index, Name] : enumerate(Inputs))
      Text += formatv(" mov.b{0} {1}, ${2};", widthOf(Of.Inputs[Index]),
                      spell(Name), Results.size() + Index);
    for (const ptx::Statement *S : Body)
      Text += " " + spell(S->Text);
    for (auto [Index, Name] : enumerate(Results))
      Text += formatv(" mov.b{0} ${1}, {2};", widthOf(Of.Results[Index]), Index,
                      spell(Name));
    return Text + " }";
  }

private:
  static unsigned widthOf(Type *Word) { return Word->getScalarSizeInBits(); }

  bool isOwnRegister(StringRef Word) const {
    return any_of(Declarations, [&](const ptx::Statement *S) {
      return Word.rtrim("0123456789") == StringRef(S->Words[1]);
    });
  }

  /// Its registers are renamed, or they would hide those of the consumer.
  std::string spell(std::string_view Text) {
    std::string Spelled;
    ptx::Lexer Tokens(Text, ptx::Syntax::Module);
    const char *End = Text.data();
    for (ptx::Token Next; (Next = Tokens.next()).Kind != ptx::Token::End;) {
      StringRef Word = Next.Text;
      if (std::exchange(End, Word.end()) != Word.begin())
        Spelled += ' ';
      if (Operands.contains(Word)) {
        Spelled += Operands[Word];
      } else if (isOwnRegister(Word)) {
        HasOwnRegisters = true;
        Spelled += "own_" + Word.drop_front().str();
      } else {
        Spelled += Word.ltrim('$');
      }
    }
    return Spelled;
  }

  const Snippet &Of;
  SmallVector<StringRef> Inputs, Results;
  SmallVector<const ptx::Statement *> Declarations, Body;
  StringMap<std::string> Operands;
  bool HasOwnRegisters = false;
};

void replace(Instruction &I, const Snippet &By) {
  IRBuilder<> B(&I);
  SmallVector<Value *> Words;
  for (Use &Operand : I.operands())
    if (isPassed(Operand))
      split(B, Operand, Words);
  auto *Call = dyn_cast<CallBase>(&I);
  bool IsConvergent = Call && Call->isConvergent(),
       UsesMemory = I.mayReadOrWriteMemory(),
       HasEffects = UsesMemory || IsConvergent || I.mayHaveSideEffects();
  CallInst *Asm =
      callAsm(B, By.Text, By.Results, Words, HasEffects, UsesMemory);
  Asm->setDoesNotThrow();
  if (IsConvergent)
    Asm->setConvergent();
  if (!HasEffects)
    Asm->setDoesNotAccessMemory();
  if (!By.Results.empty()) {
    unsigned Taken = 0;
    Value *Result = join(B, I.getType(), [&](Type *) {
      return By.Results.size() == 1 ? Asm : B.CreateExtractValue(Asm, Taken++);
    });
    Result->takeName(&I);
    I.replaceAllUsesWith(Result);
  }
  I.eraseFromParent();
}

Failure refuse(const Instruction &I, const IrDialect &To) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return inexpressible(
      To,
      "'" + (Call ? Call->getCalledOperand()->getName() : I.getOpcodeName()) +
          "'",
      *I.getFunction());
}

bool canCrossMarkers(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return (!Call || (Call->getIntrinsicID() && !Call->hasOperandBundles() &&
                    Call->getIntrinsicID() != Intrinsic::vastart)) &&
         (I.getType()->isVoidTy() || I.getType()->isSized()) &&
         all_of(I.operands(),
                [](const Use &U) { return U->getType()->isSized(); });
}

} // namespace

Status replaceByPtx(ArrayRef<Instruction *> Instructions, const IrDialect &To,
                    const Target &For) {
  if (Instructions.empty())
    return success();
  const Module &Whole = *Instructions[0]->getModule();
  Module Alone("snippets", Whole.getContext());
  Alone.setTargetTriple(Whole.getTargetTriple());
  Alone.setDataLayout(Whole.getDataLayout());
  std::vector<Snippet> Snippets;
  std::vector<size_t> Chosen;
  for (Instruction *I : Instructions) {
    if (!canCrossMarkers(*I))
      return refuse(*I, To);
    Chosen.push_back(
        find_if(Snippets,
                [&](const Snippet &Each) { return isLike(*Each.Model, *I); }) -
        Snippets.begin());
    if (Chosen.back() == Snippets.size())
      Snippets.push_back(compileAlone(*I, Alone));
  }

  Diagnostics Messages;
  Result<std::string> Ptx =
      emitModule(Alone, OutputKind::Ptx, {}, For, Messages);
  if (!Ptx)
    return Messages.empty()
               ? Ptx.failure()
               : inputError(To.Name +
                            " cannot express this: " + Messages[0].Message);
  std::vector<ptx::Statement> Statements =
      ptx::parse(*Ptx, ptx::Syntax::Module);
  StringMap<ptx::Function> Printed;
  for (const ptx::Function &F : ptx::functionsOf(Statements))
    Printed[F.Name] = F;
  for (Snippet &Each : Snippets) {
    auto Text = Template(Printed[Each.Code->getName()], Each).write();
    if (!Text)
      return refuse(*Each.Model, To);
    Each.Text = *Text;
  }
  for (auto [I, Index] : zip(Instructions, Chosen))
    replace(*I, Snippets[Index]);
  return success();
}

} // namespace cuda2ir::exporting
