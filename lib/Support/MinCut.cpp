#include "Support/MinCut.h"

#include <algorithm>

namespace cuda2ir {

void MinCut::addEdge(unsigned From, unsigned To, int64_t Cost) {
  Leaving[From].push_back(Edges.size());
  Edges.push_back({To, Cost});
  Leaving[To].push_back(Edges.size());
  Edges.push_back({From, 0});
}

/// Fills the shortest paths with flow until none has room, as Edmonds and Karp
/// do. The search runs backwards, so the last one finds the sink's side.
std::vector<bool> MinCut::sinkSide() {
  for (;;) {
    std::vector<bool> Seen(Leaving.size());
    std::vector<unsigned> Onward(Leaving.size()), Queue{Sink}, LastSteps;
    Seen[Sink] = true;
    for (size_t I = 0; I < Queue.size(); ++I)
      for (unsigned Back : Leaving[Queue[I]]) {
        unsigned From = Edges[Back].To;
        if (!Edges[Back ^ 1].Room || Seen[From])
          continue;
        if (From == Source) {
          LastSteps.push_back(Back ^ 1);
          continue;
        }
        Seen[From] = true;
        Onward[From] = Back ^ 1;
        Queue.push_back(From);
      }
    if (LastSteps.empty())
      return Seen;
    for (unsigned First : LastSteps) {
      std::vector<unsigned> Path{First};
      while (Edges[Path.back()].To != Sink)
        Path.push_back(Onward[Edges[Path.back()].To]);
      int64_t Flow = Infinite;
      for (unsigned Step : Path)
        Flow = std::min(Flow, Edges[Step].Room);
      for (unsigned Step : Path) {
        Edges[Step].Room -= Flow;
        Edges[Step ^ 1].Room += Flow;
      }
    }
  }
}

} // namespace cuda2ir
