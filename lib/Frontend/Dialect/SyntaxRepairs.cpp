// Repairs of what nvcc's parser takes and Clang's does not.

#include "Frontend/Dialect/Repairs.h"

#include "clang/Basic/DiagnosticParse.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

unsigned openingAngles(const Token &Tok) {
  return Tok.is(tok::less) + 2 * Tok.is(tok::lessless) +
         3 * Tok.is(tok::lesslessless);
}

unsigned closingAngles(const Token &Tok) {
  return Tok.is(tok::greater) + 2 * Tok.is(tok::greatergreater) +
         3 * Tok.is(tok::greatergreatergreater);
}

/// Drops the first such keyword of the declaration that the error is in.
bool dropKeyword(const RepairSite &Error, tok::TokenKind Keyword) {
  for (size_t I = Error.Tokens.statementAround(Error.At).First; I <= Error.At;
       ++I)
    if (Error.Tokens[I].is(Keyword))
      return Error.Tokens.remove({I, I});
  return false;
}

/// Moves a keyword and its parenthesised arguments to behind the token After.
bool moveAttribute(TokenStream &Tokens, size_t Keyword, size_t After) {
  std::optional<size_t> Close = Tokens.matchBracket(Keyword + 1);
  return Close && Tokens.remove({Keyword, *Close}) &&
         Tokens.insertAfter(After, Tokens.spell({Keyword, *Close}));
}

/// `f<T::Type>()` -> `f<typename T::Type>()`
bool addTypename(const RepairSite &Error) {
  return Error.Tokens.insertBefore(Error.At, "typename");
}

/// Whether the tokens at Name are `name<...>(` or `name<...>::`.
bool looksLikeTemplateId(const TokenStream &Tokens, size_t Name) {
  if (Tokens[Name].isNot(tok::identifier) || Tokens[Name + 1].isNot(tok::less))
    return false;
  int Depth = 0;
  for (size_t I = Name + 1;; ++I) {
    const Token &Tok = Tokens[I];
    if (Tok.isOneOf(tok::semi, tok::eof, tok::r_paren, tok::ampamp,
                    tok::pipepipe))
      return false;
    if (Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
      I = Tokens.matchBracket(I).value_or(Tokens.size());
    else if ((Depth += Tok.is(tok::less) - int(closingAngles(Tok))) <= 0)
      return Depth == 0 && Tokens[I + 1].isOneOf(tok::l_paren, tok::coloncolon);
  }
}

bool isMemberName(const TokenStream &Tokens, size_t I) {
  return Tokens[I - 1].isOneOf(tok::period, tok::arrow, tok::coloncolon);
}

/// `tile.get<2>(x)` -> `tile.template get<2>(x)`
bool addTemplateKeyword(const RepairSite &Error) {
  return isMemberName(Error.Tokens, Error.At) &&
         Error.Tokens.insertBefore(Error.At, "template");
}

/// The same where Clang read the angles as comparisons, so that its error may
/// be anywhere in the statement. A wrong guess is safe: before a name that is
/// no template, the keyword is an error.
bool guessTemplateKeywords(const RepairSite &Error) {
  TokenStream &Tokens = Error.Tokens;
  bool Added = false;
  auto [First, Last] = Tokens.statementAround(Error.At);
  for (size_t I = First; I < Last; ++I)
    if (isMemberName(Tokens, I) && looksLikeTemplateId(Tokens, I))
      Added |= Tokens.insertBefore(I, "template");
  return Added;
}

/// `T Acc<T>::add<U>(U) {` -> `T Acc<T>::add(U) {`
bool dropOwnTemplateArguments(const RepairSite &Error) {
  std::optional<TokenRange> Arguments = Error.range(0);
  if (!Arguments)
    return false;
  // Anything but a list of names would be a real partial specialisation.
  for (size_t I = Arguments->First + 1; I < Arguments->Last; ++I)
    if (!Error.Tokens[I].isOneOf(tok::identifier, tok::comma, tok::ellipsis))
      return false;
  return Error.Tokens.remove(*Arguments);
}

/// nvcc ignores a `#pragma unroll` whose count is not a positive integer, or
/// that stands where no statement can.
bool dropBadUnroll(const RepairSite &Error) {
  // A pragma is one token, so an error in its count points to that token.
  for (size_t I : {Error.At, Error.At - 1})
    if (Error.Tokens[I].is(tok::annot_pragma_loop_hint))
      return Error.Tokens.remove({I, I});
  return false;
}

/// `asm("..." :: "r"(a) "l"(b))` -> `asm("..." :: "r"(a), "l"(b))`
bool separateAsmOperands(const RepairSite &Error) {
  if (Error.token().isNot(tok::string_literal) ||
      Error.token(-1).isNot(tok::r_paren) || Error.token(1).isNot(tok::l_paren))
    return false;
  for (size_t I = Error.Tokens.statementAround(Error.At).First; I < Error.At;
       ++I)
    if (Error.Tokens[I].is(tok::kw_asm))
      return Error.Tokens.insertBefore(Error.At, ",");
  return false;
}

/// `k << <1, n>> >()` -> `k<<<1, n>>>()`, as some formatters split them.
bool joinChevrons(const RepairSite &Error) {
  TokenStream &Tokens = Error.Tokens;
  // Three angles in a row, in one token or in several.
  auto Triple = [&](size_t I, auto Angles) -> std::optional<TokenRange> {
    unsigned Count = 0;
    size_t End = I;
    for (; Angles(Tokens[End]); ++End)
      Count += Angles(Tokens[End]);
    return Count == 3 ? std::optional(TokenRange{I, End - 1}) : std::nullopt;
  };
  auto Join = [&](TokenRange Parts, StringRef Whole) {
    return Parts.First < Parts.Last && Tokens.replace(Parts, Whole);
  };
  std::optional<TokenRange> Open;
  for (size_t I = Tokens.statementAround(Error.At).First;
       !Tokens[I].isOneOf(tok::semi, tok::eof); ++I) {
    if (!Open) {
      if (Tokens[I - 1].isNot(tok::kw_operator))
        Open = Triple(I, openingAngles);
    } else if (auto Close = Triple(I, closingAngles);
               Close && Tokens[Close->Last + 1].is(tok::l_paren)) {
      bool Joined = Join(*Open, "<<<");
      return Join(*Close, ">>>") || Joined;
    }
  }
  return false;
}

/// `k<<<{1, 2}, n>>>()` -> `k<<<dim3{1, 2}, n>>>()`
bool nameLaunchShape(const RepairSite &Error) {
  if (Error.token().isNot(tok::l_brace))
    return false;
  TokenStream &Tokens = Error.Tokens;
  unsigned Position = 0;
  size_t I = Error.At - 1;
  for (; !Tokens[I].isOneOf(tok::lesslessless, tok::semi, tok::eof); --I)
    if (Tokens[I].isOneOf(tok::r_paren, tok::r_brace))
      I = Tokens.matchBracket(I).value_or(0);
    else
      Position += Tokens[I].is(tok::comma);
  static constexpr StringRef Types[] = {"::dim3", "::dim3", "::size_t",
                                        "::cudaStream_t"};
  return Tokens[I].is(tok::lesslessless) && Position < std::size(Types) &&
         Tokens.insertBefore(Error.At, Types[Position]);
}

/// `int v[n] = {0};` -> `int v[n];`. GCC takes it, and the values matter only
/// to the host. If they hold names, they go to an array of their own.
bool dropVariableArrayInitializer(const RepairSite &Error) {
  if (!Error.isInHostFunction())
    return false;
  TokenStream &Tokens = Error.Tokens;
  size_t Open = Tokens.statementAround(Error.At).Last;
  std::optional<size_t> Close = Tokens.matchBracket(Open);
  if (Tokens[Open].isNot(tok::l_brace) || !Close)
    return false;
  size_t Start = Open - Tokens[Open - 1].is(tok::equal);
  for (size_t I = Open; I < *Close; ++I)
    if (Tokens[I].is(tok::identifier))
      return Tokens.insertBefore(Start,
                                 ", __cuda2ir_values" + Twine(Start) + "[]");
  return Tokens.remove({Start, *Close});
}

/// `int f(); static int f() {` -> `int f(); int f() {`
bool dropLateStatic(const RepairSite &Error) {
  return dropKeyword(Error, tok::kw_static);
}

/// `int f(auto x)` -> `template <class T> int f(T x)`, before C++20.
bool nameAutoParameters(const RepairSite &Error) {
  TokenStream &Tokens = Error.Tokens;
  if (Error.token().isNot(tok::kw_auto) ||
      Error.S.CurContext->isFunctionOrMethod())
    return false;
  size_t Start = Tokens.statementAround(Error.At).First;
  while (Tokens[Start + 1].is(tok::colon))
    Start += 2;
  // The parentheses of attributes close before the parameters begin.
  size_t Open = Start;
  for (; Open < Error.At; ++Open)
    if (Tokens[Open].is(tok::l_paren) &&
        Tokens.matchBracket(Open).value_or(0) > Error.At)
      break;
  if (Open >= Error.At || Tokens[Start].is(tok::kw_template))
    return false;
  SmallVector<std::string> Parameters;
  for (size_t I = Open, Close = *Tokens.matchBracket(Open); I < Close; ++I)
    if (Tokens[I].is(tok::kw_auto)) {
      std::string Name = "__cuda2ir_auto" + std::to_string(Parameters.size());
      Tokens.replace({I, I}, Name);
      Parameters.push_back("class " + Name);
    }
  return Tokens.insertBefore(Start,
                             "template <" + llvm::join(Parameters, ",") + ">");
}

/// `typedef struct { int f(); } A;` -> `typedef struct A { int f(); } A;`
bool nameUnnamedStruct(const RepairSite &Error) {
  TokenStream &Tokens = Error.Tokens;
  size_t Open = Tokens.statementAround(Error.At).Last;
  std::optional<size_t> Close = Tokens.matchBracket(Open);
  return Tokens[Open].is(tok::l_brace) && Close &&
         Tokens[*Close + 1].is(tok::identifier) &&
         Tokens[*Close + 2].is(tok::semi) &&
         Tokens.insertBefore(Open, Tokens.name(*Close + 1));
}

/// `float v[4] alignas(16)` -> `float v alignas(16) [4]`. Between the type and
/// the name, nvcc ignores it.
bool moveAlignas(const RepairSite &Error) {
  TokenStream &Tokens = Error.Tokens;
  std::optional<size_t> Close = Tokens.matchBracket(Error.At + 1);
  if (Error.token().isNot(tok::kw_alignas) || !Close)
    return false;
  size_t Name = Error.At - 1;
  if (Tokens[Name].isNot(tok::r_square))
    return Error.token(-1).isNot(tok::star) &&
           Tokens[*Close + 1].is(tok::identifier) &&
           Tokens.remove({Error.At, *Close});
  while (Tokens[Name].is(tok::r_square))
    Name = Tokens.matchBracket(Name).value_or(0) - 1;
  return Tokens[Name].is(tok::identifier) &&
         moveAttribute(Tokens, Error.At, Name);
}

/// `[](int) mutable __attribute__((x)) {` -> `[](int) __attribute__((x))
/// mutable {`
bool moveLambdaAttribute(const RepairSite &Error) {
  if (Error.token().isNot(tok::kw___attribute))
    return false;
  size_t Close = Error.At - 1;
  while (Error.Tokens[Close].isOneOf(tok::kw_mutable, tok::kw_constexpr,
                                     tok::kw_noexcept))
    --Close;
  return Error.Tokens[Close].is(tok::r_paren) &&
         moveAttribute(Error.Tokens, Error.At, Close);
}

/// `__forceinline__ [[nodiscard]] int f()` -> `__forceinline__ int f()`
bool dropMisplacedHint(const RepairSite &Error) {
  static constexpr StringRef Hints[] = {"nodiscard", "maybe_unused",
                                        "deprecated"};
  return Error.token().is(tok::l_square) &&
         llvm::is_contained(Hints, Error.Tokens.name(Error.At + 2)) &&
         Error.token(3).is(tok::r_square) &&
         Error.Tokens.remove({Error.At, Error.At + 4});
}

} // namespace

bool AliasWatcher::isIgnoredAlignment(const Token &Tok) {
  if (State != InType) {
    State = Tok.is(tok::kw_using)                            ? AfterUsing
            : State == AfterUsing && Tok.is(tok::identifier) ? AfterName
            : State == AfterName && Tok.is(tok::equal)       ? InType
                                                             : Outside;
    return false;
  }
  if (Tok.isOneOf(tok::semi, tok::l_brace, tok::kw_struct, tok::kw_union)) {
    *this = {};
    return false;
  }
  Parentheses += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
  if (Parentheses == 0) {
    Angles += Tok.is(tok::less) - int(closingAngles(Tok));
    InAttribute = Tok.is(tok::kw___attribute);
  }
  return InAttribute && Angles <= 0 && Parentheses == 2 &&
         Tok.is(tok::identifier) &&
         Tok.getIdentifierInfo()->getName().trim('_') == "aligned";
}

/// `using V = int __align__(16);` -> `using V __align__(16) = int;`
bool moveAliasAlignment(TokenStream &Tokens, size_t Aligned) {
  size_t Keyword = Aligned, Using = Aligned;
  while (!Tokens[Keyword].isOneOf(tok::kw___attribute, tok::eof))
    --Keyword;
  while (!Tokens[Using].isOneOf(tok::kw_using, tok::eof))
    --Using;
  return moveAttribute(Tokens, Keyword, Using + 1);
}

bool repairSyntax(const RepairSite &Error) {
  static const Repair Table[] = {
      {dropBadUnroll,
       {diag::err_requires_positive_value,
        diag::err_pragma_loop_invalid_argument_type,
        diag::err_expected_statement, diag::err_expected_expression,
        diag::err_expected_unqualified_id, diag::err_pragma_misplaced_in_decl}},
      {joinChevrons, {}},
      {nameLaunchShape, {diag::err_expected_expression}},
      {addTypename,
       {diag::err_typename_missing, diag::err_typename_missing_template,
        diag::err_template_arg_must_be_type_suggest}},
      {addTemplateKeyword, {diag::err_missing_dependent_template_keyword}},
      {guessTemplateKeywords,
       {diag::err_template_kw_missing, diag::err_bound_member_function,
        diag::err_expected_expression, diag::err_ovl_unresolvable,
        diag::err_ref_non_value, diag::err_unexpected_typedef,
        diag::err_expected_lparen_after_type,
        diag::err_typecheck_invalid_operands}},
      {dropOwnTemplateArguments, {diag::err_function_template_partial_spec}},
      {dropVariableArrayInitializer, {diag::err_variable_object_no_init}},
      {separateAsmOperands, {diag::err_expected}},
      {dropLateStatic, {diag::err_static_non_static}},
      {nameAutoParameters, {diag::err_auto_not_allowed}},
      {nameUnnamedStruct,
       {diag::err_non_c_like_anon_struct_in_typedef,
        diag::err_typedef_changes_linkage}},
      {moveAlignas, {diag::err_attribute_not_type_attr}},
      {moveLambdaAttribute, {diag::err_expected_lambda_body}},
      {dropMisplacedHint, {diag::err_attributes_not_allowed}},
  };
  return tryRepairs(Table, Error);
}

} // namespace cuda2ir
