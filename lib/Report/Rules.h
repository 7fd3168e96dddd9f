// Every rule that a finding can have.

#pragma once

#include "Support/Diagnostic.h"

#include <span>
#include <string_view>

namespace cuda2ir {

enum class Rule {
#define RULE(Id, Name, Level, Summary) Id,
#include "Report/Rules.def"
};

struct RuleInfo {
  const char *Name;
  Severity Level;
  const char *Summary;
};

std::span<const RuleInfo> allRules();
const RuleInfo *findRule(std::string_view Name);
inline bool isOf(const Diagnostic &Finding, Rule Which) {
  return Finding.Rule == allRules()[int(Which)].Name;
}

/// A finding with the rule's severity and the source line at that position.
Diagnostic makeFinding(Rule Which, const SourcePosition &At,
                       std::string Message);

/// Whether a comment on the finding's line turns its rule off:
/// `cuda2ir: ignore` does so for all, `cuda2ir: ignore RULE, RULE` for some.
bool isSuppressed(const Diagnostic &Finding);

} // namespace cuda2ir
