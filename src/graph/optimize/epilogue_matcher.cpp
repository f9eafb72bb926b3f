#include "graph/optimize/epilogue_matcher.h"

#include <algorithm>
#include <cmath>

#include "graph/optimize/passes.h"
#include "numeric/error_function.h"
#include "ops/layers/convolution.h"

namespace tensorcast {
namespace {

/// A bias up to this size may be combined with the constants after it. A larger one is likely to cancel the sums, or
/// to swallow the other constant, and then the order of the steps matters.
constexpr float kMostFoldedBias = 256;

class Matcher {
 public:
  Matcher(const Plan& plan, Dataflow& flow, Step& step, Layer& layer, const Shape& channels)
      : plan_(plan), flow_(flow), step_(&step), layer_(layer), channels_(channels) {}

  Step& run() {
    // An addend changes with each pass of a loop, so it would keep a sequence from being multiplied ahead.
    takesAddend_ = sequencePickFor(flow_, *step_) == nullptr;
    Step& own = absorbReaders();
    Step* const reshape = flow_.soleReader(result(), own);
    if (!layer_.reassociates || !isLinear() || layer_.hasAddend || !Dataflow::is(reshape, "reshape")) return own;
    // What follows a reshape that keeps the channels last is done before it, and the reshape takes its place.
    const Shape& shape = plan_.values[reshape->outputs[0]].shape;
    Shape channels;
    for (int axis = shape.rank() - 1; axis >= 0 && shape[axis] > 0 && channels.elements() < channels_.elements();
         --axis) {
      channels.insert(0, shape[axis]);
    }
    if (channels.elements() != channels_.elements()) return own;
    channels_ = channels;
    step_ = reshape;
    takesAddend_ = false;
    for (const NodeId node : std::exchange(absorbReaders().absorbed, {})) own.absorbed.push_back(node);
    return own;
  }

 private:
  Step& absorbReaders() {
    while (Step* next = flow_.soleReader(result(), *step_)) {
      const bool taken = isLinear() && (takeAffine(*next) || takeAddend(*next) || takePrelu(*next) || takeGelu(*next));
      if (!taken && !takeClamp(*next)) break;
      absorb(next);
    }
    if (layer_.reassociates && isLinear() && !layer_.hasAddend) takeHardSwish();
    return *step_;
  }

  bool isLinear() const { return epilogue().activation == Activation::None && epilogue().curve == nullptr; }
  Slot result() const { return step_->outputs[0]; }
  Epilogue& epilogue() const { return layer_.epilogue; }
  size_t count() const { return channels_.elements(); }

  void absorb(Step* other) {
    if (other != nullptr) step_ = &flow_.merge(*step_, *other);
  }

  /// A finite constant that varies only along the channels, and does not add to the result's rank; or null.
  const Tensor* perChannel(Slot slot) const {
    const Tensor& value = plan_.values[slot];
    if (!plan_.isConstant(slot) || value.shape.rank() > std::max(plan_.values[result()].shape.rank(), 1))
      return nullptr;
    Shape trimmed = value.shape;
    while (trimmed.rank() > channels_.rank() && trimmed[0] == 1) trimmed.erase(0);
    if (value.size() != 1 && trimmed != channels_) return nullptr;
    const auto isFinite = [](float number) { return std::isfinite(number); };
    return std::ranges::all_of(std::span(value.data<float>(), value.size()), isFinite) ? &value : nullptr;
  }

  /// The constant that `step` combines `slot` with, if it is the op `name` and that constant is one number.
  std::optional<float> scalarIn(const Step* step, std::string_view name, Slot slot) const {
    const Tensor* value = Dataflow::is(step, name) ? perChannel(otherInput(*step, slot)) : nullptr;
    return value != nullptr && value->size() == 1 ? std::optional(*value->data<float>()) : std::nullopt;
  }

  /// Sets each entry of one of the layer's arrays to combine(entry, constant). The array starts as `initial`.
  void update(Tensor& array, float initial, const Tensor& constant, float (*combine)(float, float)) const {
    const size_t length = count() + Epilogue::kSlack;
    if (!array.hasValue()) {
      array = {DType::Float32, channels_, Buffer(int64_t{length} * sizeof(float))};
      std::fill_n(array.data<float>(), length, initial);
    }
    const size_t period = constant.size();
    auto* const entries = array.data<float>();
    for (size_t i = 0; i < length; ++i) entries[i] = combine(entries[i], constant.data<float>()[i % period]);
  }

  /// Whether test(entry, constant) holds for each entry of one of the layer's arrays.
  bool holdsForEach(const Tensor& array, const Tensor& constant, bool (*test)(float, float)) const {
    for (size_t i = 0; array.hasValue() && i < count(); ++i) {
      if (!test(array.data<float>()[i], constant.data<float>()[i % constant.size()])) return false;
    }
    return true;
  }

  bool takeAffine(const Step& next) {
    const bool adds = Dataflow::is(&next, "add");
    const bool subtracts = Dataflow::is(&next, "subtract") && next.inputs[0] == result();
    const bool multiplies = Dataflow::is(&next, "multiply");
    const Tensor* constant = adds || subtracts || multiplies ? perChannel(otherInput(next, result())) : nullptr;
    if (constant == nullptr || layer_.hasAddend) return false;
    if (!layer_.reassociates && (multiplies || layer_.bias.hasValue())) return false;
    const auto isModest = [](float bias, float) { return std::abs(bias) <= kMostFoldedBias; };
    const auto staysModest = [](float bias, float factor) { return std::abs(bias * factor) <= kMostFoldedBias; };
    if (!holdsForEach(layer_.bias, *constant, multiplies ? +staysModest : +isModest)) return false;
    if (multiplies) {
      if (!holdsForEach(layer_.scale, *constant, staysInRange)) return false;
      const auto times = [](float a, float b) { return a * b; };
      update(layer_.scale, 1, *constant, times);
      if (layer_.bias.hasValue()) update(layer_.bias, 0, *constant, times);
    } else {
      update(
          layer_.bias, 0, *constant,
          adds ? [](float a, float b) { return a + b; } : [](float a, float b) { return a - b; });
    }
    return true;
  }

  bool takeAddend(const Step& next) {
    if (!Dataflow::is(&next, "add") || layer_.hasAddend || !takesAddend_) return false;
    const Slot addend = otherInput(next, result());
    const Shape& own = plan_.values[result()].shape;
    if (!plan_.values[addend].shape.isCompatibleWith(own)) return false;
    // A size of 1 beside an unknown one is likely to broadcast.
    for (int axis = 1; axis < own.rank(); ++axis) {
      if ((plan_.values[addend].shape[axis] == 1) != (own[axis] == 1)) return false;
    }
    layer_.hasAddend = true;
    step_->inputs.push_back(addend);
    return true;
  }

  bool takePrelu(const Step& next) {
    if (!layer_.reassociates || !Dataflow::is(&next, "leakyRelu") || next.inputs[0] != result()) return false;
    const Tensor* slopes = perChannel(next.inputs[1]);
    if (slopes == nullptr) return false;
    update(layer_.slopes, 0, *slopes, [](float, float slope) { return slope; });
    epilogue().activation = Activation::Prelu;
    return true;
  }

  bool takeGelu(const Step& next) {
    // Only `Convolution` applies a curve, and it runs every product and pointwise convolution.
    const bool isProduct =
        !layer_.isConvolution || (layer_.weights.shape.product(0, 2) == 1 && layer_.weights.shape[2] > 1 &&
                                  !Attributes(layer_.attributes).get(kDepthwise));
    if (next.op != &kGelu || !isProduct || layer_.hasAddend) return false;
    epilogue().curve = gelu;
    return true;
  }

  bool takeClamp(const Step& next) {
    const bool linear = isLinear();
    if (!linear && epilogue().activation != Activation::Clamp) return false;
    const bool capped = Dataflow::is(&next, "relu6");
    std::optional<float> low = capped || Dataflow::is(&next, "relu") ? std::optional(0.0F) : std::nullopt;
    std::optional<float> high = capped ? std::optional(6.0F) : std::nullopt;
    // These two could pick the other zero.
    if (layer_.reassociates && !low) {
      low = scalarIn(&next, "maximum", result());
      high = scalarIn(&next, "minimum", result());
    }
    if (!low && !high) return false;
    const auto clamp = [&](float end) {
      return std::min(std::max(end, low.value_or(-INFINITY)), high.value_or(INFINITY));
    };
    epilogue().low = clamp(linear ? -INFINITY : epilogue().low);
    epilogue().high = clamp(linear ? INFINITY : epilogue().high);
    epilogue().activation = Activation::Clamp;
    return true;
  }

  /// x * relu6(x + shift), with a constant factor on either side or on the product.
  void takeHardSwish() {
    const Slot x = result();
    auto [shifted, plain] = flow_.twoReaders(x, *step_);
    if (!Dataflow::is(shifted, "add")) std::swap(shifted, plain);
    const auto shift = scalarIn(shifted, "add", x);
    if (!shift || plain == nullptr) return;
    const auto readerOf = [this](const Step* step) { return flow_.soleReader(step->outputs[0], *step_); };
    float gain = 1;
    const auto takeGain = [&](Step* step, Slot slot) -> Step* {
      const auto scaling = step == nullptr ? std::nullopt : flow_.scalingOf(*step);
      if (!scaling || scaling->input != slot || !staysInRange(gain, static_cast<float>(scaling->factor)))
        return nullptr;
      gain *= static_cast<float>(scaling->factor);
      return step;
    };
    Step* const gate = readerOf(shifted);
    if (!Dataflow::is(gate, "relu6")) return;
    Step* const scaledGate = takeGain(readerOf(gate), gate->outputs[0]);
    Step* const scaledInput = takeGain(plain, x);
    Step* const product = readerOf(scaledGate == nullptr ? gate : scaledGate);
    if (!Dataflow::is(product, "multiply") || product != (scaledInput == nullptr ? plain : readerOf(plain))) return;
    Step* const scaledProduct = takeGain(readerOf(product), product->outputs[0]);
    for (Step* step : {shifted, gate, scaledGate, scaledInput, product, scaledProduct}) absorb(step);
    epilogue() = {.activation = Activation::HardSwish, .low = 0, .high = 6, .shift = *shift, .gain = gain};
  }

  const Plan& plan_;
  Dataflow& flow_;
  Step* step_;
  Layer& layer_;
  Shape channels_;
  bool takesAddend_ = true;
};

}  // namespace

Step& absorbEpilogue(const Plan& plan, Dataflow& flow, Step& step, Layer& layer, const Shape& channels) {
  return Matcher(plan, flow, step, layer, channels).run();
}

}  // namespace tensorcast
