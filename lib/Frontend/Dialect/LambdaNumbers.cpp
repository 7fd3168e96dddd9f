#include "Frontend/Dialect/LambdaNumbers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/MangleNumberingContext.h"

using namespace clang;

namespace cuda2ir {

static const DeclContext *firstBlockOf(const TagDecl &Tag) {
  return Tag.getDeclContext()->getRedeclContext()->getPrimaryContext();
}

bool isNumberedInNamespace(const TagDecl &Tag) {
  const auto *Closure = dyn_cast<CXXRecordDecl>(&Tag);
  return Closure && Closure->isLambda() &&
         Closure->hasKnownLambdaInternalLinkage() &&
         !Closure->getLambdaContextDecl() && firstBlockOf(Tag)->isFileContext();
}

unsigned takeLambdaNumber(const CXXRecordDecl &Closure) {
  return Closure.getASTContext()
      .getManglingNumberContext(firstBlockOf(Closure))
      .getManglingNumber(Closure.getLambdaCallOperator());
}

void renumberLambda(const TagDecl &Tag) {
  // In the first block, Clang has used that counter itself.
  if (!isNumberedInNamespace(Tag) || Tag.getDeclContext() == firstBlockOf(Tag))
    return;
  auto &Closure = const_cast<CXXRecordDecl &>(cast<CXXRecordDecl>(Tag));
  CXXRecordDecl::LambdaNumbering Numbering = Closure.getLambdaNumbering();
  Numbering.ManglingNumber = takeLambdaNumber(Closure);
  Closure.setLambdaNumbering(Numbering);
}

} // namespace cuda2ir
