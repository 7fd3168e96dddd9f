#include "Report/Rules.h"

#include <algorithm>

namespace cuda2ir {

static constexpr RuleInfo Table[] = {
#define RULE(Id, Name, Level, Summary) {Name, Severity::Level, Summary},
#include "Report/Rules.def"
};

std::span<const RuleInfo> allRules() { return Table; }

const RuleInfo *findRule(std::string_view Name) {
  for (const RuleInfo &Info : Table)
    if (Name == Info.Name)
      return &Info;
  return nullptr;
}

Diagnostic makeFinding(Rule Which, const SourcePosition &At,
                       std::string Message) {
  const RuleInfo &Info = Table[int(Which)];
  return {Info.Level, At, std::move(Message), Info.Name, readSourceLine(At)};
}

bool isSuppressed(const Diagnostic &Finding) {
  constexpr std::string_view Marker = "cuda2ir: ignore";
  std::string_view Line = Finding.SourceLine;
  size_t At = Line.find(Marker);
  if (At == Line.npos || std::min(Line.find("//"), Line.find("/*")) > At)
    return false;
  std::string_view Rest = Line.substr(At + Marker.size());
  Rest = Rest.substr(0, Rest.find("*/"));
  return Rest.find(Finding.Rule) != Rest.npos ||
         Rest.find_first_not_of(" \t") == Rest.npos;
}

} // namespace cuda2ir
