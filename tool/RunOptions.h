// The options of the subcommands that run kernels.

#ifndef CUDA2IR_TOOL_RUNOPTIONS_H
#define CUDA2IR_TOOL_RUNOPTIONS_H

#include "Command.h"

#include "Driver/Validate.h"
#include "Gpu/Runner.h"

namespace cuda2ir {

struct RunOptions {
  BundleRequest Request;
  std::string BundleFolder;
  RunSettings Settings;
};

void addRunOptions(CLI::App &App, RunOptions &Options);

/// What `validate` takes besides.
struct ValidateOptions {
  std::string LaunchFile, LaunchOutput;
  std::string Reference; ///< If empty, it follows the device.
};

void addValidateOptions(CLI::App &App, RunOptions &Run,
                        ValidateOptions &Options);

} // namespace cuda2ir

#endif
