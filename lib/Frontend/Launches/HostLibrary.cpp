// The libraries' functions whose meaning the interpreter knows by name:
// arithmetic, allocation, and the shapes of PyTorch's tensors.

#include "Frontend/Launches/HostInterpreter.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cuda2ir {

static bool isAmong(StringRef Name, std::initializer_list<StringRef> Names) {
  return llvm::is_contained(Names, Name);
}

/// A tensor is known by its name, which all tensors of the same shape share.
std::optional<HostValue>
HostInterpreter::callTensor(const CallExpr &Call, const HostValue &Tensor,
                            ArrayRef<HostValue> Arguments) {
  StringRef Name = calleeName(Call);
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
  StringRef Owner = Tensor.Name;
  bool IsSide = Operator && Operator->getOperator() == OO_Subscript &&
                Owner.consume_back(".sizes()");
  const auto *Method = dyn_cast<CXXMemberCallExpr>(&Call);
  if (Owner.empty() ||
      !(IsSide || (Method && isTensor(Method->getObjectType()))))
    return std::nullopt;
  if (isAmong(Name, {"contiguous", "clone", "to", "cuda", "detach"}))
    return Tensor;
  if (Name == "sizes")
    return input(Tensor.NameKind, Tensor.Name + ".sizes()", Call.getType());
  TensorShape &Shape = Tensors[Owner];
  if (Name == "numel") {
    if (Shape.Elements)
      return HostValue{Shape.Elements};
    HostValue Product =
        Shape.Sides.empty()
            ? input(Tensor.NameKind, Tensor.Name + ".numel()", Call.getType())
            : number(1, Call.getType());
    for (const auto &[Axis, Side] : Shape.Sides)
      Product = calculate(BO_Mul, Product, {Side}, Call.getType(), AST);
    Shape.Elements = Product.Number;
    return Product;
  }
  std::optional<Numeric> Axis =
      constantOf(Arguments.size() == 1 ? Arguments[0].Number : nullptr);
  if (!Axis || !(IsSide || Name == "size"))
    return std::nullopt;
  FormulaRef &Side = Shape.Sides[int64_t(*Axis)];
  // Once the number of elements has a value, the sides are no longer free.
  if (!Side)
    Side = input(std::max(Tensor.NameKind,
                          Shape.Elements ? Formula::State : Formula::Free),
                 (Owner + ".size(" + Twine(int64_t(*Axis)) + ")").str(),
                 Call.getType())
               .Number;
  return HostValue{Side};
}

std::optional<HostValue>
HostInterpreter::callLibrary(const CallExpr &Call, const HostValue &Object,
                             ArrayRef<HostValue> Arguments) {
  if (isa<CXXMethodDecl>(Call.getDirectCallee()))
    return callTensor(Call, Object, Arguments);
  StringRef Name = calleeName(Call);
  QualType T = Call.getType();
  if (Arguments.empty())
    return std::nullopt;
  if (Name == "__builtin_expect" || (Name.ends_with("_like") && isTensor(T)))
    return Arguments[0];
  if (isAmong(Name, {"atoi", "atol", "atoll", "stoi", "stol", "stoul", "strtol",
                     "strtoul", "strtoull"}))
    return freshInput(Formula::Free, Name, T);
  if (const HostValue &Address = Arguments[0];
      isAmong(Name, {"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync",
                     "cudaMallocHost", "cudaHostAlloc"}) &&
      Address.Pointee && Address.Frame == Top->Number && Arguments.size() > 1) {
    assign(Address.Pointee,
           {.Allocation = ++Allocations, .Bytes = Arguments[1].Number});
    return HostValue();
  }
  auto Kind = llvm::StringSwitch<Formula::KindType>(Name)
                  .Cases({"min", "fmin", "fminf"}, Formula::Min)
                  .Cases({"max", "fmax", "fmaxf"}, Formula::Max)
                  .Cases({"ceil", "ceilf"}, Formula::Ceil)
                  .Cases({"floor", "floorf"}, Formula::Floor)
                  .Cases({"sqrt", "sqrtf"}, Formula::Sqrt)
                  .Cases({"log2", "log2f"}, Formula::Log2)
                  .Default(Formula::Undefined);
  std::optional<NumberType> Type = numberTypeOf(T, AST);
  if (Kind == Formula::Undefined || !Type)
    return std::nullopt;
  std::vector<FormulaRef> Operands;
  for (const HostValue &Argument : Arguments)
    Operands.push_back(convert(Argument, T, AST).Number);
  HostValue V{makeFormula(Kind, *Type, std::move(Operands))};
  if (Kind == Formula::Ceil || Kind == Formula::Floor)
    V.Truncated = Arguments[0].Truncated;
  return V;
}

/// An input, which is the same for the same arguments. If the function is in
/// another file or a library, its result is a part of the host's state.
HostValue HostInterpreter::resultOfUnknown(const CallExpr &Call,
                                           const HostValue &Object,
                                           ArrayRef<HostValue> Arguments) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (calleeName(Call).empty())
    return {};
  std::string Name = calleeName(Call).str() + "()";
  bool IsState = isFromLibrary(*Callee) || !Callee->isDefined();
  llvm::hash_code Key = llvm::hash_combine(Callee, Object.Name);
  for (const HostValue &Argument : Arguments) {
    if (!Argument.Number && Argument.Name.empty())
      return freshInput(IsState ? Formula::State : Formula::Opaque, Name,
                        Call.getType());
    Key = llvm::hash_combine(Key, Argument.Name,
                             Argument.Number ? Argument.Number->Hash : 0);
  }
  auto [Known, IsNew] = Results.try_emplace(Key);
  if (IsNew)
    Known->second = freshInput(
        IsState ? Formula::State : Formula::Opaque,
        Object.Name.empty() ? Name : Object.Name + "." + Name, Call.getType());
  return Known->second;
}

} // namespace cuda2ir
