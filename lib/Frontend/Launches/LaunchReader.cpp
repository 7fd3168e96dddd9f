// First scans all code for the mentions of kernels and for who calls whom. Then
// runs the interpreter on each function that leads to a launch, callers first.

#include "Frontend/Launches/LaunchReader.h"

#include "Frontend/Launches/LaunchCall.h"
#include "Frontend/Positions.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Calls are followed for so many steps in all, which keeps the time linear.
constexpr uint64_t BaseSteps = 200000, StepsPerNode = 16;

/// The attributes of cudaFuncSetAttribute that are opt-ins.
constexpr uint64_t SharedAttribute = 8, LargeClusterAttribute = 14;

const FunctionDecl *asKernel(const Decl *D) {
  const auto *F = dyn_cast_or_null<FunctionDecl>(D);
  return F && F->hasAttr<CUDAGlobalAttr>() ? F->getCanonicalDecl() : nullptr;
}

const FunctionDecl *kernelNamedBy(const Stmt *Node) {
  const auto *Reference = dyn_cast_or_null<DeclRefExpr>(Node);
  return asKernel(Reference ? Reference->getDecl() : nullptr);
}

/// The expression that gives the kernel, in a launch of any form.
const Expr *launchedBy(const CallExpr &Call) {
  if (isa<CUDAKernelCallExpr>(Call))
    return pointee(Call.getCallee());
  if (!isLaunchFunction(Call) || Call.getNumArgs() < 2)
    return nullptr;
  return pointee(Call.getArg(kernelIndexOf(Call)));
}

bool setsAttribute(const CallExpr &Call) {
  return calleeName(Call) == "cudaFuncSetAttribute" && Call.getNumArgs() == 3;
}

/// When something happened, in a run of the interpreter.
struct Moment {
  unsigned Run;
  size_t Conditions;
  /// The conditions of a path are kept in order, so these two identify it.
  FormulaRef Last;
};

struct SeenLaunch : ReadLaunch {
  const FunctionDecl *Kernel;
  /// The function that was run with unknown arguments to get here.
  const FunctionDecl *Entry;
  Moment When;
  /// For each attribute: the amount, if an opt-in certainly came last.
  std::map<uint64_t, uint64_t> InForce;
  /// For each attribute: the opt-ins that came later on the launch's path.
  std::map<uint64_t, std::set<const CallExpr *>> Later;
};

struct SeenOptIns {
  uint64_t Most = 0, Last = 0;
  std::optional<Moment> LastAt;
  std::set<const CallExpr *> Calls;
};

class LaunchReader : HostObserver {
public:
  LaunchReader(const ASTContext &AST, ArchDependence &Arch)
      : AST(AST), SM(AST.getSourceManager()), Arch(Arch) {}

  LaunchMap run(ArrayRef<DeclaratorDecl *> Definitions) {
    for (const DeclaratorDecl *D : Definitions)
      if (!SM.isInSystemHeader(D->getLocation()))
        scanDefinition(*D);
    for (size_t Next = 0; Next < Leading.size(); ++Next)
      Leading.insert_range(Callers[Leading[Next]]);
    llvm::erase_if(Functions, [&](const FunctionDecl *F) {
      return !leadsToLaunch(*F) || Analysis.of(*F).HasErrors;
    });
    for (const FunctionDecl *F : Functions)
      StepsLeft += StepsPerNode * Analysis.of(*F).Nodes;
    for (bool IsCalled : {false, true})
      for (const FunctionDecl *F : Functions)
        if (Callers[F->getCanonicalDecl()].empty() != IsCalled)
          read(*F);

    for (auto &[Kernel, Uses] : Found) {
      if (Kernel->getIdentifier() &&
          Arch.isNamedInSkippedText(Kernel->getName())) {
        Uses.Host.Escape = "code that only the host compiler sees names it";
        OutOfSight.insert(Kernel);
      }
      Uses.Host.SharedOptIn = mostOptedIn(Kernel, SharedAttribute);
    }
    keepLaunches();
    return std::move(Found);
  }

private:
  void escape(const FunctionDecl *Kernel, unsigned Line, StringRef Why) {
    if (std::string &Escape = Found[Kernel].Host.Escape; Escape.empty())
      Escape = (Why + " on line " + Twine(Line)).str();
  }

  void scanDefinition(const DeclaratorDecl &D) {
    Current = dyn_cast<FunctionDecl>(&D);
    if (!Current)
      return scan(cast<VarDecl>(D).getInit());
    if (!Current->doesThisDeclarationHaveABody())
      return;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Current))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        scan(Initializer->getInit());
    scan(Current->getBody());
    // A plain lambda is run where it is written.
    if (!isLambdaCallOperator(Current) || Current->isTemplateInstantiation())
      Functions.push_back(Current);
    if (const FunctionDecl *Kernel = asKernel(Current))
      Found[Kernel];
  }

  void noteCall(const FunctionDecl *Callee) {
    if (Current && Callee && !asKernel(Callee))
      Callers[Callee->getCanonicalDecl()].insert(Current->getCanonicalDecl());
  }

  void scan(const Stmt *Node) {
    // ArchDependence knows which kernels code with errors names.
    if (!Node || isa<UnaryExprOrTypeTraitExpr>(Node) ||
        (isa<Expr>(Node) && cast<Expr>(Node)->containsErrors()))
      return;
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
      for (const Expr *Init : Lambda->capture_inits())
        scan(Init);
      if (Lambda->isGenericLambda())
        return;
      noteCall(Lambda->getCallOperator());
      llvm::SaveAndRestore<const FunctionDecl *> Inside(
          Current, Current ? Lambda->getCallOperator() : nullptr);
      return scan(Lambda->getBody());
    }
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
      return scan(Default->getExpr());
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Node))
      return scan(Default->getExpr());
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      scanCall(*Call);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
      noteCall(Construct->getConstructor());
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Node))
      noteCall(dyn_cast<FunctionDecl>(Reference->getDecl()));
    if (const FunctionDecl *Kernel = kernelNamedBy(Node)) {
      if (!Current)
        OutOfSight.insert(Kernel);
      else
        Leading.insert(Current->getCanonicalDecl());
      if (!Current || !NonEscaping.contains(Node))
        escape(Kernel, positionOf(SM, Node->getBeginLoc()).Line,
               NonEscaping.contains(Node) ? "a launch could not be read"
                                          : "its address is taken");
    }
    for (const Stmt *Child : Node->children())
      scan(Child);
  }

  void scanCall(const CallExpr &Call) {
    const Expr *Launched = launchedBy(Call);
    if (Current && (Launched || setsAttribute(Call)))
      Leading.insert(Current->getCanonicalDecl());
    if (Launched)
      return void(NonEscaping.insert(Launched));
    if (setsAttribute(Call) && !kernelNamedBy(pointee(Call.getArg(0))))
      UnreadOptIns.insert(&Call);
    StringRef Name = calleeName(Call);
    if (Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy"))
      for (const Expr *Argument : Call.arguments())
        NonEscaping.insert(pointee(Argument));
    const FunctionDecl *Callee = Call.getDirectCallee();
    noteCall(Callee);
    if (Callee && Callee->isTemplateInstantiation() &&
        Arch.affects(Call.getCallee()))
      Doubtful.insert(Callee->getCanonicalDecl());
  }

  /// Whether the host may instantiate this template with other arguments.
  bool differsOnHost(const FunctionDecl *F) {
    F = F->getCanonicalDecl();
    if (Doubtful.empty() || !F->isTemplateInstantiation() ||
        !CheckedForDoubt.insert(F).second)
      return Doubtful.contains(F);
    if (llvm::any_of(Callers[F], [&](auto *By) { return differsOnHost(By); }))
      Doubtful.insert(F);
    return Doubtful.contains(F);
  }

  bool leadsToLaunch(const FunctionDecl &F) override {
    return Leading.contains(F.getCanonicalDecl());
  }

  bool follows(const FunctionDecl &F) override {
    bool HasTime = Running->Steps < StepsLeft;
    if (HasTime)
      Followed.insert(F.getCanonicalDecl());
    return HasTime;
  }

  Moment now() {
    ArrayRef<FormulaRef> Path = Running->path();
    return {Runs, Path.size(), Path.empty() ? nullptr : Path.back()};
  }

  /// Whether every way to the present point has passed that moment.
  bool hasPassed(const Moment &Then) const {
    ArrayRef<FormulaRef> Path = Running->path();
    return Then.Run == Runs && Then.Conditions <= Path.size() &&
           (!Then.Last || Path[Then.Conditions - 1] == Then.Last);
  }

  void onCall(const CallExpr &Call, const HostValue &Callee,
              ArrayRef<HostValue> Arguments, HostInterpreter &Host) override {
    const FunctionDecl *Called = Call.getDirectCallee();
    if (Called && leadsToLaunch(*Called))
      NotFollowed.insert(Called->getCanonicalDecl());
    if (!launchedBy(Call) && !setsAttribute(Call)) {
      // A function of the user's that we cannot see may set any attribute.
      for (const HostValue &Argument : Arguments)
        for (const HostValue::Target &Each : Argument.Targets)
          if (!Called || !isFromLibrary(*Called) ||
              !calleeName(Call).starts_with("cuda"))
            OutOfSight.insert(Each.Function->getCanonicalDecl());
      return;
    }
    bool IsSame = !differsOnHost(Host.callStack().front());
    const HostValue &Kernels =
        isa<CUDAKernelCallExpr>(Call) ? Callee : Arguments[kernelIndexOf(Call)];
    for (const HostValue::Target &Each : Kernels.Targets) {
      const FunctionDecl *Kernel = asKernel(Each.Function);
      ArrayRef<HostValue> Values =
          IsSame && !Each.IsDoubtful ? Arguments : ArrayRef<HostValue>();
      if (Kernel && setsAttribute(Call))
        noteOptIn(Call, Kernel, Values, constantOf(Each.When).has_value());
      else if (Kernel)
        noteLaunch(readLaunchCall(Call, Each, Values, Host), Kernel);
    }
  }

  void noteLaunch(ReadLaunch Read, const FunctionDecl *Kernel) {
    SeenLaunch Launch{std::move(Read), Kernel,
                      Running->callStack().back()->getCanonicalDecl(), now()};
    for (const auto &[Attribute, Set] : OptIns[Kernel])
      if (Set.LastAt && Set.LastAt->Run == Runs)
        Launch.InForce[Attribute] =
            hasPassed(*Set.LastAt) ? Set.Last : AnyAmount;
    ByKernel[Kernel].push_back(Launches.size());
    Launches.push_back(std::move(Launch));
  }

  void noteOptIn(const CallExpr &Call, const FunctionDecl *Kernel,
                 ArrayRef<HostValue> Values, bool IsCertain) {
    UnreadOptIns.erase(&Call);
    std::optional<uint64_t> Which =
        Values.empty() ? std::nullopt : Values[1].count();
    for (uint64_t Attribute : {SharedAttribute, LargeClusterAttribute}) {
      if (Which.value_or(Attribute) != Attribute)
        continue;
      SeenOptIns &Set = OptIns[Kernel][Attribute];
      uint64_t Amount =
          Which ? Values[2].count().value_or(AnyAmount) : AnyAmount;
      Set.Most = std::max(Set.Most, Amount);
      Set.Last = IsCertain ? Amount : AnyAmount;
      Set.LastAt = now();
      Set.Calls.insert(&Call);
      for (size_t Index : ArrayRef(ByKernel[Kernel]).take_back(64))
        if (hasPassed(Launches[Index].When))
          Launches[Index].Later[Attribute].insert(&Call);
    }
  }

  void read(const FunctionDecl &F) {
    HostInterpreter Host(AST, Arch, Analysis, *this);
    Running = &Host;
    ++Runs;
    size_t First = Launches.size();
    Host.run(F);
    Running = nullptr;
    StepsLeft -= std::min(StepsLeft, Host.Steps);
    // A function that computes the remainder presumably handles those elements.
    for (SeenLaunch &Launch : llvm::drop_begin(Launches, First))
      llvm::erase_if(Launch.Site.Truncations, [&](const Truncation &Cut) {
        return Host.Remainders.count(Cut.Dividend);
      });
  }

  uint64_t mostOptedIn(const FunctionDecl *Kernel, uint64_t Attribute) {
    bool MayBeUnread =
        !UnreadOptIns.empty() && !Found[Kernel].Host.Escape.empty();
    return MayBeUnread || OutOfSight.contains(Kernel)
               ? AnyAmount
               : OptIns[Kernel][Attribute].Most;
  }

  OptIn optInAt(SeenLaunch &Launch, uint64_t Attribute) {
    const SeenOptIns &Set = OptIns[Launch.Kernel][Attribute];
    uint64_t Most = mostOptedIn(Launch.Kernel, Attribute);
    if (Most != Set.Most)
      return {Most};
    if (auto Known = Launch.InForce.find(Attribute);
        Known != Launch.InForce.end())
      return {std::min(Known->second, Most)};
    if (Set.Calls.empty() || Launch.Later[Attribute] != Set.Calls)
      return {Most};
    unsigned Line = UINT_MAX;
    for (const CallExpr *Call : Set.Calls)
      Line = std::min(Line, positionOf(SM, Call->getBeginLoc()).Line);
    return {0, Line};
  }

  /// Where the file's own callers say what a function gets, its launches for
  /// unknown arguments are left out.
  void keepLaunches() {
    std::set<size_t> Kept;
    for (bool IsCovered : {false, true})
      for (SeenLaunch &Launch : Launches) {
        if (IsCovered != (Followed.contains(Launch.Entry) &&
                          !NotFollowed.contains(Launch.Entry)))
          continue;
        LaunchSite &Site = Launch.Site;
        std::vector<LaunchSite> &Sites = Found[Launch.Kernel].Launches;
        if (IsCovered &&
            (!Sites.empty() || !Launch.Entry->isExternallyVisible())) {
          if (Sites.empty() || !Site.Block.sides() ||
              Site.Block.sides() != Sites[0].Block.sides())
            escape(Launch.Kernel, Site.Position.Line,
                   "other callers may choose its block");
          continue;
        }
        LaunchRecipe &Recipe = Launch.Recipe;
        Recipe.Shared = optInAt(Launch, SharedAttribute);
        Recipe.LargeCluster = optInAt(Launch, LargeClusterAttribute);
        llvm::hash_code Key = llvm::hash_combine(
            Launch.Kernel, Site.Position.File, Site.Position.Line,
            Site.Position.Column, Recipe.Shared.Amount);
        for (const FormulaRef &F : Recipe.values())
          Key = llvm::hash_combine(Key, F ? F->Hash : 0);
        Site.Recipe = std::make_shared<LaunchRecipe>(std::move(Recipe));
        if (Kept.insert(Key).second)
          Sites.push_back(std::move(Site));
      }
  }

  const ASTContext &AST;
  const SourceManager &SM;
  ArchDependence &Arch;
  MutationAnalysis Analysis;
  LaunchMap Found;

  // From the scan. Functions in sets and maps are canonical declarations.
  const FunctionDecl *Current = nullptr;
  std::vector<const FunctionDecl *> Functions;
  std::map<const FunctionDecl *, llvm::SetVector<const FunctionDecl *>> Callers;
  llvm::SetVector<const FunctionDecl *> Leading;
  llvm::DenseSet<const FunctionDecl *> Doubtful, CheckedForDoubt;
  /// Kernels whose attributes may be set by code that we do not see.
  llvm::DenseSet<const FunctionDecl *> OutOfSight;
  llvm::DenseSet<const Stmt *> NonEscaping, UnreadOptIns;

  // From the runs.
  HostInterpreter *Running = nullptr;
  unsigned Runs = 0;
  uint64_t StepsLeft = BaseSteps;
  llvm::DenseSet<const FunctionDecl *> Followed, NotFollowed;
  std::vector<SeenLaunch> Launches;
  /// For each kernel, the indices of its launches.
  std::map<const FunctionDecl *, std::vector<size_t>> ByKernel;
  std::map<const FunctionDecl *, std::map<uint64_t, SeenOptIns>> OptIns;
};

} // namespace

LaunchMap readLaunches(ArrayRef<DeclaratorDecl *> Definitions,
                       ArchDependence &Arch) {
  if (Definitions.empty())
    return {};
  return LaunchReader(Definitions[0]->getASTContext(), Arch).run(Definitions);
}

} // namespace cuda2ir
