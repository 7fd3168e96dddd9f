// The man pages and shell completion. They are read from the definitions of the
// options, so they cannot drift from `--help`.

#pragma once

#include <span>
#include <string>

namespace CLI {
class App;
} // namespace CLI

namespace cuda2ir {

/// In roff. Tool has the options of translation, and each subcommand.
std::string manPage(const CLI::App &Tool);

struct OptionHelp {
  const char *Name, *Value, *Description; ///< Value is empty if it takes none.
};

/// The page of cuda2ir-nvcc, from the table that its `--help` prints.
std::string nvccManPage(const char *Summary,
                        std::span<const OptionHelp> Options);

/// What the last of Words may become, one a line. Nothing means a file's name.
std::string completions(const CLI::App &Tool,
                        std::span<const std::string> Words);

} // namespace cuda2ir
