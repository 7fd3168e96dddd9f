#include "Report/Costs.h"

#include "Report/Chart.h"

namespace cuda2ir {
namespace {

/// A row that starts inside a sector needs a fifth one, which is no mistake.
constexpr double MinTrafficRatio = 1.9;
/// Waste on a line counts from this share of the kernel's whole work.
constexpr double MinLineShare = 0.02;
/// Guards and the ends of reductions always idle some lanes. So divergence
/// counts only if it wastes this share of the whole kernel.
constexpr double MinDivergentShare = 0.1;

struct Totals {
  uint64_t Lanes = 0, Waiting = 0, Sectors = 0, Passes = 0;
};

std::string perRequest(uint64_t Units, const Traffic &Of) {
  return formatFixed(double(Units) / Of.Requests, Units % Of.Requests ? 1 : 0);
}

bool isWasteful(const Traffic &Own, uint64_t All) {
  return Own.Requests && Own.Units >= MinTrafficRatio * Own.Ideal &&
         Own.Units - Own.Ideal >= MinLineShare * All;
}

void adviseOnCounts(const LineCosts &Line, const Totals &All,
                    std::vector<Advice> &Given) {
  for (auto [Own, Verb] :
       {std::pair(Line.GlobalLoads, "load"), {Line.GlobalStores, "store"}})
    if (isWasteful(Own, All.Sectors))
      Given.push_back(
          {"uncoalesced",
           std::string("A warp's ") + Verb + " touches " +
               perRequest(Own.Units, Own) + " sectors of global memory where " +
               perRequest(Own.Ideal, Own) +
               " would do. Let neighbouring threads access neighbouring "
               "addresses.",
           true});
  for (auto [Own, Verb] :
       {std::pair(Line.SharedLoads, "load"), {Line.SharedStores, "store"}})
    if (isWasteful(Own, All.Passes))
      Given.push_back(
          {"bank-conflict",
           std::string("A ") + Verb + " in shared memory has a " +
               formatFixed(double(Own.Units) / Own.Ideal, 0) +
               "-way bank conflict. Pad each row by one element, or let "
               "threadIdx.x choose the last index.",
           true});
  if (All.Waiting >= MinDivergentShare * All.Lanes && Line.WaitingLanes &&
      Line.WaitingLanes >= MinLineShare * All.Lanes &&
      3 * Line.WaitingLanes >= Line.ActiveLanes)
    Given.push_back({"divergence",
                     "On average only " + formatFixed(Line.activeLanes(), 0) +
                         " of a warp's 32 lanes work here, while others wait. "
                         "Branch on what a whole warp shares, or group the "
                         "threads that take the same path.",
                     true});
}

void adviseOnCode(const LineCosts &Line, std::vector<Advice> &Given) {
  if (Line.UsesDouble)
    Given.push_back({"double",
                     "A float is converted to double and back, which is slow "
                     "on most GPUs. Write constants with an f, as in 0.1f."});
  if (Line.SpillInstructions)
    Given.push_back(
        {"spill", "Registers spill to local memory, in " +
                      counted(Line.SpillInstructions, "instruction") +
                      ". Keep fewer values live, or allow more registers "
                      "through __launch_bounds__."});
  if (Line.UsesLocalMemory)
    Given.push_back({"local-memory",
                     "A variable lives in local memory and not in registers. "
                     "Index it only by constants, by unrolling if need be, and "
                     "keep its address from leaving the function."});
}

} // namespace

std::map<SourceLine, std::vector<Advice>> adviceFor(const KernelCosts &Costs) {
  Totals All;
  for (const auto &[Where, Line] : Costs.Lines) {
    All.Lanes += Line.ActiveLanes + Line.WaitingLanes;
    All.Waiting += Line.WaitingLanes;
    All.Sectors += Line.GlobalLoads.Units + Line.GlobalStores.Units;
    All.Passes += Line.SharedLoads.Units + Line.SharedStores.Units;
  }
  std::map<SourceLine, std::vector<Advice>> ByLine;
  for (const auto &[Where, Line] : Costs.Lines) {
    std::vector<Advice> Given;
    adviseOnCounts(Line, All, Given);
    adviseOnCode(Line, Given);
    if (!Given.empty())
      ByLine[Where] = std::move(Given);
  }
  return ByLine;
}

} // namespace cuda2ir
