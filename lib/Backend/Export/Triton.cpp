// How Triton calls a library. Each name becomes a Python function, which
// chooses among its overloads by its arguments' types. Triton passes only
// numbers, so a function that takes pointers or `__half` gets an adaptor in the
// IR.

#include "Backend/Export/Steps.h"

#include "Kernel/Metadata.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr char Opening[] =
    R"("""Device functions for Triton, written by cuda2ir.

Call them in a kernel, and launch that with `extern_libs=extern_libs`.
"""

import pathlib as _pathlib

from triton.language import core as _core

extern_libs = {{{0}: str(_pathlib.Path(__file__).resolve().with_name({0}))}


def _numbers(args, semantic):
    tensors = map(semantic.to_tensor, args)
    return [semantic.cast(t, _core.uint64) if t.dtype.is_ptr() else t for t in tensors]
)";

constexpr char Declaration[] = R"(

@_core.extern
def {0}(*args, _semantic=None):
    """{1}"""
    return _core.extern_elementwise("", "", _numbers(args, _semantic), {{{2}
    }, is_pure={3}, _semantic=_semantic)
)";

constexpr StringRef PythonKeywords[] = {
    "False",    "None",   "True",   "as",   "assert", "async",
    "await",    "def",    "del",    "elif", "except", "finally",
    "from",     "global", "import", "in",   "is",     "lambda",
    "nonlocal", "pass",   "raise",  "with", "yield",  "extern_libs"};

constexpr StringLiteral AdaptorSuffix = "_for_triton";

/// Triton's type, or nothing.
std::string dtypeOf(const ValueType &T) {
  static const std::map<ValueType::KindType, std::string> Kinds = {
      {ValueType::Signed, "int"},
      {ValueType::Unsigned, "uint"},
      {ValueType::Pointer, "uint"},
      {ValueType::Float, "float"},
      {ValueType::BFloat, "bfloat"}};
  if (T.Kind == ValueType::Bool)
    return "_core.int1";
  return Kinds.contains(T.Kind) && T.Size <= 8
             ? "_core." + Kinds.at(T.Kind) + std::to_string(T.Size * 8)
             : "";
}

/// The type in Triton's IR of a value that has the type Own in ours.
Type *passedAs(const ValueType &T, Type *Own) {
  LLVMContext &Context = Own->getContext();
  return T.Kind == ValueType::Pointer  ? Type::getInt64Ty(Context)
         : T.Kind == ValueType::BFloat ? Type::getBFloatTy(Context)
         : T.Kind == ValueType::Float && T.Size == 2 ? Type::getHalfTy(Context)
                                                     : Own;
}

void addAdaptor(Function &F) {
  KernelSignature Signature = readSignature(F);
  SmallVector<Type *> Types;
  for (auto [Parameter, Own] : zip(Signature.Parameters, F.args()))
    Types.push_back(passedAs(Parameter.Type, Own.getType()));
  auto *Wanted = FunctionType::get(
      passedAs(readResultType(F), F.getReturnType()), Types, false);
  if (Wanted == F.getFunctionType() || dtypeOf(readResultType(F)).empty() ||
      any_of(Signature.Parameters,
             [](const Field &Each) { return dtypeOf(Each.Type).empty(); }))
    return;
  Function *Adaptor =
      Function::Create(Wanted, GlobalValue::ExternalLinkage,
                       F.getName() + AdaptorSuffix, F.getParent());
  Adaptor->setConvergent();
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", Adaptor));
  auto Spill = [&](Value *V) {
    Value *Slot = B.CreateAlloca(V->getType());
    B.CreateStore(V, Slot);
    return Slot;
  };
  SmallVector<Value *> Arguments;
  for (auto [Given, Own] : zip(Adaptor->args(), F.args()))
    Arguments.push_back(Own.hasByValAttr()
                            ? Spill(&Given)
                            : B.CreateBitOrPointerCast(&Given, Own.getType()));
  CallInst *Call = B.CreateCall(&F, Arguments);
  Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  B.CreateRet(B.CreateLoad(Wanted->getReturnType(), Spill(Call)));
}

bool isCallable(const Function &F) {
  return !F.isDeclaration() && !F.hasLocalLinkage() && !isKernel(F) &&
         !F.getName().ends_with(AdaptorSuffix);
}

/// `ns::twice<float>` becomes `ns_twice_float`.
std::string pythonName(StringRef Name) {
  SmallVector<StringRef> Words;
  while (!(Name = Name.drop_until([](char C) {
            return isAlnum(C) || C == '_';
          })).empty()) {
    Words.push_back(
        Name.take_while([](char C) { return isAlnum(C) || C == '_'; }));
    Name = Name.drop_front(Words.back().size());
  }
  std::string Joined = join(Words, "_");
  return is_contained(PythonKeywords, Joined) ? Joined + "_" : Joined;
}

struct Overloads {
  std::string Summary;
  std::map<std::string, std::string> BySignature;
  bool IsPure = true;
};

} // namespace

void exporting::addTritonAdaptors(Module &M) {
  for (Function &F : M)
    if (isCallable(F))
      addAdaptor(F);
}

std::string declareToTriton(const Module &M, const std::string &Library,
                            Diagnostics &Messages) {
  std::map<std::string, Overloads> ByName;
  for (const Function &F : M) {
    if (!isCallable(F))
      continue;
    KernelSignature Signature = readSignature(F);
    std::string Returned = dtypeOf(readResultType(F)),
                Problem = Returned.empty() ? "its result" : "", Types;
    SmallVector<std::string> Parameters;
    for (const Field &Parameter : Signature.Parameters) {
      std::string Type = dtypeOf(Parameter.Type);
      if (Type.empty())
        Problem = "'" + Parameter.Name + "'";
      Types += Type + ", ";
      Parameters.push_back(Parameter.Type.Spelling + " " + Parameter.Name);
    }
    std::string Name = pythonName(Signature.Name);
    if (!Problem.empty() ||
        (ByName.contains(Name) && ByName[Name].BySignature.contains(Types))) {
      Messages.push_back(
          {Severity::Note, Signature.Position,
           "'" + Signature.Name + "' is not declared to Triton, as " +
               (Problem.empty() ? "an overload has the same types there"
                                : Problem + " is not a number or a pointer")});
      continue;
    }
    Overloads &Own = ByName[Name];
    Own.Summary += (Own.Summary.empty() ? "" : "\n    ") + Signature.Name +
                   "(" + join(Parameters, ", ") + ")";
    const Function *Adaptor =
        M.getFunction((F.getName() + AdaptorSuffix).str());
    Own.BySignature[Types] =
        formatv("({0}, {1})", json::Value((Adaptor ? *Adaptor : F).getName()),
                Returned);
    Own.IsPure &= F.doesNotAccessMemory();
  }

  std::string Text = formatv(Opening, json::Value(Library));
  for (const auto &[Name, Own] : ByName) {
    std::string Table;
    for (const auto &[Types, Entry] : Own.BySignature)
      Table +=
          "\n        (" + StringRef(Types).rtrim().str() + "): " + Entry + ",";
    Text += formatv(Declaration, Name, Own.Summary, Table,
                    Own.IsPure ? "True" : "False");
  }
  return Text;
}

} // namespace cuda2ir
