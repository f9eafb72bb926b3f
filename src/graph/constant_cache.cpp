#include "graph/constant_cache.h"

namespace tensorcast {

const Tensor* ConstantCache::find(NodeId node) const { return node < values_.size() ? values_[node].get() : nullptr; }

void ConstantCache::add(NodeId node, const Tensor& value) {
  // A view costs nothing to make again, and its other owners would keep it from being swept.
  if (value.buffer.references() != 1) return;
  if (node >= values_.size()) values_.resize(node + 1);
  values_[node] = std::make_unique<Tensor>(value);
}

std::shared_ptr<const PackedFilter> ConstantCache::findPacked(NodeId node, const FilterSizes& sizes) const {
  for (const Packed& packed : packed_) {
    if (packed.node == node && packed.filter->sizes() == sizes) return packed.filter;
  }
  return nullptr;
}

void ConstantCache::addPacked(NodeId node, const std::shared_ptr<const PackedFilter>& filter, NodeId taken) {
  for (Packed& packed : packed_) {
    if (packed.filter != filter) continue;
    packed.taken = taken;
    return;
  }
  packed_.push_back({node, taken, filter});
}

void ConstantCache::giveBack(Graph& graph) {
  for (Packed& packed : packed_) {
    if (packed.taken == kNoNode) continue;
    const Buffer values(checkedByteSize(DType::Float32, graph[packed.taken].type.shape.elements()));
    packed.filter->unpack(values.data());
    graph.storageOf(std::exchange(packed.taken, kNoNode)) = values;
  }
}

Results ConstantCache::takenWeights(std::vector<NodeId>& owners) const {
  Results weights;
  for (const Packed& packed : packed_) {
    if (packed.taken == kNoNode) continue;
    const FilterSizes& sizes = packed.filter->sizes();
    weights.push_back(Tensor::allocate(DType::Float32, {sizes.products() * sizes.outputChannels()}));
    packed.filter->unpack(weights.back().data());
    owners.push_back(packed.taken);
  }
  return weights;
}

uint64_t ConstantCache::sweep() {
  std::erase_if(packed_,
                [](const Packed& packed) { return packed.taken == kNoNode && packed.filter.use_count() == 1; });
  uint64_t bytes = 0;
  for (std::unique_ptr<Tensor>& value : values_) {
    if (value != nullptr && value->buffer.references() == 1) value.reset();
    if (value != nullptr) bytes += value->buffer.size();
  }
  return bytes;
}

}  // namespace tensorcast
