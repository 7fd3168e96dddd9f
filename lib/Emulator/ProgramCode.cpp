// Each kernel is compiled alone. But pointers to variables and functions pass
// from one kernel to another, so those are settled for the whole file first.

#include "Emulator/ProgramCode.h"

#include "Backend/Backend.h"
#include "Emulator/HostCode.h"
#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Prepare.h"
#include "Kernel/KernelFacts.h"
#include "Kernel/Metadata.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir::emulator {
namespace {

using VariableIndices = std::map<std::string, unsigned>;

/// What makeLinkable puts between a symbol and the file's ID.
constexpr char FileMark[] = ".of.";

bool isIndirectCall(const Instruction &I) {
  return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
}

bool needsLinking(const Function &Kernel,
                  ArrayRef<const GlobalValue *> Unresolved) {
  return any_of(reachedFrom(Kernel), [&](const Constant *Each) {
    const auto *F = dyn_cast<Function>(Each);
    return is_contained(Unresolved, Each) ||
           (F && any_of(instructions(F), isIndirectCall));
  });
}

/// Makes a function's address a number that is the same in every kernel, and
/// lets each indirect call choose among the functions of its type.
void numberFunctions(Module &M) {
  SmallVector<CallBase *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isIndirectCall(I))
        Calls.push_back(cast<CallBase>(&I));
  for (Function &F : M) {
    if (!F.hasAddressTaken(nullptr, false, true, false, false,
                           /*IgnoreCastedDirectCall=*/true))
      continue;
    for (CallBase *Call : Calls)
      if (!isKernel(F) && Call->getFunctionType() == F.getFunctionType())
        promoteCallWithIfThenElse(*Call, &F);
    std::string Key =
        (F.hasLocalLinkage() ? M.getSourceFileName() : "") + F.getName().str();
    // It is even, as a pointer to a member function must be, and in no object.
    uint64_t Number = uint64_t(1) << 63 | xxh3_64bits(Key) << 4;
    F.replaceUsesWithIf(
        ConstantExpr::getIntToPtr(
            ConstantInt::get(Type::getInt64Ty(M.getContext()), Number),
            F.getType()),
        [](Use &U) {
          auto *Call = dyn_cast<CallBase>(U.getUser());
          return !Call || !Call->isCallee(&U);
        });
  }
}

/// Writes Value at Offset of the variable. False if its bytes are not known.
bool flatten(Constant *Value, uint64_t Offset, const DataLayout &Layout,
             const VariableIndices &Indices, ImageVariable &Made) {
  if (Value->isNullValue() || isa<UndefValue>(Value))
    return true;
  auto Put = [&](const void *Bytes, size_t Size) {
    Made.Bytes.resize(Offset);
    Made.Bytes.append(static_cast<const char *>(Bytes), Size);
    return true;
  };
  Type *T = Value->getType();
  if (auto *Data = dyn_cast<ConstantDataSequential>(Value))
    return Put(Data->getRawDataValues().data(),
               Data->getRawDataValues().size());
  if (isa<ConstantAggregate>(Value))
    return all_of(Value->operands(), [&](const Use &Part) {
      unsigned Index = Part.getOperandNo();
      uint64_t At = T->isStructTy()
                        ? Layout.getStructLayout(cast<StructType>(T))
                              ->getElementOffset(Index)
                        : Index * Layout.getTypeAllocSize(Part->getType());
      return flatten(cast<Constant>(Part), Offset + At, Layout, Indices, Made);
    });
  if (auto *Real = dyn_cast<ConstantFP>(Value); Real && !T->isVectorTy())
    return Put(Real->getValue().bitcastToAPInt().getRawData(),
               Layout.getTypeStoreSize(T));
  if (auto *Integer = dyn_cast<ConstantInt>(Value); Integer && !T->isVectorTy())
    return Put(Integer->getValue().getRawData(), Layout.getTypeStoreSize(T));
  if (auto *Cast = dyn_cast<ConstantExpr>(Value); Cast && Cast->isCast())
    return Layout.getTypeStoreSize(T) == 8 &&
           flatten(Cast->getOperand(0), Offset, Layout, Indices, Made);
  if (!T->isPointerTy())
    return false;
  APInt Addend(Layout.getIndexTypeSizeInBits(T), 0);
  auto Target = Indices.find(
      Value->stripAndAccumulateConstantOffsets(Layout, Addend, true)
          ->getName()
          .str());
  if (Target != Indices.end())
    Made.Pointers.push_back({Offset, Target->second, Addend.getSExtValue()});
  return Target != Indices.end();
}

/// Leaves only declarations of all but the shared variables, and returns the
/// indices of those that M defined.
Result<VariableIndices> moveVariables(Module &M, ProgramImage &Image) {
  VariableIndices Indices;
  SmallVector<GlobalVariable *> Moved;
  for (GlobalVariable &Global : M.globals())
    if (Global.getAddressSpace() != ADDRESS_SPACE_SHARED) {
      if (!Global.hasName())
        Global.setName("constant");
      Indices[Global.getName().str()] = Moved.size();
      Moved.push_back(&Global);
    }
  for (GlobalVariable *Global : Moved) {
    ImageVariable Made{Global->getName().str(),
                       variableName(Global->getName().split(FileMark).first),
                       Global->isDeclaration()
                           ? 0
                           : uint64_t(M.getDataLayout().getTypeAllocSize(
                                 Global->getValueType())),
                       Global->getAddressSpace() == ADDRESS_SPACE_CONST,
                       !Global->isDeclaration()};
    if (Made.IsDefined &&
        !flatten(Global->getInitializer(), 0, M.getDataLayout(), Indices, Made))
      return inputError("--device=cpu does not support the initial value of '" +
                        Made.Name + "'");
    Image.Variables.push_back(std::move(Made));
    Global->setInitializer(nullptr);
    Global->setComdat(nullptr);
    Global->setLinkage(GlobalValue::ExternalLinkage);
  }
  std::erase_if(Indices, [&](const auto &Each) {
    return !Image.Variables[Each.second].IsDefined;
  });
  return Indices;
}

std::optional<Dim3> toDim3(const std::optional<Sides> &Given) {
  if (!Given)
    return std::nullopt;
  auto [X, Y, Z] = *Given;
  return Dim3{uint32_t(X), uint32_t(Y), uint32_t(Z)};
}

ImageKernel describe(const KernelFacts &Facts) {
  const KernelSignature &Signature = Facts.Signature;
  ImageKernel Made{Signature.Symbol,      Signature.Name,
                   Signature.Position,    {},
                   Facts.MaxThreads,      toDim3(Facts.RequiredBlock),
                   toDim3(Facts.Cluster), Facts.NeedsCluster};
  for (const Field &Parameter : Signature.Parameters) {
    Made.ParameterNames.push_back(Parameter.Name);
    Made.Plain.ParameterSizes.push_back(Parameter.Type.Size);
  }
  if (Facts.GridCountsClusters)
    Made.Problem = "uses __block_size__, which the CPU device does not support";
  return Made;
}

} // namespace

void makeLinkable(Module &M, const std::set<std::string> &Kept,
                  const std::string &FileId) {
  for (GlobalObject &Global : M.global_objects()) {
    auto *F = dyn_cast<Function>(&Global);
    if (!Global.hasLocalLinkage() ||
        Global.getAddressSpace() == ADDRESS_SPACE_SHARED)
      continue;
    if (!Kept.contains(Global.getName().str())) {
      if (F && !F->hasAddressTaken())
        continue;
      Global.setName((Global.hasName() ? Global.getName() : "constant") +
                     FileMark + FileId);
    }
    Global.setLinkage(GlobalValue::ExternalLinkage);
  }
}

Result<ProgramCode>
compileProgramCode(Module &M, const std::set<std::string> &Kernels,
                   const std::vector<std::string> &LibraryFolders) {
  ProgramCode Made;
  std::vector<const GlobalValue *> Unresolved = unresolvedSymbols(M);
  for (const KernelFacts &Facts : gatherFacts(M))
    if (const std::string &Symbol = Facts.Signature.Symbol;
        Kernels.contains(Symbol))
      Made.Image.Kernels.emplace_back(describe(Facts)).NeedsLinking =
          needsLinking(*M.getFunction(Symbol), Unresolved);
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    if (Global.hasAppendingLinkage())
      Global.eraseFromParent();
  numberFunctions(M);
  CUDA2IR_TRY_VALUE(Indices, moveVariables(M, Made.Image));
  for (auto [Index, Kernel] : enumerate(Made.Image.Kernels))
    for (bool IsObserved : {false, true}) {
      Result<HostCode> Compiled = compileForHost(
          M, Kernel.Symbol,
          {.IsObserved = IsObserved,
           .LibraryFolders = LibraryFolders,
           .ProgramVariables = &Indices,
           .IsPortable = true,
           .EntrySymbol = ProgramImage::entrySymbol(Index, IsObserved)});
      if (!Compiled) {
        Kernel.Problem = Compiled.failure().Message;
        break;
      }
      (IsObserved ? Kernel.Observed : Kernel.Plain) = std::move(Compiled->Code);
      Made.ObjectFiles.push_back(std::move(Compiled->ObjectFile));
    }
  return Made;
}

} // namespace cuda2ir::emulator
