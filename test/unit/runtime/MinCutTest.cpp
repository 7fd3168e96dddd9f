#include "Support/MinCut.h"

#include <gtest/gtest.h>
#include <random>

namespace cuda2ir {
namespace {

struct Edge {
  unsigned From, To;
  int64_t Cost;
};

/// Each bit of SinkSide says on which side a node is.
int64_t costOf(const std::vector<Edge> &Edges, unsigned SinkSide) {
  int64_t Cost = 0;
  for (const Edge &Each : Edges)
    if (!(SinkSide >> Each.From & 1) && (SinkSide >> Each.To & 1))
      Cost += Each.Cost;
  return Cost;
}

TEST(MinCut, NoOtherCutIsCheaper) {
  constexpr unsigned Nodes = 8;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    std::mt19937 Random(Seed);
    std::vector<Edge> Edges(Random() % 30);
    MinCut Graph(Nodes);
    for (Edge &Each : Edges) {
      Each = {unsigned(Random() % Nodes), unsigned(Random() % Nodes),
              int64_t(Random() % 9)};
      Graph.addEdge(Each.From, Each.To, Each.Cost);
    }
    std::vector<bool> Sides = Graph.sinkSide();
    unsigned Found = 0;
    for (unsigned Node = 0; Node < Nodes; ++Node)
      Found |= unsigned(Sides[Node]) << Node;
    ASSERT_EQ(Found & 3, 1U << MinCut::Sink) << Seed;
    for (unsigned Other = 1U << MinCut::Sink; Other < 1U << Nodes; Other += 4)
      ASSERT_LE(costOf(Edges, Found), costOf(Edges, Other)) << Seed;
  }
}

} // namespace
} // namespace cuda2ir
