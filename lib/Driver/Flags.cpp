#include "Driver/Flags.h"

#include "Options/FlagTable.h"
#include "Options/Flags.h"
#include "Options/ProfileFlag.h"
#include "Target/Toolkit.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda2ir {

Result<std::vector<std::string>> takeFlags(std::vector<std::string> Words,
                                           CompileOptions &Options,
                                           FlagContext Context) {
  Words = joinProfileFlag(std::move(Words));
  if (Context == FlagContext::WordsAlone)
    return takeCompilerFlags(std::move(Words), Options);
  return takeCommandFlags(std::move(Words), Options, FlagOrigin::Cuda2ir);
}

std::vector<FlagDescription> describeFlags() {
  std::vector<FlagDescription> All;
  for (const Flag &Entry : flagTable()) {
    All.push_back({{},
                   Entry.Shape != FlagShape::Switch,
                   Entry.Shape == FlagShape::List,
                   hasEffect(Entry)});
    for (StringRef Spelling : split(Entry.Spellings, ' '))
      All.back().Names.push_back(Spelling.rtrim('*').str());
  }
  return All;
}

std::string architectureChoices() {
  Result<Toolkit> Kit = findToolkit("");
  return "all all-major native " + (Kit ? knownArchitectures(Kit->Cuda) : "");
}

} // namespace cuda2ir
