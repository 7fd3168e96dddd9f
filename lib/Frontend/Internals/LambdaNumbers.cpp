// The symbol of a lambda outside any function or class has a number, which
// tells it from others with the same parameters in its namespace. Clang counts
// anew in each block of a namespace and after each precompiled header, and two
// lambdas with one symbol get one body.

#include "Frontend/Internals/Internals.h"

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
