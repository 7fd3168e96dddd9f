// From what the user typed and a kernel's signature to one run of a bundle.
// The options stay text until here because only the signature can tell what
// `--arg n=300` means, and whether it fits.

#pragma once

#include "Bundle/Bundle.h"
#include "Kernel/Variables.h"
#include "Support/Result.h"

#include <string>
#include <vector>

namespace cuda2ir {

/// The options of `validate`, unparsed. An empty string was not given.
struct RunRequest {
  std::string Grid;
  std::string Block;
  std::string SharedBytes;
  std::string Seed;
  std::string RelativeTolerance;
  std::string AbsoluteTolerance;
  std::vector<std::string> Arguments;    ///< Each is `NAME=VALUE`.
  std::vector<std::string> Expectations; ///< Each is `NAME=@FILE`.

  bool operator==(const RunRequest &) const = default;
};

/// The request as command-line options. `--kernel` is not among them.
OptionList optionsOf(const RunRequest &Request);

/// The value that `--arg NAME=VALUE` gives.
std::optional<std::string_view> findArgument(const RunRequest &Request,
                                             std::string_view Name);

/// One scalar or pointer of the parameters, which needs one value.
struct ArgumentSlot {
  std::string Name;      ///< `n`, `s.pos.x` or `s.weights[2]`.
  std::string ArrayName; ///< `s.weights`, which sets all elements; or empty.
  size_t Parameter = 0;
  uint64_t Offset = 0;
  const ValueType *Type = nullptr;
  ElementLayout Pointee;
};

/// If this fails, the kernel is skipped, with the message as the reason. A
/// handle has a slot only if Given makes it a texture.
Result<std::vector<ArgumentSlot>> slotsOf(const KernelSignature &Kernel,
                                          const RunRequest &Given = {});

/// Every failure is a usage error. A kernel whose arguments no option can
/// express, such as a surface object, gives a run with a SkipReason. Variables
/// that get no value keep their zeros, and are compared like buffers.
Result<KernelRun>
makeKernelRun(const KernelSignature &Kernel, const RunRequest &Request,
              const std::vector<ModuleVariable> &Variables = {});

} // namespace cuda2ir
