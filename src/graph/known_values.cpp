// The values of small tensors, as far as they are known while a graph is built. They let `reshape(x, shape(y))` and
// `zeros([n, 3])` keep the sizes that are known.

#include <algorithm>

#include "kernels/elementwise/cast.h"
#include "tensorcast/graph.h"

namespace tensorcast {
namespace {

constexpr int64_t kMostKnownElements = 2 * kMaxRank;
constexpr DTypeSet kIndices{DType::Int32, DType::Int64};

bool isSmall(const Tensor& type) {
  return kNumeric.has(type.dtype) && type.shape.isKnown() && type.shape.elements() <= kMostKnownElements;
}

template <class Entry>
Tensor tabulate(const Tensor& type, Entry entry) {
  const Tensor wide = Tensor::allocate(DType::Int64, type.shape);
  for (size_t i = 0; i < wide.size(); ++i) wide.data<int64_t>()[i] = entry(static_cast<int>(i));
  return converted(wide, type.dtype);
}

/// Drops the buffer if it tells nothing, and says whether it tells all.
bool settle(Tensor& indices) {
  const Tensor wide = converted(indices, DType::Int64);
  const size_t unknown = std::ranges::count(std::span(wide.data<int64_t>(), wide.size()), kUnknownEntry);
  if (unknown > 0 && unknown == wide.size()) indices.buffer = {};
  return unknown == 0;
}

}  // namespace

void Graph::inferValues(const Node& node, Results& types, bool& exact) const {
  const OpDef& op = *node.op;
  if (op.stateful || !std::ranges::all_of(types, isSmall)) return;
  if (op.describe != nullptr) {
    types[0] = tabulate(types[0], [&](int index) { return op.describe(nodes_[node.inputs[0]].type, index); });
    exact = settle(types[0]);
    return;
  }
  std::vector<const Tensor*> inputs(node.inputs.size());
  const Call call{inputs, node.target, node.attributes};
  // A cast between index dtypes keeps the mark of an unknown entry.
  const bool keepsEntries = kIndices.has(types[0].dtype) && (op.elements == Elements::Moved || &op == findOp("cast"));
  Results blanks;
  blanks.reserve(keepsEntries ? inputs.size() : 0);
  bool allExact = true;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Node& input = nodes_[node.inputs[i]];
    inputs[i] = &input.type;
    if (!isSmall(input.type)) return;
    if (input.exact) continue;
    if (!keepsEntries || i >= op.operandCount(call) || !kIndices.has(input.type.dtype)) return;
    allExact = false;
    if (!input.type.hasValue())
      inputs[i] = &blanks.emplace_back(tabulate(input.type, [](int) { return kUnknownEntry; }));
  }
  try {
    types = executeAll(op, call);
  } catch (const Error&) {
    // If the node is ever run, it fails then.
    return;
  }
  exact = true;
  for (Tensor& type : types) exact &= allExact || settle(type);
}

}  // namespace tensorcast
