// Turns each convolution or product with constant weights, and what can be folded into it, into one step.

#include "graph/optimize/optimize.h"

#include "graph/optimize/epilogue_matcher.h"
#include "graph/optimize/narrow_weights.h"
#include "graph/optimize/passes.h"
#include "kernels/products/dense_kernels.h"
#include "ops/layers/convolution.h"

namespace tensorcast {
namespace {

/// A filter up to this size is copied to fold a scale into it. For a larger one, scaling the sums costs little.
constexpr size_t kMostFoldedBytes = size_t{32} * 1024;

/// How a step reads its weights.
struct Weighing {
  FilterSizes sizes;
  /// The last axes of the result, which the weights' columns make.
  Shape channels;
  bool depthwise = false, transposed = false;

  /// Whether they were packed as it reads them.
  bool reads(const NarrowWeights& weights) const {
    const bool isPlain = !depthwise && sizes.groups == 1 && transposed == weights.form().transposed;
    return isPlain && sizes.columns == weights.layout().columns;
  }
};

/// The number of axes that an equation such as abc,cde->abde sums over, if it is a plain matrix product; or else 0.
size_t contractedAxes(std::string_view equation) {
  const size_t comma = equation.find(',');
  const size_t arrow = equation.find("->");
  const std::string_view input = equation.substr(0, comma);
  const std::string_view weights = equation.substr(comma + 1, arrow - comma - 1);
  const std::string_view output = equation.substr(arrow + 2);
  const size_t kept = input.find(weights.substr(0, 1));
  if (kept == std::string_view::npos || !weights.starts_with(input.substr(kept))) return 0;
  const std::string_view columns = weights.substr(input.size() - kept);
  const std::string labels = std::string(input).append(columns);
  const auto isPlain = [&](char label) { return label > '.' && std::ranges::count(labels, label) == 1; };
  const bool fits = output == std::string(input.substr(0, kept)).append(columns);
  return fits && !columns.empty() && std::ranges::all_of(labels, isPlain) ? input.size() - kept : 0;
}

class Optimizer {
 public:
  Optimizer(Plan& plan, Graph& graph, ConstantCache& constants, Rounding rounding)
      : plan_(plan),
        graph_(graph),
        constants_(constants),
        reassociates_(rounding != Rounding::Eager),
        relaxed_(rounding == Rounding::Relaxed),
        flow_(plan) {}

  void run() {
    for (Step& step : plan_.steps) {
      if (!isPlainOp(step) || step.fused != nullptr) continue;
      if (const auto weighing = weighingOf(step)) fuseLayer(step, *weighing);
    }
    for (Step& step : plan_.steps) {
      if (isPlainOp(step) && step.fused != nullptr && step.fused->layers[0].isDepthwise()) fuseBlock(step);
    }
    flow_.compact();
  }

 private:
  std::optional<Weighing> weighingOf(const Step& step) const {
    if (step.inputs.size() != 2) return {};
    const Tensor& weights = plan_.values[step.inputs[1]];
    if (!plan_.isConstant(step.inputs[1]) && NarrowWeights::in(weights) == nullptr) return {};
    if (weights.dtype != DType::Float32 || weights.size() == 0) return {};
    const int rank = weights.shape.rank();
    if (Dataflow::is(&step, "conv2d")) return convolutionOf(step, plan_.values[step.inputs[0]].shape, weights.shape);
    // An eager product sums in another order.
    if (!reassociates_) return {};
    int contracted = 0;
    bool transposed = false;
    if (Dataflow::is(&step, "einsum")) contracted = contractedAxes(attributeOf<std::string>(step, "equation"));
    if (Dataflow::is(&step, "matmul") && rank == 2 && !attributeOf<bool>(step, "transposeA")) {
      contracted = 1;
      transposed = attributeOf<bool>(step, "transposeB");
    }
    if (contracted == 0 || contracted >= rank) return {};
    Shape channels = weights.shape;
    for (int i = 0; i < contracted; ++i) channels.erase(transposed ? 1 : 0);
    const size_t columns = channels.elements();
    return Weighing{{1, 1, weights.size() / columns, columns}, channels, false, transposed};
  }

  static std::optional<Weighing> convolutionOf(const Step& step, const Shape& input, const Shape& filter) {
    if (filter.rank() != 4 || input.rank() != 4 || input[3] == kUnknown) return {};
    try {
      const FilterSizes sizes = ConvolutionShapes(step.attributes, input, filter).sizes;
      const bool depthwise = ConvolutionPlan{DType::Float32, {}, sizes}.isDepthwise();
      // The op copies its input for these.
      if (depthwise && (sizes.columns > 1 || sizes.groups < simd::kLanes<float>)) return {};
      return Weighing{sizes, {sizes.outputChannels()}, depthwise};
    } catch (const Error&) {
      // It may be in a branch that is never taken.
      return {};
    }
  }

  /// Absorbs the padding of a convolution's input with zeros.
  void absorbPadding(Step& step) {
    Step* const pad = flow_.soleSource(step.inputs[0], step);
    const Attributes attributes(step.attributes);
    if (!Dataflow::is(pad, "pad") || attributes.get(kPadding) != Padding::Valid) return;
    if (!plan_.isConstant(pad->inputs[1]) || !plan_.isConstant(pad->inputs[2])) return;
    const Tensor& filler = plan_.values[pad->inputs[1]];
    const Tensor sizes = converted(plan_.values[pad->inputs[2]], DType::Float64);
    if (filler.size() != 1 || *filler.data<float>() != 0 || sizes.shape != Shape{4, 2}) return;
    const double* const sides = sizes.data<double>();
    if (sides[0] != 0 || sides[1] != 0 || sides[6] != 0 || sides[7] != 0) return;
    Attributes::set(step.attributes, kPadding, static_cast<double>(Padding::Explicit));
    Attributes::set(step.attributes, kExplicitPadding, {sides + 2, 4});
    step.inputs[0] = pad->inputs[0];
    flow_.merge(step, *pad);
  }

  void fuseLayer(Step& first, const Weighing& weighing) {
    const Slot slot = first.inputs[1];
    const bool isConvolution = Dataflow::is(&first, "conv2d");
    if (isConvolution && reassociates_) absorbPadding(first);
    Layer layer{first.op, first.attributes, plan_.values[slot], weighing.sizes, nullptr, isConvolution, reassociates_};
    if (layer.narrow() != nullptr && !weighing.reads(*layer.narrow()))
      layer.weights = NarrowWeights::widened(layer.weights);
    const bool isNarrow = layer.narrow() != nullptr;
    first.inputs.pop_back();
    Step& step = absorbEpilogue(plan_, flow_, first, layer, weighing.channels);

    const bool small = weighing.depthwise || layer.weights.buffer.size() <= kMostFoldedBytes;
    const bool folds = layer.scale.hasValue() && !isNarrow && small && !weighing.transposed && foldScale(layer);
    Epilogue& epilogue = layer.epilogue;
    epilogue.scale = layer.scale.data<float>();
    epilogue.bias = layer.bias.data<float>();
    epilogue.slopes = layer.slopes.data<float>();
    if (!flow_.forget(slot)) plan_.values[slot].buffer = {};
    if (!weighing.depthwise && !isNarrow) pack(layer, weighing, folds ? kNoNode : plan_.nodes[slot]);
    step.fused = std::make_shared<FusedLayers>();
    step.fused->layers.push_back(std::move(layer));
  }

  /// Multiplies a layer's weights by its scale, unless one of them would leave the range of float32.
  static bool foldScale(Layer& layer) {
    const Tensor result = Tensor::allocate(DType::Float32, layer.weights.shape);
    const size_t columns = layer.scale.size();
    for (size_t row = 0, size = result.size(); row < size; row += columns) {
      for (size_t i = 0; i < columns; ++i) {
        const float weight = layer.weights.data<float>()[row + i];
        const float factor = layer.scale.data<float>()[i];
        if (!staysInRange(weight, factor)) return false;
        result.data<float>()[row + i] = weight * factor;
      }
    }
    layer.weights = result;
    layer.scale = {};
    return true;
  }

  /// Trades a layer's weights for packed ones, which plans share if they are the value of `node`.
  void pack(Layer& layer, const Weighing& weighing, NodeId node) {
    const Buffer weights = std::exchange(layer.weights.buffer, {});
    FilterView view = FilterView::dense(weights.data(), weighing.sizes);
    if (weighing.transposed) {
      view.depthStride = 1;
      view.columnStride = weighing.sizes.depth;
      node = kNoNode;
    }
    if (node != kNoNode) layer.packed = constants_.findPacked(node, weighing.sizes);
    if (layer.packed == nullptr) {
      layer.packed =
          std::make_shared<PackedFilter>(denseKernel(DType::Float32, weighing.sizes, relaxed_), weighing.sizes, view);
    }
    if (node == kNoNode) return;
    // The weights may be a view of a constant, whose copy can go if nothing else has it.
    NodeId owner = node;
    while (graph_[owner].kind == NodeKind::Op && !graph_[owner].inputs.empty()) owner = graph_[owner].inputs[0];
    const bool isLastCopy = reassociates_ && graph_[owner].kind == NodeKind::Constant && weights.references() == 2 &&
                            graph_[owner].type.data() == weights.data() && weights.size() > kLeastTakenBytes;
    constants_.addPacked(node, layer.packed, isLastCopy ? owner : kNoNode);
    if (isLastCopy) graph_.storageOf(owner) = {};
  }

  /// Joins a depthwise layer with the convolution that feeds it and the pointwise one that it feeds.
  void fuseBlock(Step& middle) {
    const auto convolutionIn = [](const Step* step) -> const Layer* {
      if (step == nullptr || step->fused == nullptr || step->fused->layers.size() != 1) return nullptr;
      const Layer& layer = step->fused->layers[0];
      return layer.isConvolution && !layer.isDepthwise() ? &layer : nullptr;
    };
    const auto join = [this](Step& first, Step& second) {
      for (const Layer& layer : second.fused->layers) first.fused->layers.push_back(layer);
      if (second.inputs.size() > 1) first.inputs.push_back(second.inputs[1]);
      return &flow_.merge(first, second);
    };
    if (middle.fused->layers.size() > 1) return;
    Step* block = &middle;
    Step* const before = flow_.soleSource(middle.inputs[0], middle);
    if (convolutionIn(before) != nullptr && before->inputs.size() == 1) block = join(*before, middle);
    Step* const after = flow_.soleReader(block->outputs[0], *block);
    const Layer* const projection = convolutionIn(after);
    if (projection == nullptr || block->inputs.size() > 1 || after->inputs[0] != block->outputs[0]) return;
    // A pointwise window is the same for any size of input.
    constexpr int64_t kSide = 2;
    const Shape probe{1, kSide, kSide, projection->sizes.inputChannels()};
    if (projection->weights.shape.product(0, 2) > 1) return;
    if (ConvolutionShapes(projection->attributes, probe, projection->weights.shape).window.isPointwise())
      join(*block, *after);
  }

  /// The graph reads the values of smaller constants as it grows.
  static constexpr size_t kLeastTakenBytes = 1024;

  Plan& plan_;
  Graph& graph_;
  ConstantCache& constants_;
  bool reassociates_, relaxed_;
  Dataflow flow_;
};

void runPasses(Plan& plan, std::initializer_list<void (*)(Dataflow&, Step&)> passes) {
  for (const auto pass : passes) {
    Dataflow flow(plan);
    for (Step& step : plan.steps) pass(flow, step);
    flow.compact();
  }
}

}  // namespace

void optimize(Plan& plan, Graph& graph, ConstantCache& constants, Rounding rounding) {
  chooseNarrowWeights(plan, rounding);
  const bool isModel = rounding != Rounding::Eager;
  if (isModel) runPasses(plan, {fuseGelu, fuseLayerNorm, fuseAttention});
  Optimizer(plan, graph, constants, rounding).run();
  if (isModel) runPasses(plan, {fuseGates, batchSequenceProduct});
  settleNarrowWeights(plan);
}

}  // namespace tensorcast
