#include "graph/optimize/fused_layers.h"

#include <optional>

#include "kernels/elementwise/activations.h"
#include "kernels/elementwise/arithmetic.h"
#include "kernels/layers/block.h"
#include "kernels/layers/winograd.h"
#include "kernels/narrow/narrow_convolution.h"
#include "kernels/relaxed/relaxed.h"
#include "ops/layers/convolution.h"

namespace tensorcast {
namespace {

/// Below this many bytes, a depthwise layer's input and output fit in the cache as they are.
constexpr int64_t kLeastBlockBytes = int64_t{384} * 1024;

/// A layer, for one shape of input.
struct Placed {
  const Layer* layer;
  /// It has a buffer only if that is the addend's.
  Tensor output;
  Window window;

  Placed() = default;
  Placed(const Layer& layer, const Tensor& input) : layer(&layer) {
    const Tensor* operands[] = {&input, &layer.weights};
    output = infer(*layer.op, {operands, DType::Invalid, layer.attributes});
    if (!layer.isConvolution) {
      window.batch = output.size() / layer.sizes.columns;
      return;
    }
    const ConvolutionShapes shapes(layer.attributes, input.shape, layer.weights.shape);
    window = shapes.window;
    if (shapes.sizes.groups != layer.sizes.groups) {
      fail(ErrorCode::InvalidShape, "the input {} has other channels than the graph declares", input.shape);
    }
  }

  Tensor allocate() const { return output.hasValue() ? output : Tensor::allocate(output.dtype, output.shape); }

  Depthwise depthwise(const Context& context, const Epilogue& epilogue) const {
    return {DType::Float32,        window,   static_cast<size_t>(output.shape[3]),
            layer->weights.data(), epilogue, context.relaxed ? relaxedDepthwiseRow : depthwise_row::convolve<float>};
  }

  Tensor run(const Context& context, const Tensor& input, const Epilogue& epilogue, const std::byte* addend) const {
    Tensor result = allocate();
    if (result.size() == 0) return result;
    if (layer->isDepthwise()) {
      depthwise(context, epilogue)
          .run(context, result.data(), PixelStrides::dense(window, output.shape[3]), input.data(), addend);
    } else if (layer->narrow() != nullptr) {
      NarrowConvolution(context, window, *layer->narrow(), epilogue).run(result.data(), input.data(), addend);
    } else if (const Winograd quicker{window, *layer->packed, epilogue}; layer->reassociates && quicker.pays()) {
      quicker.run(context, result.data(), input.data(), addend);
    } else {
      Convolution(context, window, *layer->packed, epilogue).run(result.data(), input.data(), addend);
    }
    return result;
  }
};

/// For an addend that turns out to broadcast: adds it and applies the activation in a pass of their own.
Tensor runWithBroadcast(const Context& context, const Placed& placed, const Tensor& input, const Tensor& addend) {
  const Layer& layer = *placed.layer;
  Epilogue epilogue = layer.epilogue;
  const Activation activation = std::exchange(epilogue.activation, Activation::None);
  const Tensor sums = placed.run(context, input, epilogue, nullptr);
  Tensor result = Tensor::allocate(DType::Float32, broadcastShapes(sums.shape, addend.shape));
  Pipeline pipeline;
  Value value = add(pipeline, pipeline.input(sums, result.shape), pipeline.input(addend, result.shape));
  if (activation == Activation::Prelu) value = leakyRelu(pipeline, value, pipeline.input(layer.slopes, result.shape));
  if (activation == Activation::Clamp) {
    value = maximum(pipeline, value, pipeline.constant(DType::Float32, epilogue.low));
    value = minimum(pipeline, value, pipeline.constant(DType::Float32, epilogue.high));
  }
  pipeline.run(value, result.data(), result.size());
  return result;
}

Tensor runBlock(const Context& context, std::span<const Placed> placed, size_t middle, const Tensor& input,
                const std::byte* addend) {
  std::optional<Convolution> convolutions[3];
  std::optional<NarrowConvolution> narrow[3];
  const PixelLayer* around[2] = {};
  for (size_t i = 0; i < placed.size(); ++i) {
    if (i == middle) continue;
    const Layer& layer = *placed[i].layer;
    const PixelLayer*& neighbour = around[i < middle ? 0 : 1];
    if (layer.narrow() != nullptr) {
      neighbour = &narrow[i].emplace(context, placed[i].window, *layer.narrow(), layer.epilogue);
    } else {
      neighbour = &convolutions[i].emplace(context, placed[i].window, *layer.packed, layer.epilogue);
    }
  }
  Tensor result = placed.back().allocate();
  Block{around[0], placed[middle].depthwise(context, placed[middle].layer->epilogue), around[1],
        static_cast<size_t>(result.shape[3])}
      .run(context, result.data(), input.data(), addend);
  return result;
}

}  // namespace

Tensor FusedLayers::run(const Call& call, bool addendIsSpare) const {
  const size_t count = layers.size();
  Placed placed[3];
  int64_t passedBytes = 0;
  bool empty = false;
  for (size_t i = 0; i < count; ++i) {
    placed[i] = Placed(layers[i], i == 0 ? call[0] : placed[i - 1].output);
    const int64_t bytes = checkedByteSize(DType::Float32, placed[i].output.shape.elements());
    if (i + 1 < count) passedBytes += bytes;
    empty |= bytes == 0;
  }
  const bool broadcasts = call.hasInput(1) && call[1].shape != placed[count - 1].output.shape;
  const std::byte* const addend = call.hasInput(1) ? call[1].data() : nullptr;
  // A depthwise or narrow layer may compute some results twice.
  if (addendIsSpare && !broadcasts && layers.back().packed != nullptr && addend != call[0].data()) {
    placed[count - 1].output.buffer = call[1].buffer;
  }
  if (passedBytes >= kLeastBlockBytes && !broadcasts && !empty) {
    return runBlock(call.context, {placed, count}, layers[0].isDepthwise() ? 0 : 1, call[0], addend);
  }
  Tensor value = call[0];
  for (size_t i = 0; i < count; ++i) {
    if (layers[i].hasAddend && broadcasts) return runWithBroadcast(call.context, placed[i], value, call[1]);
    value = placed[i].run(call.context, value, layers[i].epilogue, layers[i].hasAddend ? addend : nullptr);
  }
  return value;
}

}  // namespace tensorcast
