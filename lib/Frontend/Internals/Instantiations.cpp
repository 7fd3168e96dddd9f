#include "Frontend/Internals/Internals.h"

#include "Frontend/HostOnly.h"

#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// A program may add to these namespaces only what concerns its own types. The
/// global one is not among them: programs do overload on `float2`.
constexpr StringRef Libraries[] = {
    "std", "__gnu_cxx", "cuda",  "thrust",
    "cub", "nvcuda",    "nvtx3", "cooperative_groups"};

/// A plain parse instantiates function templates at the end of the file, where
/// they see every overload and specialisation. Doing so at the end of a layer
/// instead saves much time, but is safe only where no later declaration can
/// matter: for a standard library's template whose arguments are built in or of
/// those libraries too. This postpones all others to the end of the file.
class InstantiationPostponer : public SemaConsumer {
  void InitializeSema(Sema &Given) override { S = &Given; }

  bool HandleTopLevelDecl(DeclGroupRef) override {
    auto &Pending = S->PendingInstantiations;
    if (S->inTemplateInstantiation())
      return true;
    size_t Kept = std::min(Checked, Pending.size());
    for (const auto &Next : llvm::drop_begin(Pending, Kept))
      if (S->getSourceManager().isInSystemHeader(Next.second) &&
          namesOnlyLibraryCode(*Next.first, Libraries))
        Pending[Kept++] = Next;
      else
        Held.push_back(Next);
    Pending.resize(Kept);
    Checked = Pending.size();
    return true;
  }
  void HandleInterestingDecl(DeclGroupRef) override {}

  void HandleTranslationUnit(ASTContext &) override {
    S->PendingInstantiations.insert(S->PendingInstantiations.begin(),
                                    Held.begin(), Held.end());
  }

  Sema *S = nullptr;
  size_t Checked = 0; ///< How many of the pending ones are known to be safe.
  std::vector<Sema::PendingImplicitInstantiation> Held;
};

} // namespace

void cancelInstantiationIf(Sema &S, const FunctionDecl &F,
                           llvm::function_ref<bool()> Condition) {
  auto &Pending = S.PendingInstantiations;
  if (Pending.empty() || Pending.back().first != &F || !Condition())
    return;
  // Otherwise Sema would warn that an inline function is never defined.
  cast<FunctionDecl>(Pending.back().first)->setHasSkippedBody();
  Pending.pop_back();
}

std::unique_ptr<ASTConsumer> createInstantiationPostponer() {
  return std::make_unique<InstantiationPostponer>();
}

} // namespace cuda2ir
