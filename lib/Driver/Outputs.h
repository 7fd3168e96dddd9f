// Where the result of each translation goes, and in what form.

#pragma once

#include "Driver/Translate.h"

namespace cuda2ir {

struct Output {
  OutputKind Kind;
  std::string Path; ///< Empty for standard output.
  std::string DependencyFile;
};

/// The jobs of a translation. With `-o` only the last `-arch` counts, and
/// cubins are made for the real architectures.
Result<std::vector<Job>> selectTranslations(const JobSource &From,
                                            CompileOptions Options);

/// One for each job. Refuses a clash of names, or one with an input.
Result<std::vector<Output>> planOutputs(const std::vector<Job> &Jobs);

/// Translates and writes. A failure leaves whatever was there before. The
/// process is expected to end next, so the module is not freed.
Status translateTo(const Job &Given, const Output &To, Diagnostics &Messages);

} // namespace cuda2ir
