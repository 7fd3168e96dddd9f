// Compiler flags in nvcc's spellings and Clang's. They may stand anywhere on a
// command line, so they are taken off it before our own options are parsed.
// Every flag that nvcc documents is either honoured, known not to affect
// device code, or refused by name.

#pragma once

#include "Options/CompileOptions.h"

namespace cuda2ir {

/// Applies the compiler flags among Words to Options and returns the rest.
Result<std::vector<std::string>>
takeCompilerFlags(std::vector<std::string> Words, CompileOptions &Options);

/// Whose command line it is. On nvcc's, `-O` is for the host compiler alone and
/// only the last `-arch` counts. That of cuda2ir-nvcc, the drop-in, is read
/// like nvcc's, and may also have the flags that choose nvcc's steps.
enum class FlagOrigin { Cuda2ir, Nvcc, DropIn };

/// As takeCompilerFlags, for a whole command: `$NVCC_PREPEND_FLAGS` comes
/// before Words and `$NVCC_APPEND_FLAGS` after them.
Result<std::vector<std::string>>
takeCommandFlags(std::vector<std::string> Words, CompileOptions &Options,
                 FlagOrigin Origin);

/// The flags that make nvcc compile the same program for Arch.
std::vector<std::string> nvccFlags(const CompileOptions &Options,
                                   Architecture Arch);

/// nvcc starts its own programs through a shell. nvccFlags escapes macros for
/// that; this refuses the paths and host flags that cannot be escaped, among
/// the options and in Paths.
Status checkForNvccShell(const CompileOptions &Options,
                         std::vector<std::string> Paths);

} // namespace cuda2ir
