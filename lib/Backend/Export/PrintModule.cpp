// A module's variables, functions and instructions in an older syntax.

#include "Backend/Export/Speller.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Operator.h"

#include <set>

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

class Printer : Speller {
public:
  Printer(const Module &M, const IrDialect &To) : Speller(M, To), M(M) {
    M.getMDKindNames(KindNames);
    M.getContext().getSyncScopeNames(ScopeNames);
  }
  std::string print();

private:
  void printVariable(const GlobalVariable &Global);
  void printFunction(const Function &F);
  void printDebugRecords(const Instruction &I);
  void printInstruction(const Instruction &I);
  std::string operation(const Instruction &I);
  std::string access(const Instruction &I);
  std::string call(const CallInst &Call);
  std::string flagsOf(const Instruction &I) const;
  std::string orderingOf(const Instruction &I, AtomicOrdering Ordering) const;
  std::string attachmentsOf(const Value &V, StringRef Separator);
  std::string groupOf(AttributeSet Attributes);

  std::string temporary() {
    return "%\"typed " + std::to_string(Casts++) + '"';
  }
  /// V as a pointer to Pointee, without its type. It may print a cast.
  std::string pointer(const Value *V, StringRef Pointee);
  std::string typedPointer(const Value *V, Type *Pointee) {
    return type(V->getType(), type(Pointee)) + " " + pointer(V, type(Pointee));
  }
  std::string operandsOf(const User &U) {
    return listOf(U.operands(), [&](const Use &Each) { return typed(Each); });
  }

  const Module &M;
  std::string Out;
  SmallVector<StringRef> KindNames, ScopeNames;
  SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Groups;
  std::set<std::string> DebugIntrinsics;
  unsigned Casts = 0;
};

std::string linkageOf(const GlobalValue &Global) {
  static constexpr const char *Names[] = {"",           "available_externally ",
                                          "linkonce ",  "linkonce_odr ",
                                          "weak ",      "weak_odr ",
                                          "appending ", "internal ",
                                          "private ",   "extern_weak ",
                                          "common "};
  return Names[Global.getLinkage()];
}

std::string alignmentOf(MaybeAlign Bytes) {
  return Bytes ? ", align " + std::to_string(Bytes->value()) : "";
}

std::string Printer::pointer(const Value *V, StringRef Pointee) {
  if (const auto *C = dyn_cast<Constant>(V))
    return constantPointer(C, Pointee);
  if (!To.hasTypedPointers() || Pointee == "i8")
    return value(V);
  std::string Cast = temporary();
  Out += "  " + Cast + " = bitcast " + typed(V) + " to " +
         type(V->getType(), Pointee) + "\n";
  return Cast;
}

std::string Printer::groupOf(AttributeSet Attributes) {
  std::string Text = attributes(Attributes);
  if (Text.empty())
    return "";
  Groups.insert(Text);
  return " #" + std::to_string(find(Groups, Text) - Groups.begin());
}

std::string Printer::attachmentsOf(const Value &V, StringRef Separator) {
  SmallVector<std::pair<unsigned, MDNode *>> All;
  if (const auto *I = dyn_cast<Instruction>(&V))
    I->getAllMetadata(All);
  else
    cast<GlobalObject>(V).getAllMetadata(All);
  std::string Text;
  for (auto [Kind, Node] : All)
    // The form of these has changed.
    if (Kind != LLVMContext::MD_prof && Kind != LLVMContext::MD_DIAssignID)
      Text += (Separator + "!" + KindNames[Kind] + " " + metadata(Node)).str();
  return Text;
}

std::string Printer::flagsOf(const Instruction &I) const {
  if (isa<FPMathOperator>(I))
    return isa<BinaryOperator, FCmpInst>(I) ||
                   (To.Release >= 17 && isa<UnaryOperator, CallInst>(I) &&
                    I.getType()->isFloatingPointTy())
               ? printed([&](raw_ostream &S) { I.getFastMathFlags().print(S); })
               : "";
  std::string Text;
  if (isa<OverflowingBinaryOperator>(I) ||
      (isa<TruncInst>(I) && To.Release >= 19))
    Text = std::string(I.hasNoUnsignedWrap() ? " nuw" : "") +
           (I.hasNoSignedWrap() ? " nsw" : "");
  if (isa<PossiblyExactOperator>(I) && I.isExact())
    return " exact";
  if (isa<ZExtInst>(I) && I.hasNonNeg() && To.Release >= 18)
    return " nneg";
  const auto *Union = dyn_cast<PossiblyDisjointInst>(&I);
  return Union && Union->isDisjoint() && To.Release >= 18 ? " disjoint" : Text;
}

std::string Printer::orderingOf(const Instruction &I,
                                AtomicOrdering Ordering) const {
  StringRef Scope = ScopeNames[*getAtomicSyncScopeID(&I)];
  return (To.isNvvm() ? " " : " syncscope(" + quoted(Scope) + ") ") +
         toIRString(Ordering);
}

/// Atomic loads and stores have become inline PTX.
std::string Printer::access(const Instruction &I) {
  std::string Text =
      std::string(I.getOpcodeName()) + (I.isVolatile() ? " volatile " : " ");
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Text + type(I.getType()) + ", " +
           typedPointer(Load->getPointerOperand(), I.getType()) +
           alignmentOf(Load->getAlign());
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Text + typed(Store->getValueOperand()) + ", " +
           typedPointer(Store->getPointerOperand(), getLoadStoreType(Store)) +
           alignmentOf(Store->getAlign());
  std::string Operands =
      typedPointer(I.getOperand(0), I.getOperand(1)->getType()) + ", " +
      typed(I.getOperand(1));
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Text + Update->getOperationName(Update->getOperation()).str() + " " +
           Operands + orderingOf(I, Update->getOrdering());
  const auto &Exchange = cast<AtomicCmpXchgInst>(I);
  return Text + Operands + ", " + typed(Exchange.getNewValOperand()) +
         orderingOf(I, Exchange.getSuccessOrdering()) + " " +
         toIRString(Exchange.getFailureOrdering());
}

std::string Printer::call(const CallInst &Call) {
  AttributeList Attributes = Call.getAttributes();
  std::string Type = functionType(Call.getFunctionType(), Attributes), Callee;
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    Callee = std::string(Asm->hasSideEffects() ? "asm sideeffect " : "asm ") +
             quoted(Asm->getAsmString()) + ", " +
             quoted(Asm->getConstraintString());
  else
    Callee = pointer(Call.getCalledOperand(), Type);
  std::string Arguments = listOf(Call.args(), [&](const Use &Each) {
    AttributeSet Own = Attributes.getParamAttrs(Each.getOperandNo());
    return parameterType(Each->getType(), Own) + attributes(Own) + " " +
           (Own.getByValType() ? pointer(Each, type(Own.getByValType()))
                               : value(Each));
  });
  return "call" + flagsOf(Call) + attributes(Attributes.getRetAttrs()) + " " +
         (Call.getFunctionType()->isVarArg() ? Type : type(Call.getType())) +
         " " + Callee + "(" + Arguments + ")" +
         groupOf(Attributes.getFnAttrs());
}

std::string Printer::operation(const Instruction &I) {
  std::string Opcode = I.getOpcodeName() + flagsOf(I) + " ";
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return access(I);
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return call(*Call);
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Opcode += CmpInst::getPredicateName(Compare->getPredicate()).str() + " ";
  if (isa<BinaryOperator, CmpInst>(I))
    return Opcode + typed(I.getOperand(0)) + ", " + value(I.getOperand(1));
  if (I.isCast())
    return (isa<PtrToAddrInst>(I) ? "ptrtoint " : Opcode) + operandsOf(I) +
           " to " + type(I.getType());
  if (isa<UnaryOperator>(I) && To.isNvvm())
    return "fsub " + typed(ConstantFP::getNegativeZero(I.getType())) + ", " +
           value(I.getOperand(0));
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return Opcode + type(Slot->getAllocatedType()) +
           (Slot->isArrayAllocation() ? ", " + operandsOf(I) : "") +
           alignmentOf(Slot->getAlign());
  if (const auto *Step = dyn_cast<GEPOperator>(&I)) {
    std::string Text =
        "getelementptr" + Speller::flagsOf(*Step) + " " +
        type(Step->getSourceElementType()) + ", " +
        typedPointer(Step->getPointerOperand(), Step->getSourceElementType());
    for (const Use &Index : Step->indices())
      Text += ", " + typed(Index);
    return Text;
  }
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return Opcode + type(I.getType()) + " " +
           listOf(Phi->incoming_values(), [&](const Use &Each) {
             return "[ " + value(Each) + ", " +
                    name(*Phi->getIncomingBlock(Each)) + " ]";
           });
  if (const auto *Branch = dyn_cast<BranchInst>(&I);
      Branch && Branch->isConditional())
    return Opcode + typed(Branch->getCondition()) + ", " +
           typed(Branch->getSuccessor(0)) + ", " +
           typed(Branch->getSuccessor(1));
  if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    std::string Text = Opcode + typed(Switch->getCondition()) + ", " +
                       typed(Switch->getDefaultDest()) + " [\n";
    for (const auto &Case : Switch->cases())
      Text += "    " + typed(Case.getCaseValue()) + ", " +
              typed(Case.getCaseSuccessor()) + "\n";
    return Text + "  ]";
  }
  if (isa<ReturnInst>(I) && !I.getNumOperands())
    return "ret void";
  std::string Text = Opcode + operandsOf(I);
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return Text + ", " + typed(Shuffle->getShuffleMaskForBitcode());
  for (unsigned Index :
       isa<ExtractValueInst>(I)  ? cast<ExtractValueInst>(I).getIndices()
       : isa<InsertValueInst>(I) ? cast<InsertValueInst>(I).getIndices()
                                 : ArrayRef<unsigned>())
    Text += ", " + std::to_string(Index);
  return Text;
}

/// Every release up to 21 reads these as calls. A record that computes its
/// value with LLVM's own operators is left out.
void Printer::printDebugRecords(const Instruction &I) {
  for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
    if (!isa<ValueAsMetadata>(Record.getRawLocation()) ||
        any_of(Record.getExpression()->expr_ops(), [&](auto Step) {
          return Step.getOp() > dwarf::DW_OP_LLVM_fragment ||
                 (To.isNvvm() && Step.getOp() != dwarf::DW_OP_LLVM_fragment);
        }))
      continue;
    std::string Name =
        Record.isDbgDeclare() ? "@llvm.dbg.declare" : "@llvm.dbg.value";
    DebugIntrinsics.insert(Name);
    Out += "  call void " + Name + "(metadata " +
           metadata(Record.getRawLocation()) + ", metadata " +
           metadata(Record.getVariable()) + ", metadata " +
           metadata(Record.getExpression()) + "), !dbg " +
           metadata(Record.getDebugLoc().get()) + "\n";
  }
}

void Printer::printInstruction(const Instruction &I) {
  printDebugRecords(I);
  std::string Text = operation(I) + attachmentsOf(I, ", ") + "\n";
  Type *Pointee = nullptr;
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    Pointee = Slot->getAllocatedType();
  if (const auto *Step = dyn_cast<GetElementPtrInst>(&I))
    Pointee = Step->getResultElementType();
  if (Pointee && To.hasTypedPointers() && !Pointee->isIntegerTy(8)) {
    std::string Own = temporary();
    Out += "  " + Own + " = " + Text;
    Text = "bitcast " + type(I.getType(), type(Pointee)) + " " + Own + " to " +
           type(I.getType()) + "\n";
  }
  Out += "  " + (I.hasName() ? name(I) + " = " : "") + Text;
}

void Printer::printFunction(const Function &F) {
  // A consumer knows best the attributes of its own intrinsics.
  AttributeList Attributes =
      F.isIntrinsic() ? AttributeList() : F.getAttributes();
  std::string Casts;
  std::string Parameters = listOf(F.args(), [&](const Argument &Each) {
    AttributeSet Own = Attributes.getParamAttrs(Each.getArgNo());
    std::string Type = parameterType(Each.getType(), Own);
    if (F.isDeclaration())
      return Type + attributes(Own);
    std::string Name = name(Each);
    if (Type != type(Each.getType())) {
      Name = temporary();
      Casts += "  " + name(Each) + " = bitcast " + Type + " " + Name + " to " +
               type(Each.getType()) + "\n";
    }
    return Type + attributes(Own) + " " + Name;
  });
  if (F.isVarArg())
    Parameters += F.arg_empty() ? "..." : ", ...";
  Out += (F.isDeclaration() ? "\ndeclare " : "\ndefine ") + linkageOf(F) +
         (F.getCallingConv() == CallingConv::PTX_Kernel ? "ptx_kernel " : "") +
         StringRef(attributes(Attributes.getRetAttrs()) + " ").ltrim().str() +
         type(F.getReturnType()) + " " + name(F) + "(" + Parameters + ")" +
         groupOf(Attributes.getFnAttrs());
  if (F.isDeclaration()) {
    Out += "\n";
    return;
  }
  Out += attachmentsOf(F, " ") + " {";
  for (const BasicBlock &Block : F) {
    Out += "\n" + name(Block).substr(1) + ":\n" + std::exchange(Casts, "");
    for (const Instruction &I : Block)
      printInstruction(I);
  }
  Out += "}\n";
}

void Printer::printVariable(const GlobalVariable &Global) {
  Out += name(Global) + " = " + linkageOf(Global);
  if (Global.isDeclaration() && Global.hasExternalLinkage())
    Out += "external ";
  if (Global.hasGlobalUnnamedAddr())
    Out += "unnamed_addr ";
  if (unsigned Space = Global.getAddressSpace())
    Out += "addrspace(" + std::to_string(Space) + ") ";
  if (Global.isExternallyInitialized())
    Out += "externally_initialized ";
  Out += (Global.isConstant() ? "constant " : "global ") +
         type(Global.getValueType());
  if (Global.hasInitializer())
    Out += " " + (isa<UndefValue>(Global.getInitializer())
                      ? "undef"
                      : value(Global.getInitializer()));
  if (Global.getSection() == "llvm.metadata")
    Out += ", section \"llvm.metadata\"";
  Out += alignmentOf(Global.getAlign()) + attachmentsOf(Global, ", ") + "\n";
}

std::string Printer::print() {
  Out = "source_filename = " + quoted(M.getSourceFileName()) +
        "\ntarget datalayout = ";
  Out += quoted(
      To.isNvvm() ? "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:"
                    "64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:"
                    "32-v64:64:64-v128:128:128-n16:32:64"
      : To.Release < 21 ? "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
                        : "e-p6:32:32-i64:64-i128:128-v16:16-v32:32-n16:32:64");
  Out += "\ntarget triple = \"nvptx64-nvidia-cuda\"\n\n";
  if (!M.getModuleInlineAsm().empty())
    Out += "module asm " + quoted(M.getModuleInlineAsm()) + "\n";
  for (StructType *T : M.getIdentifiedStructTypes())
    Out += type(T) + " = type " + structBody(T) + "\n";
  for (const GlobalVariable &Global : M.globals())
    printVariable(Global);
  for (const Function &F : M)
    printFunction(F);
  Out += "\n";
  for (const std::string &Name : DebugIntrinsics)
    Out += "declare void " + Name + "(metadata, metadata, metadata)\n";
  for (auto [Index, Text] : enumerate(Groups))
    Out += "attributes #" + std::to_string(Index) + " = {" + Text + " }\n";
  for (const NamedMDNode &Named : M.named_metadata())
    Out += "!" + Named.getName().str() + " = !{" +
           listOf(Named.operands(),
                  [&](const MDNode *Each) { return metadata(Each); }) +
           "}\n";
  return Out + metadataDefinitions();
}

/// Before release 19, the range of a call's result is metadata.
void moveRange(CallBase &Call) {
  std::optional<ConstantRange> Range = Call.getRange();
  if (Range && Call.getType()->isIntegerTy() && !Range->isFullSet() &&
      !Range->isEmptySet())
    Call.setMetadata(LLVMContext::MD_range,
                     MDBuilder(Call.getContext())
                         .createRange(Range->getLower(), Range->getUpper()));
}

} // namespace

std::string printModule(Module &M, const IrDialect &To) {
  for (StructType *T : M.getIdentifiedStructTypes())
    if (!T->hasName())
      T->setName("anonymous");
  auto Name = [](Value &V) {
    if (!V.hasName() && !V.getType()->isVoidTy())
      V.setName(isa<BasicBlock>(V) ? "block" : "v");
  };
  for (Function &F : M) {
    for_each(F.args(), Name);
    for_each(F, Name);
    for (Instruction &I : instructions(F)) {
      Name(I);
      if (isa<CallBase>(I) && To.Release < 19)
        moveRange(cast<CallBase>(I));
    }
  }
  return Printer(M, To).print();
}

} // namespace cuda2ir::exporting
