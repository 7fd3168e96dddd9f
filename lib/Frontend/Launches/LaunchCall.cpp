#include "Frontend/Launches/LaunchCall.h"

#include "Frontend/Positions.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Of the host's tests before a launch, only the latest are kept.
constexpr size_t MaxConditions = 64;

class CallReader {
public:
  CallReader(const CallExpr &Call, const FunctionDecl &Kernel,
             ArrayRef<HostValue> Values, HostInterpreter &Host)
      : Call(Call), Kernel(Kernel), AST(Kernel.getASTContext()), Values(Values),
        Host(Host) {}

  ReadLaunch read(const HostValue::Target &Launched) {
    Site.Position = positionOf(
        AST.getSourceManager(),
        (Launched.PassedAt ? Launched.PassedAt : &Call)->getBeginLoc());
    bool IsChevrons = isa<CUDAKernelCallExpr>(Call);
    if (IsChevrons) {
      SmallVector<const Expr *> Written;
      for (const Expr *E :
           cast<CUDAKernelCallExpr>(Call).getConfig()->arguments())
        if (!E->getType()->isPointerType())
          Written.push_back(E);
      unsigned First = Call.getNumArgs();
      readGeometry({value(First), value(First + 1), value(First + 2)}, Written);
      readArguments(0);
    } else if (kernelIndexOf(Call)) {
      readConfig();
      calleeName(Call).contains("ExC") ? readArgumentArray(2)
                                       : readArguments(2);
    } else {
      readGeometry({value(1), value(2), value(4)},
                   {Call.getArg(1), Call.getArg(2), Call.getArg(4)});
      readArgumentArray(3);
      Recipe.IsCooperative = calleeName(Call).contains("Cooperative");
    }
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (auto Cut = Grid[Axis].Truncated;
          Cut &&
          (!Cut->OfSum || llvm::any_of(Site.Arguments, [&](auto &Argument) {
            return Argument.Value == std::to_string(Cut->Dividend);
          })))
        Site.Truncations.push_back({Axis, Cut->Dividend, Cut->Divisor});
    Site.Guarded = isGuarded();
    readConditions(Launched.When);
    return {std::move(Site), std::move(Recipe)};
  }

private:
  HostValue value(unsigned Index) const {
    return Index < Values.size() ? Values[Index] : HostValue();
  }

  std::string textOf(const Expr *E) const {
    if (!E || isa<CXXDefaultArgExpr>(E))
      return "";
    std::string Text = Lexer::getSourceText(
                           CharSourceRange::getTokenRange(E->getSourceRange()),
                           AST.getSourceManager(), AST.getLangOpts())
                           .str();
    if (Text.empty()) {
      llvm::raw_string_ostream Out(Text);
      E->IgnoreUnlessSpelledInSource()->printPretty(Out, nullptr,
                                                    AST.getPrintingPolicy());
    }
    SmallVector<StringRef> Words;
    llvm::SplitString(Text, Words);
    return llvm::join(Words, " ");
  }

  struct Typed {
    HostValue Value;
    QualType Type;
  };
  Typed field(const Typed &Object, StringRef Name) {
    if (const auto *Record =
            Object.Type.isNull() ? nullptr : Object.Type->getAsRecordDecl())
      for (const FieldDecl *Field : Record->fields())
        if (Field->getName() == Name)
          return {Host.member(Object.Value, *Field), Field->getType()};
    return {};
  }
  std::array<HostValue, 3> sidesOf(const Typed &Shape) {
    return {field(Shape, "x").Value, field(Shape, "y").Value,
            field(Shape, "z").Value};
  }

  LaunchShape readShape(ArrayRef<HostValue> Given, const Expr *E,
                        std::array<FormulaRef, 3> &Formulas) const {
    LaunchShape Shape{{}, textOf(E)};
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      Shape.Known[Axis] = Given[Axis].count();
      Formulas[Axis] = Given[Axis].Number;
    }
    if (const auto *Name =
            dyn_cast<DeclRefExpr>(E->IgnoreUnlessSpelledInSource()))
      Shape.Origin =
          positionOf(AST.getSourceManager(), Name->getDecl()->getLocation());
    return Shape;
  }

  /// The grid, the block and the shared bytes.
  void readGeometry(ArrayRef<HostValue> Given, ArrayRef<const Expr *> Written,
                    QualType Dim3 = {}) {
    Dim3 = Dim3.isNull() ? Written[0]->getType() : Dim3;
    Grid = sidesOf({Given[0], Dim3});
    Site.Grid = readShape(Grid, Written[0], Recipe.Grid);
    Site.Block = readShape(sidesOf({Given[1], Dim3}), Written[1], Recipe.Block);
    Site.SharedBytes = Given[2].count();
    Site.SharedText = textOf(Written[2]);
    Recipe.SharedBytes = Given[2].Number;
  }

  void readConfig() {
    const Expr *Written = pointee(Call.getArg(0));
    Typed Config = {Host.dereference(value(0)),
                    Call.getArg(0)->getType()->getPointeeType()};
    Typed Blocks = field(Config, "gridDim");
    readGeometry({Blocks.Value, field(Config, "blockDim").Value,
                  field(Config, "dynamicSmemBytes").Value},
                 {Written, Written, Written}, Blocks.Type);
    Site.Grid.Text += ".gridDim";
    Site.Block.Text += ".blockDim";
    Site.SharedText += ".dynamicSmemBytes";

    Typed List = field(Config, "attrs");
    HostValue All = Host.dereference(List.Value);
    bool IsArray =
        List.Value.Pointee && List.Value.Pointee->getType()->isArrayType();
    std::optional<uint64_t> Count = field(Config, "numAttrs").Value.count();
    Site.MaySetCluster = !Count || *Count > (IsArray ? All.Fields.size() : 1);
    for (uint64_t I = 0; !Site.MaySetCluster && I < *Count; ++I)
      readAttribute(
          {IsArray ? All.field(I) : All, List.Type->getPointeeType()});
    Site.MaySetCluster |= bool(Recipe.Cluster[0]);
  }

  void readAttribute(const Typed &Attribute) {
    constexpr uint64_t Cooperative = 2, ClusterDimension = 4, EarlyStart = 6;
    std::optional<uint64_t> Id = field(Attribute, "id").Value.count();
    Typed Setting = field(Attribute, "val");
    if (Id == Cooperative)
      Recipe.IsCooperative =
          field(Setting, "cooperative").Value.truth() != false;
    if (Id == EarlyStart)
      Recipe.MayStartEarly =
          field(Setting, "programmaticStreamSerializationAllowed")
              .Value.truth() != false;
    if (Id == ClusterDimension)
      llvm::transform(sidesOf(field(Setting, "clusterDim")),
                      Recipe.Cluster.begin(), std::mem_fn(&HostValue::Number));
    Site.MaySetCluster |= !Id || (Id == ClusterDimension && !Recipe.Cluster[0]);
  }

  void addLeaves(const HostValue &V, QualType T, uint64_t Offset) {
    uint64_t Parameter = Site.Arguments.size();
    if (V.Number || (V.Allocation && V.Bytes))
      return Recipe.Arguments.push_back(
          {Parameter, Offset, V.Number ? V.Number : V.Bytes, V.Allocation});
    if (const auto *Array = AST.getAsConstantArrayType(T))
      for (auto [Index, Element] : llvm::enumerate(V.Fields))
        addLeaves(Element, Array->getElementType(),
                  Offset +
                      Index * AST.getTypeSize(Array->getElementType()) / 8);
    const RecordDecl *Record = T->getAsRecordDecl();
    if (V.isUnknown() || !Record || Record->isUnion() ||
        Record->isInvalidDecl())
      return;
    for (const FieldDecl *Field : Record->fields())
      if (!Field->isBitField())
        addLeaves(Host.member(V, *Field), Field->getType(),
                  Offset + AST.getFieldOffset(Field) / 8);
  }

  void addArgument(const HostValue &Given, const Expr *Written) {
    QualType T = Kernel.getParamDecl(Site.Arguments.size())->getType();
    HostValue V = convert(Given, T, AST);
    addLeaves(V, T, 0);
    std::optional<Numeric> Known = constantOf(V.Number);
    Site.Arguments.push_back(
        {Known ? formatNumeric(*Known, V.Number->Type) : "", textOf(Written)});
  }

  void readArguments(unsigned First) {
    if (Call.getNumArgs() != First + Kernel.getNumParams())
      return;
    for (auto [Index, Parameter] : llvm::enumerate(Kernel.parameters())) {
      const Expr *E = Call.getArg(First + Index);
      // A launch function converts an object later, by code that we do not see.
      bool Fits =
          !Parameter->getType()->isRecordType() ||
          AST.hasSameUnqualifiedType(Parameter->getType(), E->getType());
      addArgument(Fits ? value(First + Index) : HostValue(), E);
    }
  }

  /// `void *args[] = {&a, &b}`
  void readArgumentArray(unsigned Index) {
    HostValue Array = Host.dereference(value(Index));
    if (Array.Fields.size() != Kernel.getNumParams())
      return;
    for (auto [Address, Parameter] :
         llvm::zip(Array.Fields, Kernel.parameters())) {
      QualType T = Parameter->getType();
      const Expr *E = Address.Pointee;
      bool Fits = E && (AST.hasSameUnqualifiedType(T, E->getType()) ||
                        (T->isPointerType() && E->getType()->isPointerType()));
      addArgument(Fits ? Host.dereference(Address) : HostValue(), E);
    }
  }

  bool isGuarded() const {
    SmallVector<std::optional<uint64_t>> Numbers = {Site.SharedBytes};
    for (const LaunchShape *Shape : {&Site.Grid, &Site.Block}) {
      llvm::append_range(Numbers, Shape->Known);
      if (std::optional<Sides> All = Shape->sides())
        Numbers.push_back(productOf(*All));
    }
    // A small number may equal a tested value by chance, so it does not count.
    return llvm::any_of(
        Numbers, [&](auto N) { return N > 64u && Host.Tested.count(*N); });
  }

  /// Keeps the conditions that bear on an input of the launch.
  void readConditions(const FormulaRef &When) {
    llvm::StringSet<> Inputs;
    forEachPart(Recipe.values(), [&](const FormulaRef &F) {
      if (F->isInput())
        Inputs.insert(F->Name);
    });
    std::vector<FormulaRef> All = Host.path().take_back(MaxConditions);
    All.push_back(When);
    llvm::DenseSet<const Formula *> Bearing;
    forEachPart(All, [&](const FormulaRef &F) {
      if (Inputs.contains(F->Name) ||
          llvm::any_of(F->Operands, [&](auto &Part) {
            return Bearing.contains(Part.get());
          }))
        Bearing.insert(F.get());
    });
    llvm::copy_if(
        All, std::back_inserter(Recipe.Conditions),
        [&](const FormulaRef &F) { return Bearing.contains(F.get()); });
  }

  const CallExpr &Call;
  const FunctionDecl &Kernel;
  const ASTContext &AST;
  ArrayRef<HostValue> Values;
  HostInterpreter &Host;
  LaunchSite Site;
  LaunchRecipe Recipe;
  std::array<HostValue, 3> Grid;
};

} // namespace

const Expr *pointee(const Expr *E) {
  E = E->IgnoreParenCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  return Unary && (Unary->getOpcode() == UO_AddrOf ||
                   Unary->getType()->isFunctionType())
             ? pointee(Unary->getSubExpr())
             : E;
}

unsigned kernelIndexOf(const CallExpr &Call) {
  return calleeName(Call).contains("Ex");
}

ReadLaunch readLaunchCall(const CallExpr &Call, const HostValue::Target &Kernel,
                          ArrayRef<HostValue> Values, HostInterpreter &Host) {
  return CallReader(Call, *Kernel.Function, Values, Host).read(Kernel);
}

} // namespace cuda2ir
