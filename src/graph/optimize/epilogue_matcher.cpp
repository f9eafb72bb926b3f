#include "graph/optimize/epilogue_matcher.h"

#include <algorithm>
#include <cmath>

namespace tensorcast {
namespace {

class Matcher {
 public:
  Matcher(const Plan& plan, Dataflow& flow, Step& step, Layer& layer, const Shape& channels)
      : plan_(plan), flow_(flow), step_(&step), layer_(layer), channels_(channels) {}

  Step& run() {
    while (Step* next = flow_.soleReader(result(), *step_)) {
      const bool linear = epilogue().activation == Activation::None;
      if (!(linear && (takeAffine(*next) || takeAddend(*next) || takePrelu(*next))) && !takeClamp(*next)) break;
      absorb(next);
    }
    if (layer_.reassociates && epilogue().activation == Activation::None && !layer_.hasAddend) takeHardSwish();
    return *step_;
  }

 private:
  Slot result() const { return step_->outputs[0]; }
  Epilogue& epilogue() const { return layer_.epilogue; }
  size_t count() const { return channels_.elements(); }
  static Slot otherInput(const Step& step, Slot one) { return step.inputs[step.inputs[0] == one ? 1 : 0]; }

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

  /// What `step` multiplies `slot` by, if that is all that it does.
  std::optional<float> gainOf(const Step* step, Slot slot) const {
    const auto divisor = scalarIn(step, "divide", slot);
    if (divisor && step->inputs[0] == slot && std::isnormal(*divisor)) return 1 / *divisor;
    return scalarIn(step, "multiply", slot);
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

  bool takeAffine(const Step& next) {
    const bool adds = Dataflow::is(&next, "add");
    const bool subtracts = Dataflow::is(&next, "subtract") && next.inputs[0] == result();
    const bool multiplies = Dataflow::is(&next, "multiply");
    const Tensor* constant = adds || subtracts || multiplies ? perChannel(otherInput(next, result())) : nullptr;
    if (constant == nullptr || (multiplies && layer_.hasAddend)) return false;
    if (!layer_.reassociates && (multiplies || layer_.bias.hasValue() || layer_.hasAddend)) return false;
    if (multiplies) {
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
    if (!Dataflow::is(&next, "add") || layer_.hasAddend) return false;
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

  bool takeClamp(const Step& next) {
    const bool linear = epilogue().activation == Activation::None;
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
      const auto factor = gainOf(step, slot);
      gain *= factor.value_or(1);
      return factor ? step : nullptr;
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
  const Shape& channels_;
};

}  // namespace

Step& absorbEpilogue(const Plan& plan, Dataflow& flow, Step& step, Layer& layer, const Shape& channels) {
  return Matcher(plan, flow, step, layer, channels).run();
}

}  // namespace tensorcast
