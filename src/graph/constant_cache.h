#pragma once

#include <memory>
#include <vector>

#include "kernels/products/packed_filter.h"
#include "tensorcast/graph.h"

namespace tensorcast {

/// The values that a session has worked out from constants alone. Its plans share them.
class ConstantCache {
 public:
  const Tensor* find(NodeId node) const;
  void add(NodeId node, const Tensor& value);

  std::shared_ptr<const PackedFilter> findPacked(NodeId node, const FilterSizes& sizes) const;
  /// `taken` is the constant that gives up its own copy of these weights, or kNoNode.
  void addPacked(NodeId node, const std::shared_ptr<const PackedFilter>& filter, NodeId taken);
  /// Gives those constants their values again, which making a plan needs.
  void giveBack(Graph& graph);
  /// Copies of those values as flat tensors, and whose they are.
  Results takenWeights(std::vector<NodeId>& owners) const;

  /// Forgets the values that no plan holds, and gives the bytes of the rest.
  uint64_t sweep();

 private:
  struct Packed {
    NodeId node, taken;
    std::shared_ptr<const PackedFilter> filter;
  };

  /// By node.
  std::vector<std::unique_ptr<Tensor>> values_;
  std::vector<Packed> packed_;
};

}  // namespace tensorcast
