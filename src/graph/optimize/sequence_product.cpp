// A recurrent layer multiplies one step of its input on each pass of a loop, which reads all the weights for a few
// rows. Once the loop is seen to walk along a sequence, the steps ahead are multiplied together. The bits are the same.

#include <cstring>
#include <utility>

#include "graph/optimize/fused_layers.h"
#include "graph/optimize/passes.h"
#include "kernels/movement/rearrange.h"
#include "ops/rules.h"
#include "ops/values/list.h"

namespace tensorcast {
namespace {

/// The most that the results for the steps ahead may take.
constexpr size_t kAheadBytes = size_t{1} << 20;
/// A step with this many rows makes good use of the weights on its own.
constexpr size_t kEnoughRows = 32;

/// Its inputs are those of the pick, which are the sequence, the index and one more; and then the step that was picked.
class SequenceProduct final : public Fusion {
 public:
  SequenceProduct(const Step& pick, std::shared_ptr<FusedLayers> product)
      : pick_(pick.op), target_(pick.target), product_(std::move(product)) {}

  bool run(const Call& call, std::span<Tensor> results) override {
    const int64_t index = integerOf(call[1], "the index").value_or(0);
    const int64_t direction = index - std::exchange(previous_, index);
    if (call[0].data() != sequence_.data()) {
      finishRun();
      sequence_ = call[0].buffer;
      return false;
    }
    const bool isReady = ahead_.hasValue() && index >= first_ && index < first_ + ahead_.shape[0];
    if (!isReady && (std::abs(direction) != 1 || !multiplyAhead(call, index, direction))) return false;
    Shape shape = ahead_.shape;
    shape.erase(0);
    results[0] = Tensor::allocate(ahead_.dtype, shape);
    const size_t bytes = results[0].buffer.size();
    std::memcpy(results[0].data(), ahead_.data() + (index - first_) * bytes, bytes);
    return true;
  }

  void finishRun() override {
    sequence_ = ahead_.buffer = {};
    hasFailed_ = false;
  }

 private:
  bool multiplyAhead(const Call& call, int64_t index, int64_t direction) {
    const Tensor& step = call[3];
    if (hasFailed_ || step.shape.rank() < 2 || step.size() == 0) return false;
    const size_t rows = step.shape.product(0, step.shape.rank() - 1);
    if (rows >= kEnoughRows) return false;
    const Shape& shape = call[0].shape;
    const int64_t length =
        call.dtype() == DType::Variant ? List::in(call[0]).size() : shape[axisOf(call[2], shape.rank())];
    const size_t stepBytes = rows * product_->layers[0].sizes.columns * sizeof(float);
    const int64_t count = std::min<int64_t>(kAheadBytes / stepBytes, direction > 0 ? length - index : index + 1);
    if (count < 2) return false;
    // A later step may be missing, or have another shape.
    hasFailed_ = true;
    ahead_.buffer = {};
    first_ = direction > 0 ? index : index + 1 - count;
    Results steps;
    for (int64_t at = first_; at < first_ + count; ++at) {
      const Tensor position = reshaped(integerTensor({&at, 1}), {});
      const Tensor* operands[] = {&call[0], &position, &call[2]};
      steps.push_back(execute(*pick_, {operands, target_}));
    }
    std::vector<const Tensor*> operands;
    for (const Tensor& each : steps) operands.push_back(&each);
    const Tensor stacked = execute(*findOp("stack"), {operands});
    operands = {&stacked};
    ahead_ = product_->run({.inputs = operands, .context = call.context}, false);
    hasFailed_ = false;
    return true;
  }

  const OpDef* pick_;
  DType target_;
  std::shared_ptr<FusedLayers> product_;
  /// Holding it keeps another sequence from getting its address.
  Buffer sequence_;
  /// The results for the steps from `first_` on.
  Tensor ahead_;
  int64_t first_ = 0, previous_ = 0;
  bool hasFailed_ = false;
};

}  // namespace

const Step* sequencePickFor(const Dataflow& flow, const Step& product) {
  const Step* const pick = flow.sourceOf(product.inputs[0], product);
  const bool gathers = Dataflow::is(pick, "gather") && flow.constantIn(pick->inputs[2]) != nullptr &&
                       attributeOf<int64_t>(*pick, "batchDims") == 0;
  if (!flow.isInLoop(product) || (!gathers && !Dataflow::is(pick, "list.get"))) return nullptr;
  const Slot index = pick->inputs[1];
  return flow.constantIn(index) == nullptr && flow.typeOf(index).shape.rank() == 0 ? pick : nullptr;
}

void batchSequenceProduct(Dataflow& flow, Step& step) {
  if (step.fused == nullptr || step.inputs.size() != 1 || std::string_view(step.op->name) != "matmul") return;
  const Step* const pick = sequencePickFor(flow, step);
  if (pick == nullptr) return;
  flow.replace({&step}, {.inputs = {pick->inputs[0], pick->inputs[1], pick->inputs[2], step.inputs[0]},
                         .outputs = step.outputs,
                         .fusion = std::make_shared<SequenceProduct>(*pick, step.fused)});
}

}  // namespace tensorcast
