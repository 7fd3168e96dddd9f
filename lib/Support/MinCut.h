// The cheapest set of edges that separates one node of a graph from another.

#pragma once

#include <cstdint>
#include <vector>

namespace cuda2ir {

class MinCut {
public:
  /// Nodes are numbers below the count. These two always exist.
  static constexpr unsigned Source = 0, Sink = 1;
  /// The cost of an edge that must not be cut.
  static constexpr int64_t Infinite = int64_t(1) << 40;

  explicit MinCut(unsigned Nodes) : Leaving(Nodes) {}
  void addEdge(unsigned From, unsigned To, int64_t Cost);

  /// For each node, whether it is on the sink's side of the cut. Among cuts of
  /// the same cost, this one leaves the fewest nodes there.
  std::vector<bool> sinkSide();

private:
  struct Edge {
    unsigned To;
    int64_t Room;
  };
  /// Each edge stands next to its reverse, at the index that differs in bit 0.
  std::vector<Edge> Edges;
  std::vector<std::vector<unsigned>> Leaving;
};

} // namespace cuda2ir
