#include "graph/constant_cache.h"

namespace tensorcast {

const Tensor* ConstantCache::find(NodeId node) const {
  const auto found = values_.find(node);
  return found == values_.end() ? nullptr : &found->second;
}

void ConstantCache::add(NodeId node, const Tensor& value) {
  // A view costs nothing to make again, and its other owners would keep it from being swept.
  if (value.buffer.references() == 1) values_[node] = value;
}

uint64_t ConstantCache::sweep() {
  std::erase_if(values_, [](const auto& entry) { return entry.second.buffer.references() == 1; });
  uint64_t bytes = 0;
  for (const auto& [node, value] : values_) bytes += value.buffer.size();
  return bytes;
}

}  // namespace tensorcast
