#include "Bundle/Judge.h"

#include "Bundle/Compare.h"

#include <algorithm>

namespace cuda2ir {

static RunVerdict verdictFor(const BundleModule &Unit, const KernelRun &Run,
                             Verdict Kind, std::string Message) {
  return {Unit.Source, Run.Kernel,         Run.Symbol, Unit.ReferenceName,
          Kind,        std::move(Message), Run.Label};
}

RunVerdict judgeSkippedRun(const BundleModule &Unit, const KernelRun &Run) {
  return verdictFor(Unit, Run, Verdict::Inconclusive, Run.SkipReason);
}

bool ranCleanly(const Execution &Side) {
  return Side.Outcome == Execution::Completed && Side.StrayWrites.empty();
}

std::string describeExecution(const KernelRun &Run, const Execution &Side) {
  if (Side.Outcome != Execution::Completed)
    return Side.Detail;
  std::string Text;
  for (const StrayWrite &Stray : Side.StrayWrites) {
    Text +=
        (Text.empty() ? "wrote " : ", and ") +
        std::string(Stray.Offset < 0 ? "before the start" : "past the end") +
        " of '" + Stray.Buffer + "'";
    for (const BufferSpec &Buffer : Run.Buffers)
      if (Buffer.Name == Stray.Buffer)
        Text += " (" + std::to_string(Buffer.bytes()) + " bytes)";
    Text += " at byte offset " + std::to_string(Stray.Offset);
  }
  return Text.empty() ? "ran cleanly" : Text;
}

std::string describeTimeLimit(double Seconds) {
  return "did not finish within the time limit of " +
         formatScalar(ScalarType::F64, encodeFloat(ScalarType::F64, Seconds)) +
         " s";
}

static bool isOurFault(const Execution &Ours, const Execution &Reference) {
  switch (Ours.Outcome) {
  case Execution::Unavailable:
    return false;
  case Execution::NotLoaded: // Unless this GPU can load neither.
    return Reference.Outcome != Execution::NotLoaded &&
           Reference.Outcome != Execution::Unavailable;
  case Execution::TimedOut: // Unless the work may simply be long.
    return Reference.Outcome == Execution::Completed;
  case Execution::Refused:
  case Execution::Faulted:
  case Execution::Completed:
    break;
  }
  return !ranCleanly(Ours);
}

static RunVerdict judgeTrouble(const BundleModule &Unit, const KernelRun &Run,
                               const Execution &Ours,
                               const Execution &Reference) {
  std::string Us = describeExecution(Run, Ours),
              Them = describeExecution(Run, Reference);
  bool IsFault = isOurFault(Ours, Reference);
  std::string Message = "our kernel " + Us + "\nthe reference ";
  if (ranCleanly(Ours))
    Message = "the reference " + Them + "\nour kernel " + Us;
  else if (Us != Them)
    Message += Them;
  else if (IsFault)
    Message += "does the same, so look at the launch, the arguments and the "
               "source";
  else
    Message += "does the same";
  RunVerdict Judged = verdictFor(
      Unit, Run, IsFault ? Verdict::Fault : Verdict::Inconclusive, Message);
  Judged.StrayWrites = Ours.StrayWrites;
  return Judged;
}

static bool hasAllBuffers(const KernelRun &Run, const Execution &Side) {
  return std::ranges::equal(Side.Buffers, Run.Buffers, {}, std::ranges::size,
                            &BufferSpec::bytes);
}

std::string describeMismatch(const BufferMismatch &Bad,
                             const std::string &ReferenceName) {
  std::string Worst = "; the largest error is " + Bad.WorstError;
  if (Bad.WorstIndex != Bad.Index || Bad.WorstMember != Bad.Member)
    Worst += ", where " + Bad.Buffer + "[" + std::to_string(Bad.WorstIndex) +
             "]" + Bad.WorstMember + " is " + Bad.WorstOurs + " and not " +
             Bad.WorstReference;
  return Bad.Buffer + "[" + std::to_string(Bad.Index) + "]" + Bad.Member +
         " is " + Bad.Ours + " and " + ReferenceName + " gives " +
         Bad.Reference + " (" + std::to_string(Bad.Count) + " of " +
         std::to_string(Bad.Total) + " values in '" + Bad.Buffer + "' differ)" +
         Worst;
}

static std::string describePrinted(const BundleModule &Unit,
                                   const Execution &Ours,
                                   const Execution &Reference) {
  std::string_view Text = Ours.Printed;
  size_t Same =
      std::ranges::mismatch(Text, Reference.Printed).in1 - Text.begin();
  size_t Line = Text.substr(0, Same).rfind('\n') + 1;
  auto Quoted = [&](const std::string &All) {
    return "'" + All.substr(Line, All.find('\n', Line) - Line) + "'";
  };
  return "our kernel prints " + Quoted(Ours.Printed) + " and " +
         Unit.ReferenceName + " prints " + Quoted(Reference.Printed);
}

static const char *whyNoEvidence(const BufferComparison &Sum) {
  if (!Sum.ChangedByUs && !Sum.ChangedByReference)
    return "the kernel wrote nothing that changed a buffer, on either side";
  if (!Sum.ChangedByUs)
    return "our kernel wrote nothing, and the reference changed values by less "
           "than the tolerance";
  if (!Sum.ChangedByReference)
    return "the reference wrote nothing, and our kernel changed values by less "
           "than the tolerance";
  return "the values that both sides wrote, if any, are all NaN or infinite";
}

RunVerdict judgeRun(const BundleModule &Unit, const KernelRun &Run,
                    const Execution &Ours, const Execution &Reference) {
  if (!ranCleanly(Ours) || !ranCleanly(Reference))
    return judgeTrouble(Unit, Run, Ours, Reference);
  if (!hasAllBuffers(Run, Ours) || !hasAllBuffers(Run, Reference))
    return verdictFor(Unit, Run, Verdict::Inconclusive,
                      "the device did not return every buffer");

  RunVerdict Judged = verdictFor(Unit, Run, Verdict::Mismatch, "");
  BufferComparison Sum;
  std::string Written;
  for (size_t I = 0; I < Run.Buffers.size(); ++I) {
    const BufferSpec &Buffer = Run.Buffers[I];
    if (Buffer.IsIgnored)
      continue;
    BufferComparison Found =
        compareInRun(Run, Buffer, Ours.Buffers[I], Reference.Buffers[I]);
    Sum.ChangedByUs += Found.ChangedByUs;
    Sum.ChangedByReference += Found.ChangedByReference;
    Sum.Evidence += Found.Evidence;
    if (Found.Evidence)
      Written += (Written.empty() ? "'" : ", '") + Buffer.Name + "'";
    if (Found.Mismatch) {
      Judged.Message += (Judged.Message.empty() ? "" : "\n") +
                        describeMismatch(*Found.Mismatch, Unit.ReferenceName);
      Judged.Mismatches.push_back(*Found.Mismatch);
    }
  }
  if (!Judged.Mismatches.empty()) {
    if (const auto &Launch = Run.ReferenceLaunch)
      Judged.Message += "\nthe reference ran on a grid of " +
                        formatDim3(Launch->Grid) + " and a block of " +
                        formatDim3(Launch->Block);
    return Judged;
  }
  if (Ours.Printed != Reference.Printed)
    return verdictFor(Unit, Run, Verdict::Mismatch,
                      describePrinted(Unit, Ours, Reference));
  if (!Sum.Evidence && !Ours.Printed.empty())
    return verdictFor(Unit, Run, Verdict::Match,
                      "what it prints agrees with " + Unit.ReferenceName);
  if (!Sum.Evidence)
    return verdictFor(Unit, Run, Verdict::Inconclusive, whyNoEvidence(Sum));
  bool IsOne = Sum.Evidence == 1;
  return verdictFor(Unit, Run, Verdict::Match,
                    std::to_string(Sum.Evidence) +
                        (IsOne ? " value" : " values") + " written to " +
                        Written + (IsOne ? " agrees" : " agree") + " with " +
                        Unit.ReferenceName);
}

} // namespace cuda2ir
