#include "tensorcast/archive.h"

#include <cstring>

#include "graph/constant_cache.h"
#include "graph/plan.h"
#include "graph/session_state.h"
#include "ops/rules.h"
#include "tensorcast/session.h"

namespace tensorcast {

void Archive::bytes(void* data, size_t count) {
  if (count == 0) return;
  if (reading_) {
    std::memcpy(data, buffers_.back().data() + std::exchange(position_, position_ + count), count);
  } else {
    fields_.append(static_cast<const char*>(data), count);
  }
}

std::vector<Buffer> Archive::finish() {
  std::memcpy(buffers_.emplace_back(int64_t{fields_.size()}).data(), fields_.data(), fields_.size());
  return std::move(buffers_);
}

void Archive::tensor(Tensor& tensor) {
  bool hasValue = tensor.hasValue();
  plain(tensor.dtype, tensor.shape, hasValue);
  if (!hasValue) return;
  if (tensor.dtype == DType::Variant) {
    Tensor parts[2];
    if (!reading_ && !tensor.buffer.object()->tableParts(parts))
      fail(ErrorCode::InvalidDType, "a list stays in the heap");
    for (Tensor& part : parts) this->tensor(part);
    if (reading_) tensor = compose("table.build", {&parts[0], &parts[1]});
  } else if (reading_) {
    tensor.buffer = buffers_[nextBuffer_++];
  } else {
    buffers_.push_back(tensor.buffer);
  }
}

void Graph::transfer(Archive& archive) {
  archive.length(nodes_);
  for (Node& node : nodes_) {
    archive.plain(node.kind, node.op, node.target, node.link, node.outputs, node.loop, node.exact, node.mayBeDead,
                  node.hasEffects, node.pinned);
    archive.list(node.name);
    archive.list(node.inputs);
    archive.list(node.controls);
    archive.list(node.attributes);
    archive.tensor(node.type);
  }
}

void Graph::vacate() { std::vector<Node>().swap(nodes_); }

void Session::transfer(Archive& archive) {
  archive.list(state_->cellNumbers);
  archive.length(state_->cells);
  for (SessionState::StagedCell& cell : state_->cells) {
    archive.tensor(cell.current.value);
    archive.plain(cell.current.blocksUsed);
  }
  // The weights that it took from the graph go back there when it is read.
  std::vector<NodeId> owners;
  Results weights = constants_->takenWeights(owners);
  archive.list(owners);
  archive.length(weights);
  for (size_t i = 0; i < weights.size(); ++i) {
    archive.tensor(weights[i]);
    if (archive.isReading()) graph_.storageOf(owners[i]) = weights[i].buffer;
  }
}

void Session::vacate() {
  plans_.clear();
  planBytes_ = 0;
  *constants_ = {};
  *state_ = {.entropy = state_->entropy};
}

uint64_t Session::heldBytes() const {
  constexpr uint64_t kBytesPerSlot = 2 * sizeof(Step);
  uint64_t bytes = planBytes_ + state_->cellNumbers.size() * sizeof(uint32_t);
  for (const auto& plan : plans_) bytes += plan->values.size() * kBytesPerSlot;
  for (const SessionState::StagedCell& cell : state_->cells) {
    const Buffer& value = cell.current.value.buffer;
    Tensor parts[2];
    if (value.object() != nullptr) value.object()->tableParts(parts);
    // A table's index takes about 32 bytes for each key.
    bytes += sizeof cell + value.size() + parts[0].buffer.size() + parts[1].buffer.size() + 32 * parts[0].size();
  }
  return bytes;
}

}  // namespace tensorcast
