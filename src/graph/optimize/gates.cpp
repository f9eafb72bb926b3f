// The gates of a recurrent cell: sums, often split along their last axis, go through elementwise ops to give several
// results. All of that runs as one pipeline, which reads the parts where they lie. The bits are the same.

#include <utility>

#include "graph/optimize/passes.h"
#include "kernels/movement/copy.h"
#include "kernels/pipeline/pipeline.h"

namespace tensorcast {
namespace {

constexpr size_t kMostTerms = 64;
/// How far past the first step the gates are looked for.
constexpr size_t kMostScannedSteps = 64;

/// An op on earlier terms; or else, with no op, the columns of an input from `offset` on.
struct Term {
  const OpDef* op;
  uint8_t operands[3];
  size_t input, offset;
};

void storeLoop(const Tile& tile) {
  copyBytes(reinterpret_cast<std::byte*>(tile.with<float*>() + tile.position), tile.in[0], tile.count * sizeof(float));
}

struct Gates final : Fusion {
  /// Of each result.
  int rank = 0;
  int32_t width = 0;
  std::vector<Term> terms;
  /// The last axis of each input, which is 1 only for a lone number.
  std::vector<int32_t> inputWidths;
  std::vector<uint8_t> resultTerms;

  bool run(const Call& call, std::span<Tensor> results) override {
    const Tensor* tallest = nullptr;
    int64_t rows = 0;
    for (size_t i = 0; i < inputWidths.size(); ++i) {
      if (call[i].shape.rank() != rank || call[i].shape.elements() / inputWidths[i] <= rows) continue;
      tallest = &call[i];
      rows = call[i].shape.elements() / inputWidths[i];
    }
    if (tallest == nullptr) return false;
    Shape shape = tallest->shape;
    shape.set(rank - 1, width);

    Pipeline pipeline;
    Value values[kMostTerms];
    bool hasAllRows[kMostTerms];
    for (size_t at = 0; at < terms.size(); ++at) {
      const Term& term = terms[at];
      if (term.op != nullptr) {
        const auto [a, b, c] = term.operands;
        const Value operands[] = {values[a], values[b], values[c]};
        values[at] = term.op->lower(pipeline, operands, DType::Float32);
        hasAllRows[at] = hasAllRows[a] || hasAllRows[b] || hasAllRows[c];
        continue;
      }
      const Tensor& input = call[term.input];
      const int32_t stride = inputWidths[term.input];
      const bool isOneRow = input.shape.elements() == stride;
      const bool isTall = input.shape.rank() == rank && std::equal(shape.begin(), shape.end() - 1, input.shape.begin());
      if ((!isOneRow && !isTall) || (stride > 1 && input.shape[input.shape.rank() - 1] != stride)) return false;
      hasAllRows[at] = stride > 1 && (rows == 1 || isTall);
      values[at] = columnsOf(pipeline, input.data<float>() + term.offset, stride, rows, isOneRow);
    }
    float* destinations[kMostTerms];
    Value last{};
    for (size_t i = 0; i < results.size(); ++i) {
      if (!hasAllRows[resultTerms[i]]) return false;
      results[i] = Tensor::allocate(DType::Float32, shape);
      destinations[i] = results[i].data<float>();
      last = values[resultTerms[i]];
      if (i + 1 < results.size())
        pipeline.apply(storeLoop, DType::Float32, {last}, static_cast<const void*>(&destinations[i]));
    }
    pipeline.run(last, results.back().data(), results.back().size());
    return true;
  }

  Value columnsOf(Pipeline& pipeline, const float* first, int32_t stride, int64_t rows, bool isOneRow) const {
    if (stride == 1) return pipeline.repeated(DType::Float32, first);
    if (rows == 1 || (stride == width && !isOneRow)) return pipeline.input(DType::Float32, first);
    StridedView view(first, sizeof(float));
    view.addOuterAxis(width, 1);
    view.addOuterAxis(rows, isOneRow ? 0 : stride);
    return pipeline.input(DType::Float32, view);
  }
};

class GateMatcher {
 public:
  GateMatcher(Dataflow& flow, Step& first) : flow_(flow), first_(first) {
    const Shape& shape = flow.typeOf(first.inputs[0]).shape;
    gates_->rank = shape.rank();
    gates_->width = widthOf(first.inputs[0]) / static_cast<int32_t>(first.outputs.size());
  }

  void run() {
    if (gates_->width <= 1 || (!isSplit(first_) && !isElementwise(first_, gates_->width))) return;
    // The gates end where some other step needs one of their values.
    for (Step& step : flow_.stepsFrom(first_, kMostScannedSteps)) {
      if (step.guards == first_.guards && (isSplit(step) || isElementwise(step, gates_->width))) {
        members_.push_back(&step);
      } else if (std::ranges::any_of(step.inputs, [this](Slot slot) { return memberGiving(slot) != nullptr; })) {
        break;
      }
    }
    if (members_.size() < 2) return;
    std::vector<Slot> outputs;
    for (const Step* member : members_) {
      for (const Slot slot : member->outputs) {
        if (slot != kNoSlot && flow_.isReadOutside(slot, members_)) outputs.push_back(slot);
      }
    }
    for (const Step* member : std::vector(members_)) takeSources(*member);
    for (const Slot slot : outputs) gates_->resultTerms.push_back(termFor(slot, 0));
    if (outputs.empty() || gates_->terms.size() > kMostTerms) return;
    flow_.replace(members_, {.inputs = inputs_, .outputs = outputs, .fusion = gates_});
  }

 private:
  int32_t widthOf(Slot slot) const {
    const Shape& shape = flow_.typeOf(slot).shape;
    return shape.rank() == 0 ? 1 : shape[shape.rank() - 1];
  }

  bool isLike(Slot slot, int32_t width) const {
    const Tensor& type = flow_.typeOf(slot);
    return type.dtype == DType::Float32 && type.shape.rank() == gates_->rank && widthOf(slot) == width;
  }

  /// Into parts of the gates' width.
  bool isSplit(const Step& step) const {
    const auto isPart = [this](Slot slot) { return slot == kNoSlot || isLike(slot, gates_->width); };
    return Dataflow::is(&step, "split") && step.inputs.size() == 2 && step.outputs.size() > 1 &&
           std::ranges::all_of(step.outputs, isPart) &&
           isLike(step.inputs[0], gates_->width * static_cast<int32_t>(step.outputs.size()));
  }

  bool isElementwise(const Step& step, int32_t width) const {
    const auto fits = [&](Slot slot) {
      const Tensor& type = flow_.typeOf(slot);
      return type.dtype == DType::Float32 && (widthOf(slot) == width || type.shape.elements() == 1);
    };
    return isPlainOp(step) && step.op->lower != nullptr && isLike(step.outputs[0], width) &&
           std::ranges::all_of(step.inputs, fits);
  }

  /// Takes in the sums before a split, which are then computed a part at a time.
  void takeSources(const Step& step) {
    for (const Slot slot : step.inputs) {
      Step* const source = flow_.soleSource(slot, step);
      if (widthOf(slot) <= gates_->width || source == nullptr || !isElementwise(*source, widthOf(slot))) continue;
      members_.push_back(source);
      if (members_.size() < 2 * kMostScannedSteps) takeSources(*source);
    }
  }

  const Step* memberGiving(Slot slot) const {
    const auto gives = [slot](const Step* step) { return std::ranges::count(step->outputs, slot) > 0; };
    const auto found = std::ranges::find_if(members_, gives);
    return found == members_.end() ? nullptr : *found;
  }

  /// The term for the gates' width of a value's columns, from `offset` on.
  uint8_t termFor(Slot slot, size_t offset) {
    std::vector<Term>& terms = gates_->terms;
    if (widthOf(slot) == 1) offset = 0;
    const auto known = std::ranges::find(made_, std::pair(slot, offset));
    if (known != made_.end() || terms.size() > kMostTerms) return known - made_.begin();
    const Step* const source = memberGiving(slot);
    if (Dataflow::is(source, "split")) {
      return termFor(source->inputs[0],
                     (std::ranges::find(source->outputs, slot) - source->outputs.begin()) * gates_->width);
    }
    Term term{source == nullptr ? nullptr : source->op, {}, 0, offset};
    if (source != nullptr) {
      // An op with fewer than three operands repeats its last.
      for (size_t i = 0; i < 3; ++i)
        term.operands[i] = termFor(source->inputs[std::min(i, source->inputs.size() - 1)], offset);
    } else {
      term.input = inputs_.size();
      inputs_.push_back(slot);
      gates_->inputWidths.push_back(widthOf(slot));
    }
    terms.push_back(term);
    made_.emplace_back(slot, offset);
    return terms.size() - 1;
  }

  Dataflow& flow_;
  Step& first_;
  std::shared_ptr<Gates> gates_ = std::make_shared<Gates>();
  std::vector<Step*> members_;
  std::vector<Slot> inputs_;
  /// What each term stands for.
  std::vector<std::pair<Slot, size_t>> made_;
};

}  // namespace

void fuseGates(Dataflow& flow, Step& step) {
  // A cell with a matrix for each gate has no split.
  if (Dataflow::is(&step, "split") || (Dataflow::is(&step, "sigmoid") && flow.isInLoop(step)))
    GateMatcher(flow, step).run();
}

}  // namespace tensorcast
