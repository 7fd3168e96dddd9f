// A program job holds our PTX and what must be known to replay each kernel's
// launches. It has no input and no reference: the user's program brings both.
// On disk it is one file in a bundle's folder, which names no other file and no
// command. docs/formats.md describes it.

#pragma once

#include "Bundle/Bundle.h"
#include "Target/NvccSymbols.h"

namespace cuda2ir {

/// Eight bytes of a parameter that hold an address.
struct ProgramPointer {
  std::string Name; ///< `out`, or `image.pixels`.
  uint64_t Offset = 0;
  ElementLayout Pointee; ///< No members if its type is not known.
};

struct ProgramParameter {
  uint64_t Size = 0;
  std::vector<ProgramPointer> Pointers;
};

/// A `__device__` or `__constant__` variable.
struct ProgramVariable {
  std::string Symbol;
  ElementLayout Element; ///< No members if its type is not known.
};

struct ProgramKernel {
  std::string Name, Symbol;
  std::string SkipReason; ///< If set, it is never replayed.
  /// Whether it may find addresses in memory, where we do not see them.
  bool FollowsPointers = false;
  bool UsesAtomics = false;
  std::vector<ProgramParameter> Parameters;
  std::vector<std::string> Variables; ///< Those that our code for it names.
};

struct ProgramModule {
  std::string Source, Ptx;
  std::vector<ProgramVariable> Variables;
  std::vector<ProgramKernel> Kernels;
};

struct ProgramJob {
  std::string Producer;
  Tolerances Tolerance;
  std::vector<ProgramModule> Modules;
};

/// Drops the other kernels. Selector is as for keepKernel.
Status keepProgramKernel(ProgramJob &Job, const std::string &Selector);

bool holdsProgramJob(const std::filesystem::path &Folder);
Result<ProgramJob> parseProgramJob(std::string_view Text);
Result<ProgramJob> readProgramJob(const std::filesystem::path &Folder);

/// Folder may be missing, empty or an earlier program job.
Status writeProgramJob(const ProgramJob &Job,
                       const std::filesystem::path &Folder);

} // namespace cuda2ir
