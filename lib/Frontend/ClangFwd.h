// Forward declarations of the Clang classes that our headers name.

#pragma once

#include "clang/AST/ASTFwd.h"

namespace clang {
class ASTConsumer;
class ASTContext;
class ASTWriter;
class CodeGenOptions;
class CompilerInstance;
class CompilerInvocation;
class DeclContext;
class DiagnosticsEngine;
class ExternalSemaSource;
class MacroInfo;
class Preprocessor;
class QualType;
class Sema;
class Token;
} // namespace clang
