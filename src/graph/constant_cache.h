#pragma once

#include <unordered_map>

#include "tensorcast/graph.h"

namespace tensorcast {

/// The values that a session has worked out from constants alone. Its plans share them.
class ConstantCache {
 public:
  const Tensor* find(NodeId node) const;
  void add(NodeId node, const Tensor& value);
  /// Forgets the values that no plan holds, and gives the bytes of the rest.
  uint64_t sweep();

 private:
  std::unordered_map<NodeId, Tensor> values_;
};

}  // namespace tensorcast
