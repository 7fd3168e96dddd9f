// Inline PTX as nvcc reads it.
//
//   asm("mov.u32 %0, %laneid;" ...)   ->   asm("mov.u32 %0, %%laneid;" ...)
//   asm("add%1.f32 ..." : "C"(".rz")) ->   asm("add.rz.f32 ..." ...)
//
// To nvcc only a digit after `%` makes an operand. To Clang `%r1` is operand 1
// with a modifier, so the strings are rewritten on their way to the parser.

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/TokenStream.h"

#include "clang/AST/Expr.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {

/// Clang takes any operand for this constraint, and PTX has no use for it.
static constexpr StringRef ConstantStringConstraint = "X";

static void rewrite(Preprocessor &PP, Token &Tok, StringRef Spelling,
                    StringRef Why) {
  reportLeniency(PP.getDiagnostics(), Tok.getLocation(), Why);
  respell(PP, Tok, Spelling);
}

/// A `%` may end one literal and its register begin the next.
static std::string escapeRegisters(StringRef Literal, bool &AfterPercent) {
  size_t Open = Literal.find('"') + 1;
  std::string Escaped = Literal.take_front(Open).str();
  for (size_t I = Open; I + 1 < Literal.size(); ++I) {
    bool IsNegatedOperand = Literal[I] == 'n' && isDigit(Literal[I + 1]);
    if (AfterPercent && !isDigit(Literal[I]) && !IsNegatedOperand &&
        !StringRef("%=[").contains(Literal[I]))
      Escaped += '%';
    Escaped += Literal[I];
    AfterPercent = Literal[I] == '%' && !AfterPercent;
  }
  return Escaped + '"';
}

void InlinePtxRewriter::onToken(Preprocessor &PP, Token &Tok) {
  if (Tok.is(tok::kw_asm)) {
    State = Keyword;
    Depth = 0;
    AfterPercent = false;
  } else if (State == Outside) {
    return;
  } else if (Tok.is(tok::l_paren)) {
    if (Depth++ == 0)
      State = Template;
  } else if (Tok.is(tok::semi) || (Tok.is(tok::r_paren) && --Depth == 0)) {
    State = Outside;
  } else if (Tok.isOneOf(tok::colon, tok::coloncolon) && Depth == 1) {
    State = Operands;
  } else if (Tok.is(tok::string_literal) && Depth == 1) {
    std::string Spelling = PP.getSpelling(Tok);
    if (State == Operands && Spelling == "\"C\"")
      rewrite(PP, Tok, "\"" + ConstantStringConstraint.str() + "\"",
              "the \"C\" constraint of inline PTX");
    else if (std::string Escaped = escapeRegisters(Spelling, AfterPercent);
             State == Template && Escaped != Spelling)
      rewrite(PP, Tok, Escaped, "a single '%' before a register in inline PTX");
  }
}

/// CodeGen lexes the literal again, so it needs a token that spells it.
static void setTemplate(Sema &S, GCCAsmStmt &Asm, StringRef Text) {
  ASTContext &AST = S.Context;
  Token Spelled;
  Spelled.startToken();
  S.PP.CreateString("\"" + Lexer::Stringify(Text) + "\"", Spelled,
                    Asm.getAsmLoc(), Asm.getAsmLoc());
  Asm.setAsmStringExpr(StringLiteral::Create(
      AST, Text, StringLiteralKind::Ordinary, false,
      AST.getStringLiteralArrayType(AST.CharTy, Text.size()),
      Spelled.getLocation()));
}

void spliceConstantOperands(Sema &S, GCCAsmStmt &Asm) {
  std::map<unsigned, std::string> Constants;
  for (unsigned I = 0; I < Asm.getNumInputs(); ++I) {
    if (Asm.getInputConstraint(I) != ConstantStringConstraint)
      continue;
    Expr *Operand = Asm.getInputExpr(I);
    if (auto Text = Operand->tryEvaluateString(S.Context))
      Constants[Asm.getNumOutputs() + I] = *Text;
    else
      reportCustom(
          S.Diags, Operand->getExprLoc(),
          "the operand of a \"C\" constraint must be a constant string");
    Asm.setInputExpr(I, IntegerLiteral::Create(S.Context, llvm::APInt(32, 0),
                                               S.Context.IntTy,
                                               Operand->getExprLoc()));
  }
  if (Constants.empty() &&
      !(Asm.isSimple() && StringRef(Asm.getAsmString()).contains("%%")))
    return;

  std::string Original = Asm.getAsmString(), Spliced;
  for (StringRef Rest = Original; !Rest.empty();) {
    StringRef After = Rest.drop_front();
    unsigned Number;
    if (Rest.consume_front("%%")) {
      // Clang unescapes only an `asm` that has operands.
      Spliced += Asm.isSimple() ? "%" : "%%";
    } else if (Rest[0] == '%' && !After.consumeInteger(10, Number) &&
               Constants.count(Number)) {
      Spliced += llvm::join(llvm::split(Constants[Number], '%'), "%%");
      Rest = After;
    } else {
      Spliced += Rest[0];
      Rest = Rest.drop_front();
    }
  }
  setTemplate(S, Asm, Spliced);
}

} // namespace cuda2ir
