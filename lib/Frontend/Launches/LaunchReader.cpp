#include "Frontend/Launches/LaunchReader.h"

#include "Frontend/Launches/HostInterpreter.h"
#include "Frontend/Positions.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {
namespace {

constexpr uint64_t AnyAmount = ~uint64_t(0);

/// Looks through casts and `&` for what a pointer argument names.
const Expr *pointee(const Expr *E) {
  E = E->IgnoreParenCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  return Unary && (Unary->getOpcode() == UO_AddrOf ||
                   Unary->getType()->isFunctionType())
             ? pointee(Unary->getSubExpr())
             : E;
}

const FunctionDecl *kernelNamedBy(const Stmt *Node) {
  const auto *Reference = dyn_cast_or_null<DeclRefExpr>(Node);
  const auto *F =
      Reference ? dyn_cast<FunctionDecl>(Reference->getDecl()) : nullptr;
  return F && F->hasAttr<CUDAGlobalAttr>() ? F->getCanonicalDecl() : nullptr;
}

/// The expression that gives the kernel, in a launch of any form.
const Expr *launchedBy(const CallExpr &Call) {
  if (isa<CUDAKernelCallExpr>(Call))
    return pointee(Call.getCallee());
  if (!isLaunchFunction(Call) || Call.getNumArgs() < 2)
    return nullptr;
  return pointee(Call.getArg(calleeName(Call).contains("Ex")));
}

class LaunchReader {
public:
  LaunchReader(const ASTContext &AST, ArchDependence &Arch)
      : AST(AST), SM(AST.getSourceManager()), Arch(Arch) {}

  LaunchMap run(ArrayRef<DeclaratorDecl *> Definitions) {
    std::vector<const FunctionDecl *> Launchers;
    for (const DeclaratorDecl *D : Definitions) {
      if (SM.isInSystemHeader(D->getLocation()))
        continue;
      Current = dyn_cast<FunctionDecl>(D);
      if (!Current) {
        scan(cast<VarDecl>(D)->getInit());
      } else if (Current->doesThisDeclarationHaveABody()) {
        if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Current))
          for (const CXXCtorInitializer *Initializer : Constructor->inits())
            scan(Initializer->getInit());
        HasErrors = false;
        if (llvm::SaveAndRestore Inside(InBody, true);
            scan(Current->getBody()) && !HasErrors)
          Launchers.push_back(Current);
        if (Current->hasAttr<CUDAGlobalAttr>())
          Found[Current->getCanonicalDecl()];
      }
    }
    for (const FunctionDecl *F : Launchers)
      read(*F);

    for (auto &[Kernel, Uses] : Found)
      if (Kernel->getIdentifier() &&
          Arch.isNamedInSkippedText(Kernel->getName()))
        Uses.Host = {"code that only the host compiler sees names it",
                     AnyAmount};
    // An unread launch inside a function body is unreachable, and so harmless.
    for (const auto &[Call, Kernel] : Unread)
      if (!InBodies.contains(Call))
        escape(Kernel, Call, "a launch could not be read");
    return std::move(Found);
  }

private:
  void escape(const FunctionDecl *Kernel, const Stmt *At, StringRef Why) {
    SourcePosition Where = positionOf(SM, At->getBeginLoc());
    if (HostUse &Host = Found[Kernel].Host; Host.Escape.empty())
      Host = {(Why + " on line " + Twine(Where.Line)).str(), AnyAmount};
  }

  /// Notes each mention of a kernel, and returns whether there was one.
  bool scan(const Stmt *Node) {
    if (!Node || isa<UnaryExprOrTypeTraitExpr>(Node))
      return false;
    // ArchDependence knows which kernels such code names.
    if (const auto *E = dyn_cast<Expr>(Node); E && E->containsErrors()) {
      HasErrors = true;
      return false;
    }
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Node);
        Lambda && Lambda->isGenericLambda())
      return llvm::count_if(Lambda->capture_inits(),
                            [&](auto *E) { return scan(E); });
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
      return scan(Default->getExpr());
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Node))
      return scan(Default->getExpr());
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      scanCall(*Call);
    if (const FunctionDecl *Kernel = kernelNamedBy(Node)) {
      if (!NonEscaping.contains(Node))
        escape(Kernel, Node, "its address is taken");
      return true;
    }
    return llvm::count_if(Node->children(),
                          [&](auto *Child) { return scan(Child); });
  }

  void scanCall(const CallExpr &Call) {
    if (const Expr *Launched = launchedBy(Call); kernelNamedBy(Launched)) {
      NonEscaping.insert(Launched);
      Unread[&Call] = kernelNamedBy(Launched);
      if (InBody)
        InBodies.insert(&Call);
      return;
    }
    StringRef Name = calleeName(Call);
    if (Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy"))
      for (const Expr *Argument : Call.arguments())
        NonEscaping.insert(pointee(Argument));
    if (const FunctionDecl *Callee = Call.getDirectCallee();
        Callee && Callee->isTemplateInstantiation())
      Instantiations.emplace(Callee->getCanonicalDecl(),
                             std::pair(&Call, Current));
  }

  /// Whether the host may instantiate this template with other arguments.
  bool differsOnHost(const FunctionDecl *F, unsigned Depth = 0) {
    if (!F || Depth > 8)
      return F;
    for (auto &[Callee, Use] :
         llvm::make_range(Instantiations.equal_range(F->getCanonicalDecl())))
      if (Arch.affects(Use.first->getCallee()) ||
          (Use.second != F && differsOnHost(Use.second, Depth + 1)))
        return true;
    return false;
  }

  std::string textOf(const Expr *E) const {
    if (!E || isa<CXXDefaultArgExpr>(E))
      return "";
    std::string Text = Lexer::getSourceText(
                           CharSourceRange::getTokenRange(E->getSourceRange()),
                           SM, AST.getLangOpts())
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

  LaunchShape shapeOf(const HostValue &V, const Expr *E,
                      StringRef Member = "") const {
    LaunchShape Shape{
        {V.field(0).count(), V.field(1).count(), V.field(2).count()},
        textOf(E) + Member.str()};
    if (const auto *Name =
            dyn_cast<DeclRefExpr>(E->IgnoreUnlessSpelledInSource()))
      Shape.Origin = positionOf(SM, Name->getDecl()->getLocation());
    return Shape;
  }

  /// `void *args[] = {&a, &b}`
  static SmallVector<const Expr *> argumentsIn(const Expr *Array) {
    const auto *Name = dyn_cast<DeclRefExpr>(pointee(Array));
    const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    const auto *List =
        Var ? dyn_cast_or_null<InitListExpr>(Var->getInit()) : nullptr;
    SmallVector<const Expr *> Arguments;
    for (const Expr *Address : List ? List->inits() : ArrayRef<Expr *>())
      Arguments.push_back(pointee(Address));
    return Arguments;
  }

  static std::string formatNumber(const APValue &Number) {
    SmallString<32> Text;
    if (Number.isInt())
      Number.getInt().toString(Text);
    else if (Number.isFloat() && Number.getFloat().isFinite())
      Number.getFloat().toString(Text);
    return Text.str().str();
  }

  void readLaunch(const CallExpr &Call, const FunctionDecl &Kernel,
                  HostInterpreter &Host, bool Trusted) {
    auto Value = [&](const Expr *E) {
      return Trusted ? Host.evaluate(E) : HostValue();
    };
    LaunchSite Site{"", positionOf(SM, Call.getBeginLoc())};
    SmallVector<const Expr *> Given(Call.arguments()), Arguments;
    HostValue Grid;
    bool Converts = true;
    if (calleeName(Call).contains("Ex") && !isa<CUDAKernelCallExpr>(Call)) {
      const Expr *Config = pointee(Given[0]);
      HostValue Fields = Value(Config);
      Site.Grid = shapeOf(Grid = Fields.field(0), Config, ".gridDim");
      Site.Block = shapeOf(Fields.field(1), Config, ".blockDim");
      Site.SharedBytes = Fields.field(2).count();
      Site.SharedText = textOf(Config) + ".dynamicSmemBytes";
      Site.MaySetCluster = true;
      Converts = !calleeName(Call).contains("ExC");
      Arguments = Converts
                      ? SmallVector<const Expr *>(llvm::drop_begin(Given, 2))
                      : argumentsIn(Given[2]);
    } else {
      SmallVector<const Expr *> Geometry;
      if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(&Call)) {
        // On the device side, the kernel and its parameters come first.
        for (const Expr *E : Chevrons->getConfig()->arguments())
          if (!E->getType()->isPointerType())
            Geometry.push_back(E);
        Arguments = Given;
      } else {
        Geometry = {Given[1], Given[2], Given[4]};
        Arguments = argumentsIn(Given[3]);
        Converts = false;
      }
      Site.Grid = shapeOf(Grid = Value(Geometry[0]), Geometry[0]);
      Site.Block = shapeOf(Value(Geometry[1]), Geometry[1]);
      Site.SharedBytes = Value(Geometry[2]).count();
      Site.SharedText = textOf(Geometry[2]);
    }

    if (Arguments.size() == Kernel.getNumParams())
      for (auto [E, Parameter] : llvm::zip(Arguments, Kernel.parameters())) {
        QualType T = Parameter->getType();
        bool Fits = Converts || AST.hasSameUnqualifiedType(T, E->getType());
        Site.Arguments.push_back(
            {Fits ? formatNumber(convert(Value(E), T, AST).Number) : "",
             textOf(E)});
      }
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (auto Cut = Grid.field(Axis).Truncated;
          Cut &&
          (!Cut->OfSum || llvm::any_of(Site.Arguments, [&](auto &Argument) {
            return Argument.Value == std::to_string(Cut->Dividend);
          })))
        Site.Truncations.push_back({Axis, Cut->Dividend, Cut->Divisor});
    Site.Guarded = isGuarded(Site, Host.Tested);
    Found[&Kernel].Launches.push_back(std::move(Site));
    InCurrentFunction.emplace_back(&Kernel, Found[&Kernel].Launches.size() - 1);
  }

  static bool isGuarded(const LaunchSite &Site,
                        const std::set<uint64_t> &Tested) {
    SmallVector<std::optional<uint64_t>> Numbers = {Site.SharedBytes};
    for (const LaunchShape *Shape : {&Site.Grid, &Site.Block}) {
      llvm::append_range(Numbers, Shape->Known);
      if (std::optional<Sides> All = Shape->sides())
        Numbers.push_back(productOf(*All));
    }
    // A small number may equal a tested value by chance, so it does not count.
    return llvm::any_of(Numbers,
                        [&](auto N) { return N > 64u && Tested.count(*N); });
  }

  void readOptIn(const CallExpr &Call, HostInterpreter &Host, bool Trusted) {
    const FunctionDecl *Kernel = kernelNamedBy(pointee(Call.getArg(0)));
    constexpr uint64_t MaxDynamicSharedMemorySize = 8;
    if (!Kernel || Host.evaluate(Call.getArg(1))
                           .count()
                           .value_or(MaxDynamicSharedMemorySize) !=
                       MaxDynamicSharedMemorySize)
      return;
    std::optional<uint64_t> Amount = Host.evaluate(Call.getArg(2)).count();
    uint64_t &Most = Found[Kernel].Host.SharedOptIn;
    Most = std::max(Most, Trusted && Amount ? *Amount : AnyAmount);
  }

  void read(const FunctionDecl &F) {
    bool SameOnHost = !differsOnHost(&F);
    auto OnCall = [&](const CallExpr &Call, HostInterpreter &Host) {
      if (calleeName(Call) == "cudaFuncSetAttribute" && Call.getNumArgs() == 3)
        readOptIn(Call, Host, SameOnHost);
      if (const FunctionDecl *Kernel = Unread.lookup(&Call)) {
        Unread.erase(&Call);
        readLaunch(Call, *Kernel, Host,
                   SameOnHost && !Arch.affects(launchedBy(Call)));
      }
    };
    HostInterpreter Host(F, Arch, OnCall);
    Host.run();
    // A function that computes the remainder presumably handles those elements.
    for (auto [Kernel, Index] : std::exchange(InCurrentFunction, {}))
      llvm::erase_if(Found[Kernel].Launches[Index].Truncations,
                     [&](const Truncation &Cut) {
                       return Host.Remainders.count(Cut.Dividend);
                     });
  }

  const ASTContext &AST;
  const SourceManager &SM;
  ArchDependence &Arch;

  LaunchMap Found;
  const FunctionDecl *Current = nullptr;
  bool InBody = false, HasErrors = false;
  llvm::DenseSet<const Stmt *> NonEscaping, InBodies;
  llvm::MapVector<const CallExpr *, const FunctionDecl *> Unread;
  /// For each instantiation, its calls and the functions that they are in.
  std::multimap<const FunctionDecl *,
                std::pair<const CallExpr *, const FunctionDecl *>>
      Instantiations;
  std::vector<std::pair<const FunctionDecl *, size_t>> InCurrentFunction;
};

} // namespace

LaunchMap readLaunches(ArrayRef<DeclaratorDecl *> Definitions,
                       ArchDependence &Arch) {
  if (Definitions.empty())
    return {};
  return LaunchReader(Definitions[0]->getASTContext(), Arch).run(Definitions);
}

} // namespace cuda2ir
