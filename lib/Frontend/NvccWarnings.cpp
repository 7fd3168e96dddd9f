#include "Frontend/NvccWarnings.h"

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuda2ir {
namespace {

struct WarningInfo {
  StringRef Kind, Format;
};

/// In the order of NvccWarning.
constexpr WarningInfo Warnings[] = {
    {"cross-execution-space-call",
     "a __host__ __device__ function calls the host function %q0; on the "
     "device that call traps"},
    {"default-stream-launch", "this launch names no stream"},
    {"missing-launch-bounds", "this kernel has no __launch_bounds__"},
    {"ext-lambda-captures-this",
     "this extended lambda captures 'this' implicitly"},
};
static_assert(std::size(Warnings) ==
              size_t(NvccWarning::ExtendedLambdaCapturesThis) + 1);

class OptionalWarnings : public ConstDynamicRecursiveASTVisitor {
public:
  OptionalWarnings(ASTContext &AST, const CompileOptions &Options)
      : AST(AST), Options(Options) {}

  bool TraverseDecl(const Decl *D) override {
    return !D || AST.getSourceManager().isInSystemHeader(D->getLocation()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitFunctionDecl(const FunctionDecl *F) override {
    if (F->hasAttr<CUDAGlobalAttr>() && F->isFirstDecl() &&
        !F->getMostRecentDecl()->hasAttr<CUDALaunchBoundsAttr>())
      warn(NvccWarning::MissingLaunchBounds, F->getLocation());
    return true;
  }

  bool VisitCUDAKernelCallExpr(const CUDAKernelCallExpr *Launch) override {
    constexpr unsigned Stream = 3;
    const CallExpr *Config = Launch->getConfig();
    if (Config && (Config->getNumArgs() <= Stream ||
                   Config->getArg(Stream)->isDefaultArgument()))
      warn(NvccWarning::DefaultStreamLaunch, Launch->getBeginLoc());
    return true;
  }

  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    const auto *Enclosing = dyn_cast_or_null<FunctionDecl>(
        Lambda->getLambdaClass()->getParentFunctionOrMethod());
    if (!Enclosing || !declaredSpace(*Lambda->getCallOperator()).Device ||
        declaredSpace(*Enclosing).isDeviceOnly())
      return true;
    for (const LambdaCapture &Capture : Lambda->implicit_captures())
      if (Capture.capturesThis())
        warn(NvccWarning::ExtendedLambdaCapturesThis, Lambda->getBeginLoc());
    return true;
  }

private:
  void warn(NvccWarning Which, SourceLocation Loc) const {
    DiagnosticsEngine &Diags = AST.getDiagnostics();
    if (llvm::is_contained(Options.Enabled, Warnings[int(Which)].Kind))
      Diags.Report(Loc, diagnosticID(Diags, Which));
  }

  ASTContext &AST;
  const CompileOptions &Options;
};

} // namespace

unsigned diagnosticID(DiagnosticsEngine &Diags, NvccWarning Which) {
  return Diags.getDiagnosticIDs()->getCustomDiagID(DiagnosticIDs::Warning,
                                                   Warnings[int(Which)].Format);
}

StringRef nvccWarningKind(DiagnosticsEngine &Diags, unsigned ID) {
  for (auto [Index, Info] : llvm::enumerate(Warnings))
    if (ID == diagnosticID(Diags, NvccWarning(Index)))
      return Info.Kind;
  return "";
}

void reportOptionalWarnings(ASTContext &AST, const CompileOptions &Options) {
  if (!Options.Enabled.empty())
    OptionalWarnings(AST, Options).TraverseAST(AST);
}

} // namespace cuda2ir
