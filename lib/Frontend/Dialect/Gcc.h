// Code sees the host compiler's macros, so it may take us for GCC. These rules
// close the gaps that this opens between the code and Clang.

#ifndef CUDA2IR_FRONTEND_DIALECT_GCC_H
#define CUDA2IR_FRONTEND_DIALECT_GCC_H

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace cuda2ir {

/// Gives a literal such as `1.5f128` the suffix that Clang has for its format.
void respellFloatSuffix(clang::Preprocessor &PP, clang::Token &Tok);

/// Clang's own headers need `__has_feature` and `__has_extension`, which GCC
/// lacks before version 14. This defines them within those headers alone.
void lendFeatureTests(clang::Preprocessor &PP);

/// The `std::string` of GCC 12.1 and 12.2 starts to use its local buffer
/// through a reference. GCC allows that in a constant expression, and Clang
/// wants the union's member named, so this adds a statement that names it.
class StringBufferActivator {
public:
  void onToken(clang::Preprocessor &PP, const clang::Token &Tok);

private:
  bool IsBeforeBody = false;
};

} // namespace cuda2ir

#endif
