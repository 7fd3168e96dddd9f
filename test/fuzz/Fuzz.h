// One libFuzzer program for all the parsers that we wrote. `--parser=NAME`
// chooses one, and Inputs/NAME holds its seeds. Beyond not crashing, each
// states what must hold of whatever its parser accepts.

#ifndef CUDA2IR_TEST_FUZZ_FUZZ_H
#define CUDA2IR_TEST_FUZZ_FUZZ_H

#include <string_view>

namespace cuda2ir {

/// Define one at namespace scope to add a parser.
struct FuzzTarget {
  FuzzTarget(const char *Name, void (*Run)(std::string_view Input));
};

void require(bool Holds, const char *Claim);

/// For a parser that opens what its input names: it stays in the working
/// folder.
inline bool mayNameAnyFile(std::string_view Input) {
  return Input.find('/') != Input.npos || Input.find("\\u") != Input.npos;
}

} // namespace cuda2ir

#endif
