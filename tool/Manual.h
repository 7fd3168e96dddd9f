// The man page and shell completion. Both are read from the definitions that
// parse the command line, so neither can drift from them.

#pragma once

#include <span>
#include <string>

namespace CLI {
class App;
} // namespace CLI

namespace cuda2ir {

/// In roff. Tool has the options of translation, and each subcommand.
std::string manPage(const CLI::App &Tool);

/// What the last of Words may become, one a line. Nothing means a file's name.
std::string completions(const CLI::App &Tool,
                        std::span<const std::string> Words);

} // namespace cuda2ir
