// Finds a softmax between two products, with the scales and masks around it and the transposes of the heads.

#include <numeric>

#include "graph/optimize/fused_attention.h"
#include "graph/optimize/passes.h"
#include "kernels/movement/rearrange.h"

namespace tensorcast {
namespace {

using Roles = FusedAttention::Roles;

constexpr size_t kMostAdjustments = 8;

/// A product as einsum writes it: a label for each axis of its two operands and of its result.
using Labels = std::array<std::string, 3>;

std::optional<Labels> labelsOf(const Step* step, int rank) {
  Labels labels;
  if (Dataflow::is(step, "matmul")) {
    std::string batch(rank - 2, 0);
    std::iota(batch.begin(), batch.end(), '0');
    labels = {batch + (attributeOf<bool>(*step, "transposeA") ? "yx" : "xy"),
              batch + (attributeOf<bool>(*step, "transposeB") ? "zy" : "yz"), batch + "xz"};
  } else if (Dataflow::is(step, "einsum") && step->inputs.size() == 2) {
    size_t term = 0;
    for (const char label : attributeOf<std::string>(*step, "equation")) {
      if (label == '.') return {};
      if (label == ',' || label == '>') term = std::min<size_t>(term + 1, 2);
      if (label != ',' && label != '>' && label != '-' && label != ' ') labels[term] += label;
    }
  }
  const auto isPlain = [rank](const std::string& term) {
    return std::cmp_equal(term.size(), rank) &&
           std::ranges::all_of(term, [&](char label) { return std::ranges::count(term, label) == 1; });
  };
  // The operands and the result have one label more than each has axes.
  std::string all = labels[0];
  for (const char label : labels[1] + labels[2]) {
    if (all.find(label) == std::string::npos) all += label;
  }
  return std::ranges::all_of(labels, isPlain) && std::cmp_equal(all.size(), rank + 1) ? std::optional(labels)
                                                                                      : std::nullopt;
}

Roles rolesOf(const std::string& term, const std::string& scores) {
  Roles roles;
  for (const char label : term) roles.append(std::min(scores.find(label), scores.size()));
  return roles;
}

bool lacks(const Roles& roles, int role) { return std::ranges::count(roles, role) == 0; }

class AttentionMatcher {
 public:
  AttentionMatcher(Dataflow& flow, Step& softmax)
      : flow_(flow), softmax_(softmax), rank_(flow.typeOf(softmax.inputs[0]).shape.rank()), members_{&softmax} {}

  void run() {
    if (!findScores(softmax_.inputs[0], 0)) return;
    Slot weights = softmax_.outputs[0];
    Step* next = flow_.soleReader(weights, softmax_);
    for (size_t count = 0; count < kMostAdjustments && isAdjustment(next, weights); ++count) {
      takeAdjustment(*next, weights, true);
      next = flow_.soleReader(weights = next->outputs[0], softmax_);
    }
    const auto labels = labelsOf(next, rank_);
    if (!labels) return;
    const size_t side = next->inputs[0] == weights ? 0 : 1;
    attention_->values = rolesOf((*labels)[1 - side], (*labels)[side]);
    attention_->result = rolesOf((*labels)[2], (*labels)[side]);
    if (!lacks(attention_->values, rank_ - 2) || !lacks(attention_->result, rank_ - 1)) return;
    members_.push_back(next);
    inputs_[2] = beforeTransposes(next->inputs[1 - side], attention_->values);
    Slot output = next->outputs[0];
    Step* const transpose = flow_.soleReader(output, softmax_);
    if (const Integers order = orderOf(transpose); !order.empty() && attention_->result[order.back()] == rank_) {
      const Roles before = attention_->result;
      for (int axis = 0; axis < rank_; ++axis) attention_->result.set(axis, before[order[axis]]);
      output = members_.emplace_back(transpose)->outputs[0];
    }
    flow_.replace(members_, {.inputs = inputs_, .outputs = {output}, .fusion = attention_});
  }

 private:
  /// Goes back to the product of the queries and the keys. It takes no step unless it finds that.
  bool findScores(Slot slot, size_t adjustments) {
    Step* const source = flow_.soleSource(slot, softmax_);
    if (const auto labels = labelsOf(source, rank_)) return takeScores(*source, *labels);
    if (source == nullptr || adjustments == kMostAdjustments) return false;
    return std::ranges::any_of(source->inputs, [&](Slot input) {
      if (!isAdjustment(source, input) || !findScores(input, adjustments + 1)) return false;
      takeAdjustment(*source, input, false);
      return true;
    });
  }

  bool takeScores(Step& product, const Labels& labels) {
    const size_t side = lacks(rolesOf(labels[0], labels[2]), rank_ - 1) ? 0 : 1;
    attention_->queries = rolesOf(labels[side], labels[2]);
    attention_->keys = rolesOf(labels[1 - side], labels[2]);
    if (!lacks(attention_->queries, rank_ - 1) || !lacks(attention_->keys, rank_ - 2)) return false;
    members_.push_back(&product);
    inputs_[0] = beforeTransposes(product.inputs[side], attention_->queries);
    inputs_[1] = beforeTransposes(product.inputs[1 - side], attention_->keys);
    return true;
  }

  /// None of these ops can refuse a value, so any thread may run them.
  bool isAdjustment(const Step* step, Slot scores) const {
    static constexpr std::array kNames{"add", "subtract", "multiply", "divide", "where", "maximum", "minimum", "tanh"};
    return flow_.typeOf(scores).dtype == DType::Float32 &&
           std::ranges::any_of(kNames, [&](const char* name) { return Dataflow::is(step, name); });
  }

  void takeAdjustment(Step& step, Slot scores, bool afterSoftmax) {
    std::vector<size_t> operands;
    for (const Slot input : step.inputs) {
      operands.push_back(input == scores ? FusedAttention::kScores : inputs_.size());
      if (input != scores) inputs_.push_back(input);
    }
    attention_->adjustments.push_back({step.op, operands, afterSoftmax});
    members_.push_back(&step);
  }

  /// The axis of its input that each axis of a transpose's result is; or none.
  Integers orderOf(const Step* step) const {
    const Tensor* const given =
        Dataflow::is(step, "transpose") && step->inputs.size() == 2 ? flow_.constantIn(step->inputs[1]) : nullptr;
    const Integers order = given == nullptr ? Integers{} : integersOf(*given);
    bool isPermutation = std::cmp_equal(order.size(), rank_);
    for (int axis = 0; axis < rank_; ++axis) isPermutation &= std::ranges::count(order, axis) == 1;
    return isPermutation ? order : Integers{};
  }

  Slot beforeTransposes(Slot slot, Roles& roles) {
    Step* const source = flow_.soleSource(slot, softmax_);
    const Integers order = orderOf(source);
    if (order.empty()) return slot;
    Roles before = roles;
    for (int axis = 0; axis < rank_; ++axis) before.set(static_cast<int>(order[axis]), roles[axis]);
    // The kernel reads along the depth, or along the keys.
    if (before[rank_ - 1] < rank_ - 1) return slot;
    roles = before;
    return beforeTransposes(members_.emplace_back(source)->inputs[0], roles);
  }

  Dataflow& flow_;
  Step& softmax_;
  int rank_;
  std::vector<Step*> members_;
  std::vector<Slot> inputs_ = std::vector<Slot>(3);
  std::shared_ptr<FusedAttention> attention_ = std::make_shared<FusedAttention>();
};

}  // namespace

void fuseAttention(Dataflow& flow, Step& step) {
  if (!isPlainOp(step) || !Dataflow::is(&step, "softmax")) return;
  const Tensor& scores = flow.typeOf(step.inputs[0]);
  // A product with a matrix of weights is better off as a layer, so there must be a batch.
  if (scores.dtype != DType::Float32 || scores.shape.rank() < 3 || !flow.namesLastAxis(step.inputs[1], step.inputs[0]))
    return;
  AttentionMatcher(flow, step).run();
}

}  // namespace tensorcast
