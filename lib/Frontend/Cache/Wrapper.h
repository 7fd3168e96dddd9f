// In many projects each source begins with a header of its own, which in turn
// begins with the large header that all of them need:
//
//   scale.cu:    #include "scale.cuh"
//   scale.cuh:   #pragma once
//                #include "common.cuh"
//
// We call scale.cuh a wrapper. Precompiling its leading includes before it
// gives a layer that all those sources share.

#pragma once

#include "Frontend/Cache/Chain.h"

namespace cuda2ir {

/// The path of what an `#include` in Folder names, as in `"a.h"`. Empty unless
/// it is in that folder or one of `-I`.
std::string findUserHeader(llvm::StringRef Header, const std::string &Folder,
                           const CompileOptions &Options);

struct Wrapper {
  std::string Path; ///< As we expect Clang to spell it.
  std::string Text;
  std::string Guard; ///< The macro of its include guard, if it has one.
  std::vector<PreambleStep> Includes;

  /// Guesses the user's header that Step includes, from a source in Folder.
  /// Gives nothing unless it begins with includes.
  static std::optional<Wrapper> find(const PreambleStep &Step,
                                     const std::string &Folder,
                                     const clang::LangOptions &Language,
                                     const CompileOptions &Options);

  /// Whether the layers from First on, which hold Includes, mean the same
  /// before the wrapper as inside it.
  bool mayFollow(const Chain &Headers, size_t First) const;
  /// Whether the guess was right, going by the layer that begins with Step.
  bool isFirstOf(const Layer &Made, const CompileOptions &Options) const;
};

} // namespace cuda2ir
