// Fills in what the user left out from the launches that the host code makes:
// the geometry, the dynamic shared memory and constant arguments. The user's
// own options always win, and a value that is not certain is never taken.

#include "Validate/Plan.h"

#include "Validate/Layout.h"
#include "Validate/Values.h"

#include <algorithm>

namespace cuda2ir {
namespace {

/// The user's options together with one launch's values.
struct Merged {
  RunRequest Request;
  SourcePosition Position;
  std::string Taken;   ///< As options, each after a space.
  std::string Unknown; ///< What neither gives, as a list for people.
  bool LacksShared = false;

  void take(const std::string &Option, const std::string &Value) {
    Taken += " " + Option + " " + Value;
  }
  void lack(const std::string &What, const std::string &Text) {
    Unknown += (Unknown.empty() ? "" : ", ") + What +
               (Text.empty() ? "" : " '" + Text + "'");
  }
};

void mergeShape(const std::string &What, const LaunchShape &Shape,
                std::string &Option, Merged &Into) {
  if (!Option.empty())
    return;
  std::optional<Sides> Known = Shape.sides();
  if (!Known || !productOf(*Known))
    return Into.lack(What, Shape.Text);
  Into.take("--" + What, Option = formatOption(*Known));
}

void mergeArgument(const Field &Parameter, const LaunchArgument &Argument,
                   Merged &Into) {
  if (!scalarTypeOf(Parameter.Type))
    return;
  for (std::string_view Given : Into.Request.Arguments)
    if (trimSpaces(Given.substr(0, Given.find('='))) == Parameter.Name)
      return;
  if (!parseScalar(Argument.Value, *scalarTypeOf(Parameter.Type)))
    return Into.lack("argument",
                     Argument.Text.empty() ? Parameter.Name : Argument.Text);
  Into.take("--arg", Into.Request.Arguments.emplace_back(Parameter.Name + "=" +
                                                         Argument.Value));
}

Merged merge(const KernelFacts &Kernel, const LaunchSite &Site,
             const RunRequest &Request) {
  Merged Made{Request, Site.Position};
  mergeShape("grid", Site.Grid, Made.Request.Grid, Made);
  mergeShape("block", Site.Block, Made.Request.Block, Made);
  if (Request.SharedBytes.empty()) {
    if (Site.SharedBytes.value_or(0))
      Made.take("--shared-bytes",
                Made.Request.SharedBytes = std::to_string(*Site.SharedBytes));
    if ((Made.LacksShared = !Site.SharedBytes && Kernel.UsesDynamicShared))
      Made.lack("shared memory", Site.SharedText);
  }
  const std::vector<Field> &Parameters = Kernel.Signature.Parameters;
  for (size_t I = 0; I < Parameters.size(); ++I)
    mergeArgument(Parameters[I],
                  Site.Arguments.size() == Parameters.size() ? Site.Arguments[I]
                                                             : LaunchArgument(),
                  Made);
  return Made;
}

} // namespace

Result<std::vector<KernelRun>>
makeKernelRuns(const KernelFacts &Kernel, const RunRequest &Request,
               Diagnostics &Messages,
               const std::vector<ModuleVariable> &Variables) {
  auto Note = [&](const Merged &Launch, std::string Text) {
    Messages.push_back({Severity::Note, Launch.Position, std::move(Text)});
  };
  std::vector<Merged> Known, Partial;
  for (const LaunchSite &Site : Kernel.Launches) {
    std::optional<LaunchSite> Resolved = resolveLaunch(Kernel, Site, Request);
    if (!Resolved)
      continue;
    Merged Launch =
        merge(Kernel, *Resolved, withoutHostInputs(Kernel, Request));
    if (!Launch.Unknown.empty())
      Partial.push_back(std::move(Launch));
    else if (std::ranges::find(Known, Launch.Taken, &Merged::Taken) ==
             Known.end())
      Known.push_back(std::move(Launch));
  }
  for (const Merged &Launch : Partial)
    Note(Launch, (Known.empty()
                      ? "this launch has no usable value for "
                      : "this launch is not run: it has no usable value for ") +
                     Launch.Unknown);
  // If no launch is complete, the error says what the first one lacks.
  if (Known.empty())
    Known.push_back(Partial.empty() ? Merged{withoutHostInputs(Kernel, Request)}
                                    : Partial.front());

  std::vector<KernelRun> Runs;
  for (const Merged &Launch : Known) {
    CUDA2IR_TRY_VALUE(
        Run, makeKernelRun(Kernel.Signature, Launch.Request, Variables));
    if (!Run.SkipReason.empty())
      return std::vector{Run};
    if (Launch.LacksShared)
      return usageError("missing --shared-bytes N for " + Run.Kernel);
    if (!Launch.Taken.empty())
      Note(Launch, "using this launch of '" + Run.Kernel + "':" + Launch.Taken);
    if (Known.size() > 1)
      Run.Label = "line " + std::to_string(Launch.Position.Line);
    Runs.push_back(std::move(Run));
  }
  return Runs;
}

} // namespace cuda2ir
