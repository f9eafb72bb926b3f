// Finds a layer normalization over the last axis. Exporters spell its last part in many ways, so each value after the
// moments is multiplied out, until one comes to (x - mean) * inverse deviation * scale + offset.

#include "kernels/reduce/layer_norm.h"

#include <array>
#include <cmath>

#include "graph/optimize/passes.h"

namespace tensorcast {
namespace {

constexpr size_t kMostScannedSteps = 48;

/// A number for each channel.
using Channels = std::vector<float>;

/// A bit for each factor that a term has.
enum Factor : uint8_t { kX = 1, kMean = 2, kInverse = 4 };
/// The coefficients of each product of those factors. An empty one is zero.
using Polynomial = std::array<Channels, 8>;

class FusedLayerNorm final : public Fusion {
 public:
  FusedLayerNorm(Channels scale, Channels offset, float epsilon)
      : scale_(std::move(scale)), offset_(std::move(offset)), epsilon_(epsilon) {
    offset_.resize(scale_.size());
  }

  bool run(const Call& call, std::span<Tensor> results) override {
    const Tensor& x = call[0];
    if (x.shape.rank() == 0 || std::cmp_not_equal(x.shape[x.shape.rank() - 1], scale_.size())) return false;
    results[0] = Tensor::allocate(DType::Float32, x.shape);
    LayerNorm{scale_.size(), scale_.data(), offset_.data(), epsilon_}.run(call.context, results[0].data<float>(),
                                                                          x.data<float>(), x.size() / scale_.size());
    return true;
  }

 private:
  Channels scale_, offset_;
  float epsilon_;
};

class NormMatcher {
 public:
  NormMatcher(Dataflow& flow, Step& root) : flow_(flow), root_(root) {}

  void run() {
    if (!findMoments()) return;
    known_.push_back({x_, nullptr, term(kX)});
    known_.push_back({mean_->outputs[0], nullptr, term(kMean)});
    if (Dataflow::is(&root_, "rsqrt")) known_.push_back({root_.outputs[0], nullptr, term(kInverse)});
    for (Step& step : flow_.stepsFrom(*mean_, kMostScannedSteps)) {
      const auto value = isPlainOp(step) && step.guards == root_.guards ? evaluate(step) : std::nullopt;
      if (!value) continue;
      known_.push_back({step.outputs[0], &step, *value});
      if (isNormalized(*value) && !(*value)[0].empty()) break;
    }
    for (size_t at = known_.size(); at-- > 0;) {
      if (isNormalized(known_[at].value) && replaceUpTo(known_[at])) return;
    }
  }

 private:
  struct Known {
    Slot slot;
    /// Null for the three factors.
    Step* step;
    Polynomial value;
  };

  /// The step that gives a value, if it is the op `name`. It becomes one of those to replace.
  Step* take(Slot slot, std::string_view name) {
    Step* const step = flow_.sourceOf(slot, root_);
    return Dataflow::is(step, name) ? members_.emplace_back(step) : nullptr;
  }

  Step* takeMean(Slot slot) {
    if (const Step* stop = take(slot, "stopGradient")) slot = stop->inputs[0];
    Step* const mean = take(slot, "reduceMean");
    if (mean == nullptr || mean->inputs.size() != 2 || !attributeOf<bool>(*mean, "keepDims")) return nullptr;
    return flow_.namesLastAxis(mean->inputs[1], mean->inputs[0]) ? mean : nullptr;
  }

  /// Goes back from the root of variance + epsilon to x.
  bool findMoments() {
    members_.push_back(&root_);
    const Step* const sum = take(root_.inputs[0], "add");
    if (sum == nullptr) return false;
    const size_t side = flow_.scalarAt(*sum, 1) ? 1 : 0;
    const auto epsilon = flow_.scalarAt(*sum, side);
    const Step* const variance = takeMean(sum->inputs[1 - side]);
    if (!epsilon || variance == nullptr) return false;
    epsilon_ = *epsilon;
    const Step* difference = take(variance->inputs[0], "squaredDifference");
    if (const Step* square = take(variance->inputs[0], "square")) difference = take(square->inputs[0], "subtract");
    if (const Step* product = take(variance->inputs[0], "multiply");
        product != nullptr && product->inputs[0] == product->inputs[1]) {
      difference = take(product->inputs[0], "subtract");
    }
    mean_ = difference == nullptr ? nullptr : takeMean(difference->inputs[1]);
    if (mean_ == nullptr || mean_->inputs[0] != difference->inputs[0]) return false;
    x_ = mean_->inputs[0];
    const Tensor& type = flow_.typeOf(x_);
    length_ = type.shape[type.shape.rank() - 1];
    return type.dtype == DType::Float32 && length_ > 0 && length_ <= kLongestRow;
  }

  Polynomial term(size_t factors, float coefficient = 1) const {
    Polynomial result;
    result[factors].assign(length_, coefficient);
    return result;
  }

  std::optional<Polynomial> valueOf(Slot slot) const {
    const auto found = std::ranges::find(known_, slot, &Known::slot);
    if (found != known_.end()) return found->value;
    const Tensor* const constant = flow_.constantIn(slot);
    if (constant == nullptr || constant->dtype != DType::Float32 ||
        constant->shape.rank() > flow_.typeOf(x_).shape.rank())
      return {};
    const size_t size = constant->size();
    if (size != 1 && (std::cmp_not_equal(size, length_) || constant->shape[constant->shape.rank() - 1] != length_))
      return {};
    Polynomial result = term(0);
    for (int32_t i = 0; i < length_; ++i) result[0][i] = constant->data<float>()[i % size];
    return result;
  }

  /// Adds a * b to `sum`, unless that would square a factor.
  bool addProduct(Polynomial& sum, const Polynomial& a, const Polynomial& b) const {
    for (size_t i = 0; i < a.size(); ++i) {
      for (size_t j = 0; !a[i].empty() && j < b.size(); ++j) {
        if (b[j].empty()) continue;
        if ((i & j) != 0) return false;
        sum[i | j].resize(length_);
        for (int32_t k = 0; k < length_; ++k) sum[i | j][k] += a[i][k] * b[j][k];
      }
    }
    return true;
  }

  std::optional<Polynomial> evaluate(const Step& step) const {
    const auto is = [&](std::string_view name) { return Dataflow::is(&step, name); };
    const bool divides = is("divide") && Dataflow::is(&root_, "sqrt") && step.inputs[1] == root_.outputs[0];
    if (!divides && !is("negative") && !is("stopGradient") && !is("multiply") && !is("add") && !is("subtract"))
      return {};
    const auto a = valueOf(step.inputs[0]);
    auto b = step.inputs.size() == 1 ? term(0, is("negative") ? -1 : 1) : valueOf(step.inputs[1]);
    if (divides) b = term(kInverse);
    if (!a || !b) return {};
    const bool sums = is("add") || is("subtract");
    Polynomial result = sums ? *a : Polynomial{};
    return addProduct(result, sums ? term(0, is("add") ? 1 : -1) : *a, *b) ? std::optional(result) : std::nullopt;
  }

  static bool isNormalized(const Polynomial& value) {
    for (const size_t factors : std::array<size_t, 5>{kX, kMean, kX | kMean, kInverse, kX | kMean | kInverse}) {
      if (!value[factors].empty()) return false;
    }
    const auto cancel = [](float a, float b) { return a + b == 0; };
    return !value[kX | kInverse].empty() && std::ranges::equal(value[kX | kInverse], value[kMean | kInverse], cancel);
  }

  bool replaceUpTo(const Known& result) {
    std::vector<Step*> members = members_;
    members.push_back(result.step);
    const auto feedsMember = [&](const Known& known) {
      return std::ranges::any_of(members,
                                 [&](const Step* step) { return std::ranges::count(step->inputs, known.slot) > 0; });
    };
    for (const Known* known = &result; known->step != nullptr; --known) {
      if (feedsMember(*known)) members.push_back(known->step);
    }
    const auto fusion = std::make_shared<FusedLayerNorm>(result.value[kX | kInverse], result.value[0], epsilon_);
    return flow_.replace(members, {.inputs = {x_}, .outputs = {result.slot}, .fusion = fusion});
  }

  /// A longer row would not stay in the cache.
  static constexpr int32_t kLongestRow = 1 << 15;

  Dataflow& flow_;
  Step& root_;
  Step* mean_ = nullptr;
  Slot x_ = kNoSlot;
  int32_t length_ = 0;
  float epsilon_ = 0;
  std::vector<Step*> members_;
  std::vector<Known> known_;
};

}  // namespace

void fuseLayerNorm(Dataflow& flow, Step& step) {
  if (isPlainOp(step) && (Dataflow::is(&step, "rsqrt") || Dataflow::is(&step, "sqrt"))) NormMatcher(flow, step).run();
}

}  // namespace tensorcast
