#include "graph/optimize/fused_attention.h"

#include <algorithm>

#include "kernels/matrix/attention.h"
#include "kernels/pipeline/pipeline.h"

namespace tensorcast {
namespace {

/// A tensor's sizes and strides, by the role of each axis. Along an axis of size 1, the stride is 0.
struct Layout {
  std::byte* data;
  size_t width;
  size_t sizes[kMaxRank + 1] = {}, strides[kMaxRank + 1] = {};

  Layout(const Tensor& tensor, const FusedAttention::Roles& roles) : data(tensor.data()), width(widthOf(tensor.dtype)) {
    size_t stride = 1;
    for (int axis = roles.rank() - 1; axis >= 0; stride *= tensor.shape[axis--]) {
      sizes[roles[axis]] = tensor.shape[axis];
      strides[roles[axis]] = tensor.shape[axis] == 1 ? 0 : stride;
    }
  }

  /// Whether the axis is contiguous.
  bool runsAlong(int role) const { return strides[role] <= 1; }
};

/// One call's shapes.
class PlacedAttention final : public Attention {
 public:
  PlacedAttention(const FusedAttention& fused, const Call& call)
      : fused_(fused), call_(call), rank_(fused.result.rank()) {
    layouts_ = {{call[0], fused.queries}, {call[1], fused.keys}, {call[2], fused.values}};
    for (int role = 0; role < rank_; ++role) scores_.append(layouts_[role == keyRole() ? 1 : 0].sizes[role]);
  }

  /// Gives no result if the shapes need broadcasting, or do not fit.
  Tensor run() {
    if (!operandsFit() || !placeAdjustments()) return {};
    const size_t valueDepth = layouts_[2].sizes[depthRole()];
    Shape shape;
    for (const int role : fused_.result) shape.append(role == depthRole() ? valueDepth : scores_[role]);
    Tensor result = Tensor::allocate(DType::Float32, shape);
    layouts_.emplace_back(result, fused_.result);
    if (!layouts_.back().runsAlong(depthRole())) return {};
    attend(call_.context, {scores_.product(0, queryRole()), layouts_[0].sizes[queryRole()],
                           layouts_[1].sizes[keyRole()], layouts_[0].sizes[depthRole()], valueDepth});
    return result;
  }

  Head headAt(size_t index) const override {
    const auto matrix = [&](const Layout& layout, int down, int across) {
      return MatrixView{startOf(layout, index), std::max<size_t>(layout.strides[down], 1),
                        std::max<size_t>(layout.strides[across], 1)};
    };
    return {matrix(layouts_[0], queryRole(), depthRole()), matrix(layouts_[1], depthRole(), keyRole()),
            matrix(layouts_[2], keyRole(), depthRole()), reinterpret_cast<float*>(startOf(layouts_.back(), index)),
            layouts_.back().strides[queryRole()]};
  }

  bool adjust(float* out, const Scores& scores, bool afterSoftmax) const override {
    Pipeline pipeline;
    Value value = pipeline.input(DType::Float32, scores.data);
    for (const FusedAttention::Adjustment& adjustment : fused_.adjustments) {
      if (adjustment.afterSoftmax != afterSoftmax) continue;
      Value operands[3];
      for (size_t i = 0; i < adjustment.operands.size(); ++i) {
        const size_t input = adjustment.operands[i];
        operands[i] = input == FusedAttention::kScores ? value : operandFor(pipeline, input, scores);
      }
      value = adjustment.op->lower(pipeline, operands, DType::Float32);
    }
    if (pipeline.unchangedInput(value) != nullptr) return false;
    pipeline.run(value, out, scores.queries * scores_[keyRole()]);
    return true;
  }

 private:
  int queryRole() const { return rank_ - 2; }
  int keyRole() const { return rank_ - 1; }
  int depthRole() const { return rank_; }

  bool operandsFit() const {
    const Layout& queries = layouts_[0];
    const Layout& keys = layouts_[1];
    const Layout& values = layouts_[2];
    const auto sharesBatch = [&](const Layout& other) {
      return std::equal(queries.sizes, queries.sizes + queryRole(), other.sizes);
    };
    const auto isMatrix = [&](const Layout& layout) {
      return layout.runsAlong(keyRole()) || layout.runsAlong(depthRole());
    };
    return sharesBatch(keys) && sharesBatch(values) && keys.sizes[depthRole()] == queries.sizes[depthRole()] &&
           keys.sizes[keyRole()] == values.sizes[keyRole()] && keys.sizes[keyRole()] >= kLeastKeys &&
           queries.runsAlong(depthRole()) && isMatrix(keys) && isMatrix(values);
  }

  /// Gives whether each of their operands broadcasts to the scores.
  bool placeAdjustments() {
    for (const FusedAttention::Adjustment& adjustment : fused_.adjustments) {
      for (const size_t input : adjustment.operands) {
        if (input == FusedAttention::kScores) continue;
        if (broadcastShapes(call_[input].shape, scores_) != scores_) return false;
        FusedAttention::Roles roles;
        for (int role = rank_ - call_[input].shape.rank(); role < rank_; ++role) roles.append(role);
        layouts_.emplace_back(call_[input], roles);
      }
    }
    return true;
  }

  std::byte* startOf(const Layout& layout, size_t head) const {
    size_t offset = 0;
    for (int role = queryRole() - 1; role >= 0; head /= scores_[role--])
      offset += head % scores_[role] * layout.strides[role];
    return layout.data + offset * layout.width;
  }

  Value operandFor(Pipeline& pipeline, size_t input, const Scores& scores) const {
    const Layout& layout = layouts_[input];
    if (call_[input].size() == 1) return pipeline.repeated(call_[input].dtype, layout.data);
    StridedView view(startOf(layout, scores.head) + scores.firstQuery * layout.strides[queryRole()] * layout.width,
                     layout.width);
    view.addOuterAxis(scores_[keyRole()], layout.strides[keyRole()]);
    view.addOuterAxis(scores.queries, layout.strides[queryRole()]);
    return pipeline.input(call_[input].dtype, view);
  }

  const FusedAttention& fused_;
  const Call& call_;
  int rank_;
  Shape scores_;
  /// Of each input, and then of the result.
  std::vector<Layout> layouts_;
};

}  // namespace

bool FusedAttention::run(const Call& call, std::span<Tensor> results) {
  const auto isPlain = [this](const Tensor* input) {
    return input->size() > 0 && input->shape.rank() == result.rank();
  };
  if (!std::ranges::all_of(call.inputs.first(3), isPlain)) return false;
  results[0] = PlacedAttention(*this, call).run();
  return results[0].hasValue();
}

}  // namespace tensorcast
