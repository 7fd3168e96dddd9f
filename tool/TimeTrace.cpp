#include "TimeTrace.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cuda2ir {

/// A shorter scope counts only towards the total for its name.
static constexpr unsigned LeastMicroseconds = 100;

std::string traceTime(const std::string &Input, const std::string &Arch,
                      function_ref<void()> Work) {
  timeTraceProfilerInitialize(LeastMicroseconds, Input + " " + Arch);
  {
    TimeTraceScope Whole("Job", Input);
    Work();
  }
  SmallString<0> Text;
  raw_svector_ostream Out(Text);
  timeTraceProfilerWrite(Out);
  timeTraceProfilerCleanup();
  return std::string(Text);
}

void TimeTrace::add(const std::string &Trace) {
  std::optional<json::Value> Parsed = expectedToOptional(json::parse(Trace));
  if (!Parsed)
    return;
  json::Object &Whole = *Parsed->getAsObject();
  int64_t Began = Whole.getInteger("beginningOfTime").value_or(0);
  // Jobs start in order, but the first may be slower to start its clock.
  if (Jobs++ == 0)
    Beginning = Began;
  int64_t Delay = std::max<int64_t>(Began - Beginning, 0);
  raw_string_ostream Out(Events);
  for (json::Value &Event : *Whole.getArray("traceEvents")) {
    json::Object &Fields = *Event.getAsObject();
    Fields["pid"] = Jobs;
    Fields["ts"] = Fields.getInteger("ts").value_or(0) + Delay;
    Out << (Events.empty() ? "\n" : ",\n") << Event;
  }
}

std::string TimeTrace::json() const {
  return "{\"beginningOfTime\":" + std::to_string(Beginning) +
         ",\"traceEvents\":[" + Events + "\n]}\n";
}

} // namespace cuda2ir
